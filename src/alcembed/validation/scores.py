"""Scores of word vectors on similarity and analogy files."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from alcembed.model.folder import Vectors
from alcembed.model.nearest import cosines, unit
from alcembed.runtime.files import Record
from alcembed.validation.score_files import read_analogies, read_pairs
from alcembed.validation.settings import ValidationSettings

ANALOGY_WORDS = 30_000
QUESTIONS_A_BLOCK = 2000
FEWEST_PAIRS = 3

Normalize = Callable[[str], str]


def score_similarity(
    path: Path, words: Sequence[str], vectors: Vectors, normalize: Normalize = str.lower
) -> Record:
    """Spearman's correlation of the file's ratings with the cosines, if enough are known."""
    pairs, ratings = read_pairs(path)
    ids = _look_up(pairs, words, normalize)
    known = ids.min(axis=1) >= 0
    found = cosines(vectors[ids[known, 0]], vectors[ids[known, 1]])
    score = _spearman(found, np.array(ratings)[known])
    return {"measure": "spearman", "score": score, "used": len(found), "total": len(pairs)}


def score_analogies(
    path: Path, words: Sequence[str], vectors: Vectors, normalize: Normalize = str.lower
) -> Record:
    """How often d is the word nearest to b - a + c, among the most frequent, but for a, b and c.

    `words` must be in order of falling frequency.
    """
    questions, section_names = read_analogies(path)
    ids = _look_up(questions, words[:ANALOGY_WORDS], normalize)
    used = ids.min(axis=1) >= 0
    correct = used.copy()
    correct[used] = _complete(ids[used, :3], unit(vectors[:ANALOGY_WORDS])) == ids[used, 3]

    def tally(chosen: NDArray[np.bool_]) -> Record:
        asked = int(used[chosen].sum())
        score = int(correct[chosen].sum()) / asked if asked else None
        return {"score": score, "used": asked, "total": int(chosen.sum())}

    names = np.array(section_names)
    sections = {name: tally(names == name) for name in dict.fromkeys(section_names) if name}
    return {"measure": "accuracy", **tally(np.ones_like(used)), "sections": sections}


def score_all(
    settings: ValidationSettings, words: Sequence[str], vectors: Vectors, normalize: Normalize
) -> list[Record]:
    """A row for each file that the settings name, with the sections of an analogy file."""
    files = {score_similarity: settings.similarity_files, score_analogies: settings.analogy_files}
    return [
        {"file": path.name} | score(path, words, vectors, normalize)
        for score, paths in files.items()
        for path in map(Path, paths)
    ]


def _complete(questions: NDArray[np.int64], candidates: Vectors) -> list[int]:
    """Questions share few words, so each word's cosines are worked out once, and then added."""
    guesses = []
    for first in range(0, len(questions), QUESTIONS_A_BLOCK):
        block = questions[first : first + QUESTIONS_A_BLOCK]
        asked, rows = np.unique(block, return_inverse=True)
        similarity = candidates[asked] @ candidates.T
        for given, (a, b, c) in zip(block, rows.reshape(block.shape), strict=True):
            scores = similarity[b] - similarity[a]
            scores += similarity[c]
            scores[given] = -np.inf
            guesses.append(int(scores.argmax()))
    return guesses


def _look_up(
    rows: Sequence[Sequence[str]], words: Sequence[str], normalize: Normalize
) -> NDArray[np.int64]:
    ids = {word: position for position, word in enumerate(words)}
    find = cache(lambda word: ids.get(normalize(word), -1))
    return np.array([[find(word) for word in row] for row in rows])


def _spearman(left: NDArray[np.floating], right: NDArray[np.floating]) -> float | None:
    if len(left) < FEWEST_PAIRS or np.ptp(left) == 0 or np.ptp(right) == 0:
        return None
    # scipy.stats takes longer to import than most validations take without it.
    from scipy.stats import spearmanr

    return float(spearmanr(left, right).statistic)
