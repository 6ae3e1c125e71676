"""Vectors for chosen words, including those that the model has never seen."""

from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from alcembed.errors import AlcembedError
from alcembed.model.nearest import Floats
from alcembed.model.space import WordSpace

Words = str | Iterable[Any] | Mapping[str, Floats]


def words_or_vectors(words: Words, dim: int) -> list[str] | dict[str, Floats]:
    """Numbers are a vector, whatever holds them, and the rows of a table are one each."""
    if isinstance(words, str):
        return [words]
    if isinstance(words, Mapping):
        return {name: _vector(vector, dim) for name, vector in words.items()}
    if isinstance(words, pd.DataFrame):
        items: list[Any] = [row for _, row in words.astype(object).iterrows()]
    else:
        items = list(words) if isinstance(words, Iterable) else [words]
    if items and all(pd.api.types.is_list_like(item) for item in items):
        vectors = {_name(row, dim): _vector(row, dim) for row in items}
        if len(vectors) == len(items):
            return vectors
        return {f"vector {i}": _vector(row, dim) for i, row in enumerate(items, start=1)}
    numbers = [item for item in items if isinstance(item, Real)]
    # A few whole numbers, such as years, are words.
    if len(numbers) >= dim or not all(isinstance(item, Integral) for item in numbers):
        row = words if isinstance(words, pd.Series) else items
        return {_name(row, dim): _vector(row, dim)}
    return list(map(str, items))


def word_vectors(space: WordSpace, words: Words, notes: list[str]) -> dict[str, Floats]:
    """A mapping gives its own vectors, such as those of `Model.embed`."""
    if not (chosen := words_or_vectors(words, space.vectors.shape[1])):
        raise AlcembedError("Give at least one word or vector.")
    if isinstance(chosen, dict):
        return chosen
    vectors: dict[str, Floats] = {word: space.vector(word) for word in chosen}
    if unseen := [word for word in chosen if space.spell(word) not in space.ids]:
        notes.append(
            f"Not in the vocabulary, and so built from n-grams: {', '.join(unseen)}. "
            "A vector from contexts (--embed or model.embed) reflects use, not spelling."
        )
    return vectors


def _labels(row: Any, dim: int) -> int:
    """How many cells come before `x0`, as in a row of `group_embeddings` or `coefficients`."""
    has_labels = isinstance(row, pd.Series) and len(row) > dim and row.index[-dim] == "x0"
    return len(row) - dim if has_labels else 0


def _name(row: Any, dim: int) -> str:
    return ", ".join(map(str, list(row)[: _labels(row, dim)])) or "vector"


def _vector(row: Any, dim: int) -> Floats:
    cells = pd.Series(np.ravel(np.asarray(row, object))[_labels(row, dim) :])
    vector = pd.to_numeric(cells, errors="coerce").to_numpy(float)
    if len(vector) != dim or not np.isfinite(vector).all():
        raise AlcembedError(f"Give a list of words, or map each word to {dim} numbers.")
    return vector
