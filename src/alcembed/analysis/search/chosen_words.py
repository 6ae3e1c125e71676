"""Vectors for chosen words, including those that the model has never seen."""

from collections.abc import Iterable, Mapping

import numpy as np

from alcembed.errors import AlcembedError
from alcembed.model.nearest import Floats
from alcembed.model.space import WordSpace

Words = str | Iterable[str] | Mapping[str, Floats]


def word_vectors(space: WordSpace, words: Words, notes: list[str]) -> dict[str, Floats]:
    """A mapping gives its own vectors, such as those of `Model.embed`."""
    if isinstance(words, Mapping):
        vectors = {word: np.asarray(vector) for word, vector in words.items()}
    else:
        chosen = [words] if isinstance(words, str) else list(map(str, words))
        vectors = {word: space.vector(word) for word in chosen}
        if unseen := [word for word in chosen if space.spell(word) not in space.ids]:
            notes.append(
                f"Not in the vocabulary, and so built from n-grams: {', '.join(unseen)}. "
                "A vector from contexts (--embed or model.embed) reflects use, not spelling."
            )
    dim = space.vectors.shape[1]
    if not vectors or any(vector.shape != (dim,) for vector in vectors.values()):
        raise AlcembedError(f"Give a list of words, or map each word to {dim} numbers.")
    return vectors
