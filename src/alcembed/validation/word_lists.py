"""The neighbours of chosen words, by their vectors and by ALC."""

from collections.abc import Callable

import numpy as np

from alcembed.alc.quality import embed
from alcembed.corpus.vocabulary import Vocabulary
from alcembed.model.folder import Matrix
from alcembed.model.nearest import nearest
from alcembed.runtime.files import Record
from alcembed.text.settings import TokenizerSettings
from alcembed.text.tokenizer import Tokenizer
from alcembed.validation.instances import Instances

POLITICAL_WORDS = ("law", "liberty", "equality", "justice", "politics", "tax", "citizen", "police")
DEFAULT_WORDS = 8


def speller(tokens_record: Record) -> Callable[[str], str]:
    """A function that spells a user's word as the corpus does."""
    # Nothing is split, so no segmenter need be loaded.
    settings = TokenizerSettings.model_validate(tokens_record["settings"], extra="ignore")
    name = settings.name if settings.name == "pretokenized" else "whitespace"
    return Tokenizer(settings.model_copy(update={"name": name})).normalize


def default_words(vocabulary: Vocabulary, language: str) -> list[str]:
    """The paper's English words, made up to eight with words from across the frequent half."""
    chosen = [word for word in POLITICAL_WORDS if language == "en" and word in vocabulary.ids]
    # The most frequent words are mostly grammar.
    first, last = max(len(vocabulary) // 100, 1), max(len(vocabulary) // 2, 1)
    for rank in np.geomspace(first, last, DEFAULT_WORDS - len(chosen), endpoint=False):
        candidates = vocabulary.words[int(rank) : int(rank) + 50]
        chosen += [w for w in candidates if w not in chosen and _is_plain_word(w)][:1]
    return chosen


def _is_plain_word(word: str) -> bool:
    return len(word.encode()) > 3 and not any(char.isdigit() for char in word)


def compare_neighbors(
    words: list[str], vocabulary: Vocabulary, contexts: Instances, transform: Matrix, count: int
) -> list[Record]:
    """A word is its own vector's first neighbour, so it is listed only where ALC finds it."""
    ids = np.array([vocabulary.ids[word] for word in words], dtype=np.int64)
    embeddings = embed(contexts.means_of(ids), transform)
    near, _ = nearest(np.vstack([contexts.vectors[ids], embeddings]), contexts.vectors, count + 1)
    found = [row[row >= 0] for row in near]
    return [
        {
            "word": vocabulary.words[word],
            "count": int(vocabulary.counts[word]),
            "vectors": [vocabulary.words[other] for other in by_vector if other != word][:count],
            "alc": [vocabulary.words[other] for other in by_alc[:count]],
        }
        for word, by_vector, by_alc in zip(ids, found[: len(ids)], found[len(ids) :], strict=True)
    ]
