"""Scores of word vectors on similarity and analogy files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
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


@dataclass(frozen=True)
class SimilarityScore:
    """`used` of the `total` pairs have both words in the vocabulary. Too few give no score."""

    spearman: float | None
    used: int
    total: int


@dataclass(frozen=True)
class Tally:
    correct: int
    used: int
    total: int

    @property
    def accuracy(self) -> float | None:
        return self.correct / self.used if self.used else None


@dataclass(frozen=True)
class AnalogyScore:
    """In Google's file, the names of the syntactic sections begin with `gram`."""

    overall: Tally
    semantic: Tally
    syntactic: Tally
    sections: dict[str, Tally]


def score_similarity(
    path: Path, words: Sequence[str], vectors: Vectors, normalize: Normalize = str.lower
) -> SimilarityScore:
    """Spearman's correlation of the file's ratings with the cosines."""
    pairs, ratings = read_pairs(path)
    ids = _look_up(pairs, words, normalize)
    known = ids.min(axis=1) >= 0
    found = cosines(vectors[ids[known, 0]], vectors[ids[known, 1]])
    return SimilarityScore(_spearman(found, np.array(ratings)[known]), len(found), len(pairs))


def score_analogies(
    path: Path, words: Sequence[str], vectors: Vectors, normalize: Normalize = str.lower
) -> AnalogyScore:
    """How often d is the word nearest to b - a + c, among the most frequent, but for a, b and c.

    `words` must be in order of falling frequency.
    """
    questions, section_names = read_analogies(path)
    ids = _look_up(questions, words[:ANALOGY_WORDS], normalize)
    used = ids.min(axis=1) >= 0
    correct = used.copy()
    correct[used] = _complete(ids[used, :3], unit(vectors[:ANALOGY_WORDS])) == ids[used, 3]

    def tally(chosen: NDArray[np.bool_]) -> Tally:
        return Tally(int(correct[chosen].sum()), int(used[chosen].sum()), int(chosen.sum()))

    sections = np.array(section_names)
    syntactic = np.char.startswith(np.char.lower(sections), "gram")
    by_name = {name: tally(sections == name) for name in dict.fromkeys(section_names)}
    return AnalogyScore(tally(np.ones_like(used)), tally(~syntactic), tally(syntactic), by_name)


def score_all(
    settings: ValidationSettings, words: Sequence[str], vectors: Vectors, normalize: Normalize
) -> list[Record]:
    """A row for each file that the settings name, with the sections of an analogy file."""
    rows: list[Record] = []
    for path in map(Path, settings.similarity_files):
        pairs = score_similarity(path, words, vectors, normalize)
        row = {"file": path.name, "measure": "spearman", "score": pairs.spearman}
        rows.append(row | {"used": pairs.used, "total": pairs.total})
    for path in map(Path, settings.analogy_files):
        found = score_analogies(path, words, vectors, normalize)
        sections = {name: _as_row(tally) for name, tally in found.sections.items() if name}
        row = {"file": path.name, "measure": "accuracy"}
        rows.append(row | _as_row(found.overall) | {"sections": sections})
    return rows


def _as_row(tally: Tally) -> Record:
    return {"score": tally.accuracy, "used": tally.used, "total": tally.total}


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
    return float(np.corrcoef(_ranks(left), _ranks(right))[0, 1])


def _ranks(values: NDArray[np.floating]) -> NDArray[np.float64]:
    """Ties share their mean rank. Importing scipy.stats would take longer than all the scoring."""
    _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(ties) - ties / 2)[places]
