"""Cosines, and the one search for the nearest words, in bounded memory."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Indices = NDArray[np.integer]

COSINES_A_BLOCK = 2_000_000


def lengths_of(rows: Floats) -> Floats:
    return np.maximum(np.sqrt(np.einsum("...d,...d->...", rows, rows)), 1e-30)


def unit(rows: Floats) -> Floats:
    """Rows of length one. A row of zeros, or one that is not finite, becomes zeros."""
    with np.errstate(all="ignore"):
        lengths = lengths_of(rows)
        scaled = rows / lengths[..., None]
    scaled[~np.isfinite(lengths)] = 0
    return scaled


def cosines(left: Floats, right: Floats) -> Floats:
    """The cosine of each row with its counterpart."""
    return np.sum(unit(left) * unit(right), axis=-1)


def largest(values: Floats, count: int) -> Indices:
    """The positions of the `count` largest values along the last axis, the largest first."""
    if count == 1:
        return values.argmax(axis=-1, keepdims=True)
    count = min(count, values.shape[-1])
    top = np.argpartition(-values, count - 1)[..., :count]
    return np.take_along_axis(top, np.lexsort((top, -np.take_along_axis(values, top, -1))), -1)


def nearest(
    queries: Floats, vectors: Floats, count: int, lengths: Floats | None = None
) -> tuple[Indices, Floats]:
    """For each query, the ids of the nearest vectors and their cosines, the nearest first.

    A query without a direction gets ids of -1. `lengths` are the vectors' own, if they are known.
    """
    directions = unit(queries).astype(np.float32)
    lengths = lengths_of(vectors) if lengths is None else lengths
    step = max(COSINES_A_BLOCK // max(len(queries), 1), 16 * count)
    ids, best = np.empty((len(queries), 0), np.int64), np.empty((len(queries), 0), np.float32)
    for first in range(0, len(vectors), step):
        scores = directions @ vectors[first : first + step].T
        scores /= lengths[first : first + step]
        top = largest(scores, count)
        ids, best = np.c_[ids, first + top], np.c_[best, np.take_along_axis(scores, top, 1)]
        kept = largest(best, count)
        ids, best = np.take_along_axis(ids, kept, 1), np.take_along_axis(best, kept, 1)
    return np.where(directions.any(axis=1, keepdims=True), ids, -1), best
