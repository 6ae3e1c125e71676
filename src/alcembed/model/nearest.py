"""Cosines, and nearest words by cosine in bounded memory."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from alcembed.model.folder import Vectors

WORDS_A_BLOCK = 2048


def unit(rows: NDArray[np.floating]) -> Vectors:
    """Rows of length one. A row of zeros, or one that is not finite, becomes zeros."""
    with np.errstate(all="ignore"):
        lengths = np.sqrt(np.einsum("...d,...d->...", rows, rows))[..., None]
        scaled = (rows / lengths).astype(np.float32, copy=False)
    scaled[~(np.isfinite(lengths) & (lengths > 0))[..., 0]] = 0
    return scaled


def cosines(left: NDArray[np.floating], right: NDArray[np.floating]) -> NDArray[np.float32]:
    """The cosine of each row with its counterpart."""
    return np.sum(unit(left) * unit(right), axis=-1)


def nearest(queries: NDArray[np.floating], vectors: Vectors) -> NDArray[np.int64]:
    """For each query, the id of the nearest vector, or -1 for a query of zeros."""
    directions = unit(queries)
    best = np.full(len(queries), -1)
    highest = np.full(len(queries), -np.inf, dtype=np.float32)
    for first, words in _unit_blocks(vectors):
        scores = directions @ words.T
        winners = scores.argmax(axis=1)
        top = scores[np.arange(len(scores)), winners]
        best = np.where(top > highest, winners + first, best)
        highest = np.maximum(top, highest)
    return np.where(directions.any(axis=1), best, -1)


def neighbors(queries: NDArray[np.floating], vectors: Vectors, count: int) -> list[list[int]]:
    """For each of a few queries, the ids of the nearest vectors, nearest first; none for zeros."""
    directions = unit(queries)
    ids = np.empty((len(queries), 0), dtype=np.int64)
    scores = np.empty((len(queries), 0), dtype=np.float32)
    for first, words in _unit_blocks(vectors):
        more = np.broadcast_to(np.arange(first, first + len(words)), (len(queries), len(words)))
        ids, scores = np.hstack([ids, more]), np.hstack([scores, directions @ words.T])
        keep = np.argpartition(-scores, min(count, scores.shape[1]) - 1, axis=1)[:, :count]
        ids, scores = np.take_along_axis(ids, keep, 1), np.take_along_axis(scores, keep, 1)
    ids = np.take_along_axis(ids, np.argsort(-scores, axis=1, kind="stable"), 1)
    return [row.tolist() if query.any() else [] for row, query in zip(ids, directions, strict=True)]


def _unit_blocks(vectors: Vectors) -> Iterator[tuple[int, Vectors]]:
    for first in range(0, len(vectors), WORDS_A_BLOCK):
        yield first, unit(vectors[first : first + WORDS_A_BLOCK])
