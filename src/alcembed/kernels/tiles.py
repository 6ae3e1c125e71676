"""Products of small sets of scattered rows, in tiles whose sums stay in registers.

Between tiles they prefetch the rows of a queue, so that fetching the next batch of rows from
memory overlaps with the arithmetic on this one.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from alcembed.kernels.compile import helper
from alcembed.kernels.rows import Rows, prefetch_row
from alcembed.kernels.simd import LANES, add, broadcast, load, multiply_add, store, total

# A tile is four by two registers: eight sums keep the multipliers busy, and fit on any CPU.
TILE = 4

Indexes = NDArray[np.int32]
Four = tuple[Any, Any, Any, Any]


class Queue(NamedTuple):
    """Rows of `matrix` that will be needed soon. `span` holds the next place and the end."""

    matrix: Rows
    rows: Indexes
    span: NDArray[np.int64]


@helper
def prefetch_next(queue: Queue) -> None:
    if queue.span[0] < queue.span[1]:
        prefetch_row(queue.matrix, queue.rows[queue.span[0]])
        queue.span[0] += 1


@helper
def _four(rows: Indexes, first: int) -> Four:
    return rows[first], rows[first + 1], rows[first + 2], rows[first + 3]


@helper
def _load_four(matrix: Rows, rows: Four, column: int) -> Four:
    return (
        load(matrix, rows[0], column),
        load(matrix, rows[1], column),
        load(matrix, rows[2], column),
        load(matrix, rows[3], column),
    )


@helper
def _multiply_add_four(fours: Four, one: Any, sums: Four) -> Four:
    return (
        multiply_add(fours[0], one, sums[0]),
        multiply_add(fours[1], one, sums[1]),
        multiply_add(fours[2], one, sums[2]),
        multiply_add(fours[3], one, sums[3]),
    )


@helper
def dot_products(
    products: Rows, left: Rows, left_rows: Indexes, right: Rows, right_rows: Indexes, queue: Queue
) -> None:
    """products[i, j] = left[left_rows[i]] · right[right_rows[j]], for whole tiles of both."""
    zero = broadcast(0)
    for j in range(0, len(right_rows), 2):
        first, second = right_rows[j], right_rows[j + 1]
        for i in range(0, len(left_rows), TILE):
            prefetch_next(queue)
            rows = _four(left_rows, i)
            first_sums = second_sums = (zero, zero, zero, zero)
            for column in range(0, left.shape[1], LANES):
                lefts = _load_four(left, rows, column)
                first_sums = _multiply_add_four(lefts, load(right, first, column), first_sums)
                second_sums = _multiply_add_four(lefts, load(right, second, column), second_sums)
            for k in range(TILE):
                products[i + k, j] = total(first_sums[k])
                products[i + k, j + 1] = total(second_sums[k])


@helper
def add_combinations(
    target: Rows,
    target_rows: Indexes,
    weights: Rows,
    source: Rows,
    source_rows: Indexes,
    queue: Queue,
) -> None:
    """target[target_rows[i]] += Σ_j weights[j, i] · source[source_rows[j]]; rows may repeat."""
    zero = broadcast(0)
    for i in range(0, len(target_rows), TILE):
        rows = _four(target_rows, i)
        for column in range(0, target.shape[1], 2 * LANES):
            prefetch_next(queue)
            low_sums = high_sums = (zero, zero, zero, zero)
            for j in range(len(source_rows)):
                factors = (
                    broadcast(weights[j, np.uint64(i)]),
                    broadcast(weights[j, np.uint64(i + 1)]),
                    broadcast(weights[j, np.uint64(i + 2)]),
                    broadcast(weights[j, np.uint64(i + 3)]),
                )
                low = load(source, source_rows[j], column)
                high = load(source, source_rows[j], column + LANES)
                low_sums = _multiply_add_four(factors, low, low_sums)
                high_sums = _multiply_add_four(factors, high, high_sums)
            for k in range(TILE):
                add_to(target, rows[k], column, low_sums[k])
                add_to(target, rows[k], column + LANES, high_sums[k])


@helper
def add_to(matrix: Rows, row: int, column: int, vector: Any) -> None:
    store(matrix, row, column, add(load(matrix, row, column), vector))


@helper
def sum_rows(
    target: Rows, target_row: int, scale: float, source: Rows, source_rows: Indexes
) -> None:
    """target[target_row] = scale · Σ source[source_rows]"""
    zero, factor = broadcast(0), broadcast(scale)
    for column in range(0, target.shape[1], 2 * LANES):
        low = high = zero
        for row in source_rows:
            low = add(low, load(source, row, column))
            high = add(high, load(source, row, column + LANES))
        store(target, target_row, column, multiply_add(factor, low, zero))
        store(target, target_row, column + LANES, multiply_add(factor, high, zero))
