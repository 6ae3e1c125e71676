"""Products of small matrices, in tiles whose sums stay in registers.

Between tiles they prefetch the rows of a queue, so that fetching the next batch of rows from
memory overlaps with the arithmetic on this one.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from alcembed.kernels.compile import helper
from alcembed.kernels.rows import Rows, claim_row
from alcembed.kernels.simd import LANES, broadcast, load, multiply_add, store, store_totals

# A tile has twelve registers of sums, the most that leave room for its operands on AVX2.
# Matrices need a multiple of TILE rows, of which a multiple of half as many may be in use.
TILE = 12

Indexes = NDArray[np.int32]
Two = tuple[Any, Any]
Three = tuple[Any, Any, Any]
Four = tuple[Any, Any, Any, Any]


class Queue(NamedTuple):
    """Rows of `matrix` that will be written soon. Those still to fetch are `span` of `rows`."""

    matrix: Rows
    rows: Indexes
    span: NDArray[np.int64]


@helper
def prefetch_next(queue: Queue) -> None:
    if queue.span[0] < queue.span[1]:
        claim_row(queue.matrix, queue.rows[np.uint64(queue.span[0])])
        queue.span[0] += 1


@helper
def _prefetch_for_tile(queue: Queue) -> None:
    for _ in range(max(LANES // 8, 1)):  # wider registers get through a batch in fewer tiles
        prefetch_next(queue)


@helper
def _multiply_add_four(fours: Four, one: Any, sums: Four) -> Four:
    return (
        multiply_add(fours[0], one, sums[0]),
        multiply_add(fours[1], one, sums[1]),
        multiply_add(fours[2], one, sums[2]),
        multiply_add(fours[3], one, sums[3]),
    )


@helper
def _multiply_add_three(threes: Three, one: Any, sums: Three) -> Three:
    return (
        multiply_add(threes[0], one, sums[0]),
        multiply_add(threes[1], one, sums[1]),
        multiply_add(threes[2], one, sums[2]),
    )


@helper
def dot_products(products: Rows, left: Rows, right: Rows, columns: int, queue: Queue) -> None:
    """products[i, j] = left[i] · right[j]"""
    zero = broadcast(0)
    for j in range(0, len(products), 4):
        for i in range(0, len(products), 3):
            _prefetch_for_tile(queue)
            a = b = c = d = (zero, zero, zero)
            for column in range(0, columns, LANES):
                # Holding the four rights instead would take a seventeenth register.
                lefts = load(left, i, column), load(left, i + 1, column), load(left, i + 2, column)
                a = _multiply_add_three(lefts, load(right, j, column), a)
                b = _multiply_add_three(lefts, load(right, j + 1, column), b)
                c = _multiply_add_three(lefts, load(right, j + 2, column), c)
                d = _multiply_add_three(lefts, load(right, j + 3, column), d)
            store_totals(products, i, j, (a[0], b[0], c[0], d[0]))
            store_totals(products, i + 1, j, (a[1], b[1], c[1], d[1]))
            store_totals(products, i + 2, j, (a[2], b[2], c[2], d[2]))


@helper
def _add_weighted(weights: Rows, i: int, k: int, two: Two, sums: Two) -> Two:
    weight = broadcast(weights[np.uint64(i), np.uint64(k)])
    return multiply_add(weight, two[0], sums[0]), multiply_add(weight, two[1], sums[1])


@helper
def weighted_sums(sums: Rows, weights: Rows, source: Rows, columns: int, queue: Queue) -> None:
    """sums[i] = Σ weights[i, k] · source[k]. The weights may be a transposed view."""
    zero, count = broadcast(0), min(weights.shape)
    for column in range(0, columns, 2 * LANES):
        for i in range(0, count, 6):
            _prefetch_for_tile(queue)
            a = b = c = d = e = f = (zero, zero)
            for k in range(count):
                two = load(source, k, column), load(source, k, column + LANES)
                a = _add_weighted(weights, i, k, two, a)
                b = _add_weighted(weights, i + 1, k, two, b)
                c = _add_weighted(weights, i + 2, k, two, c)
                d = _add_weighted(weights, i + 3, k, two, d)
                e = _add_weighted(weights, i + 4, k, two, e)
                f = _add_weighted(weights, i + 5, k, two, f)
            _store_two(sums, i, column, a)
            _store_two(sums, i + 1, column, b)
            _store_two(sums, i + 2, column, c)
            _store_two(sums, i + 3, column, d)
            _store_two(sums, i + 4, column, e)
            _store_two(sums, i + 5, column, f)


@helper
def _store_two(matrix: Rows, row: int, column: int, two: Two) -> None:
    store(matrix, row, column, two[0])
    store(matrix, row, column + LANES, two[1])


@helper
def sum_rows(target: Rows, target_row: int, scale: float, source: Rows, rows: Indexes) -> None:
    """target[target_row] = scale · Σ source[rows]"""
    zero, factor, width = broadcast(0), broadcast(scale), target.shape[1]
    for start in range(0, width, 4 * LANES):
        # A row may end half-way through the last four registers, which then overlap.
        low, high = start, min(start + 2 * LANES, width - 2 * LANES)
        columns, sums = (low, low + LANES, high, high + LANES), (zero, zero, zero, zero)
        for entry in range(np.uint64(len(rows))):
            row = rows[entry]
            parts = (
                load(source, row, columns[0]),
                load(source, row, columns[1]),
                load(source, row, columns[2]),
                load(source, row, columns[3]),
            )
            sums = _multiply_add_four(parts, factor, sums)
        for number in range(4):
            store(target, target_row, columns[number], sums[number])
