"""Vectors for chosen words, including those that the model has never seen."""

import fnmatch
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd

from alcembed.analysis.provenance import plain
from alcembed.errors import AlcembedError
from alcembed.model.folder import Vectors
from alcembed.model.nearest import Floats, unit
from alcembed.model.space import WordSpace
from alcembed.runtime.files import Record

Words = str | Iterable[Any] | Mapping[str, Floats | str | Iterable[str]]
Onto = Floats | str | Iterable[Any] | None


class Axis(np.ndarray):
    """A direction that knows its words, for a result's record. Arithmetic on it forgets them."""

    facts: Record | None = None

    @classmethod
    def of(cls, direction: Vectors, towards: Any, away: Any) -> Self:
        axis = direction.view(cls)
        axis.facts = {"towards": plain(towards), "away": plain(away)}
        return axis

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)


def words_or_vectors(words: Words, dim: int) -> list[str] | dict[str, Any]:
    """Numbers are a vector, whatever holds them, and the rows of a table are one each."""
    if isinstance(words, str):
        return [words]
    if isinstance(words, Mapping):
        return {name: _list_or_vector(value, dim) for name, value in words.items()}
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
    """A mapping names lists of words, or vectors such as those of `Model.embed`."""
    if not (chosen := words_or_vectors(words, space.vectors.shape[1])):
        raise AlcembedError("Give at least one word or vector.")
    if isinstance(chosen, dict):
        return {
            name: _centre(space, own, notes) if isinstance(own, list) else own
            for name, own in chosen.items()
        }
    vectors: dict[str, Floats] = {word: space.vector(word) for word in chosen}
    if unseen := [word for word in chosen if space.spell(word) not in space.ids]:
        notes.append(
            f"Not in the vocabulary, and so built from n-grams: {', '.join(unseen)}. "
            "A vector from contexts (--embed or model.embed) reflects use, not spelling."
        )
    return vectors


def is_vector(value: Any) -> bool:
    return pd.api.types.is_list_like(value) and any(
        isinstance(item, float | np.floating) for item in value
    )


def axis_of(space: WordSpace, onto: Any, notes: list[str]) -> Vectors:
    """A direction of length one: a vector's, a list's, or from a second list towards a first."""
    dim, items = space.vectors.shape[1], list(onto) if pd.api.types.is_list_like(onto) else [onto]
    is_pair = len(items) == 2 and any(map(pd.api.types.is_list_like, items))
    ends = [_list_or_vector(end, dim) for end in (items if is_pair else [items])]
    first, *second = (
        _centre(space, end, notes) if isinstance(end, list) else unit(end) for end in ends
    )
    if np.linalg.norm(direction := first - sum(second)) < 1e-6:
        raise AlcembedError("The axis has no direction: its two ends are the same.")
    return unit(direction).astype(np.float32)


def _list_or_vector(value: Any, dim: int) -> list[str] | Floats:
    if not isinstance(value, np.ndarray | pd.Series):
        value = list(value) if pd.api.types.is_list_like(value) else [value]
    is_words = len(value) < dim and all(isinstance(item, Integral) for item in value)
    if is_words or (any(isinstance(item, str) for item in value) and not is_vector(value)):
        return list(map(str, value))
    return _vector(value, dim)


def _centre(space: WordSpace, words: list[str], notes: list[str]) -> Floats:
    """The mean of the words' directions. A glob stands for the model's words that it matches."""
    known, lacking = dict[str, None](), list[str]()
    for word in words:
        if set(word) & set("*?"):
            found = fnmatch.filter(space.words, space.tokenizer.normalize(word))
        else:
            found = [word] if _has_vector(space, word) else []
        known |= dict.fromkeys(found)
        lacking += [] if found else [word]
    if not known:
        raise AlcembedError(f"The model knows no word of the list {', '.join(words) or '[]'}.")
    if lacking:
        notes.append(f"Left out of a list, as the model has no vector: {', '.join(lacking)}.")
    return unit(np.array(list(word_vectors(space, list(known), notes).values()))).mean(axis=0)


def _has_vector(space: WordSpace, word: str) -> bool:
    try:
        return bool(space.vector(word).any())
    except AlcembedError:
        return False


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
