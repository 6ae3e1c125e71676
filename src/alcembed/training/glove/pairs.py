"""Counting which words stand near which. Unknown words give up their places.

A chunk of the corpus is indexed by word. One word's neighbours then add up in a dense array,
without hashing or sorting. Sums are integers, so they do not depend on how the corpus is cut.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from alcembed.corpus.encoded import LINE_END, UNKNOWN, IdFile, Ids
from alcembed.corpus.positions import Integers, positions_by_word
from alcembed.kernels.compile import helper, kernel
from alcembed.kernels.simd import prefetch

# The weight 1/distance as a whole number: exact up to a distance of 16, and within 1e-4 beyond.
UNIT = 720_720
# Positions within a chunk are int32. Those within the corpus never reach a kernel.
MAX_CHUNK_TOKENS = 1 << 30
_IDS_A_READ = 1 << 18
_PREFETCH_DISTANCE = 12


class Chunk(NamedTuple):
    """`ids` starts with `carried` ids of the chunk before, and has a line end on either side.

    Word w stands at `positions[starts[w] : starts[w + 1]]`.
    """

    ids: Ids
    carried: int
    starts: Integers
    positions: Ids


class PairCounts(NamedTuple):
    """Sparse rows: row r has `columns[starts[r] : starts[r + 1]]`, in order of first meeting."""

    starts: Integers
    columns: Ids
    sums: Integers


def read_chunks(ids: Ids | IdFile, window: int, size: int) -> Iterator[tuple[Ids, int]]:
    """Yield the `ids` and `carried` of each chunk. A pair belongs to its later word's chunk."""
    size = min(size, MAX_CHUNK_TOKENS)
    carry = np.empty(0, dtype=np.int32)
    for start in range(0, len(ids), size):
        stop, used = min(start + size, len(ids)), 1 + len(carry)
        chunk = np.empty(used + stop - start + 1, dtype=np.int32)
        chunk[0], chunk[1:used] = LINE_END, carry
        for first in range(start, stop, _IDS_A_READ):
            used = _append_known(ids[first : min(first + _IDS_A_READ, stop)], chunk, used)
        chunk[used] = LINE_END
        yield chunk[: used + 1], 1 + len(carry)
        carry = chunk[1:used][-window:].copy()


@kernel
def _append_known(ids: Ids, chunk: Ids, used: int) -> int:
    for word in ids:
        chunk[np.uint64(used)] = word
        used += word != UNKNOWN
    return used


def index_chunk(ids: Ids, carried: int, words: int, threads: int = 1) -> Chunk:
    return Chunk(ids, carried, *positions_by_word(ids, np.ones(words, dtype=bool), threads))


@helper
def _tally(totals: Integers, columns: Ids, used: int, column: int, weight: int) -> int:
    """Add to a column's total, list the column if it is new, and return the number listed."""
    place = np.uint64(column)  # unsigned indexes spare Numba the check for negative ones
    columns[np.uint64(used)] = column
    used += totals[place] == 0
    totals[place] += weight
    return used


@helper
def _close_row(totals: Integers, columns: Ids, sums: Integers, start: int, stop: int) -> None:
    for cell in range(start, stop):
        sums[cell] = totals[columns[cell]]
        totals[columns[cell]] = 0


def count_pairs(chunk: Chunk, rows: Integers, weights: Integers) -> PairCounts:
    """The neighbours of each word in `rows`; one at distance d counts `weights[d - 1]`."""
    words = len(chunk.starts) - 1
    instances = chunk.starts[rows + 1] - chunk.starts[rows]
    counts = _empty_counts(len(rows), np.minimum(2 * len(weights) * instances, words).sum())
    _count_pairs(chunk, rows, weights, np.zeros(words, dtype=np.int64), counts)
    return _trimmed(counts)


@kernel
def _count_pairs(
    chunk: Chunk, rows: Integers, weights: Integers, totals: Integers, counts: PairCounts
) -> None:
    ids, carried, starts, positions = chunk
    as_matrix, columns = ids.reshape(1, -1), counts.columns
    used = 0
    for row, word in enumerate(rows):
        for instance in range(starts[word], starts[word + 1]):
            soon = positions[min(instance + _PREFETCH_DISTANCE, len(positions) - 1)]
            prefetch(as_matrix, 0, soon - len(weights))
            prefetch(as_matrix, 0, soon + len(weights))
            position = positions[instance]
            for direction in (-1, 1):
                for distance in range(1, len(weights) + 1):
                    other = position + direction * distance
                    neighbor = ids[np.uint64(other)]
                    if neighbor == LINE_END:
                        break
                    if max(position, other) >= carried:
                        used = _tally(totals, columns, used, neighbor, weights[distance - 1])
        _close_row(totals, columns, counts.sums, counts.starts[row], used)
        counts.starts[row + 1] = used


def merge_counts(parts: list[PairCounts], words: int) -> PairCounts:
    """Add up several chunks' counts for the same rows."""
    if len(parts) == 1:
        return parts[0]
    offsets = np.cumsum([0] + [len(part.columns) for part in parts])
    starts = np.stack([part.starts for part in parts]) + offsets[:-1, None]
    columns = np.concatenate([part.columns for part in parts])
    sums = np.concatenate([part.sums for part in parts])
    merged = _empty_counts(starts.shape[1] - 1, len(columns))
    _merge_counts(starts, columns, sums, np.zeros(words, dtype=np.int64), merged)
    return _trimmed(merged)


@kernel
def _merge_counts(
    starts: Integers, columns: Ids, sums: Integers, totals: Integers, merged: PairCounts
) -> None:
    used = 0
    for row in range(starts.shape[1] - 1):
        for part in range(len(starts)):
            for cell in range(starts[part, row], starts[part, row + 1]):
                used = _tally(totals, merged.columns, used, columns[cell], sums[cell])
        _close_row(totals, merged.columns, merged.sums, merged.starts[row], used)
        merged.starts[row + 1] = used


def _empty_counts(rows: int, most_cells: int) -> PairCounts:
    # One spare cell, because `_tally` writes a column before it knows that it is new.
    columns = np.empty(most_cells + 1, dtype=np.int32)
    return PairCounts(np.zeros(rows + 1, np.int64), columns, np.empty(most_cells, np.int64))


def _trimmed(counts: PairCounts) -> PairCounts:
    cells = counts.starts[-1]
    return PairCounts(counts.starts, counts.columns[:cells], counts.sums[:cells])
