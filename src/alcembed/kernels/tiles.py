"""Products of a few rows with a set of scattered rows, in tiles whose sums stay in registers.

Between tiles they prefetch the rows of a queue, so that fetching the next batch of rows from
memory overlaps with the arithmetic on this one.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from alcembed.kernels.compile import helper
from alcembed.kernels.rows import Rows, claim_row
from alcembed.kernels.simd import LANES, broadcast, load, multiply_add, store, store_totals

# A tile has eight registers of sums, which keep the multipliers busy and fit on any CPU.
TILE = 4

Indexes = NDArray[np.int32]
Span = tuple[int, int]
Four = tuple[Any, Any, Any, Any]


class Queue(NamedTuple):
    """Rows that will be written soon. `span` holds the next place in `rows`, and the end.

    A row below zero is row `~row` of `second`.
    """

    first: Rows
    second: Rows
    rows: Indexes
    span: NDArray[np.int64]


@helper
def prefetch_next(queue: Queue) -> None:
    if queue.span[0] < queue.span[1]:
        row = queue.rows[np.uint64(queue.span[0])]
        if row >= 0:
            claim_row(queue.first, row)
        else:
            claim_row(queue.second, ~row)
        queue.span[0] += 1


@helper
def load_four(matrix: Rows, rows: Four, column: int) -> Four:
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
    products: Rows,
    left: Rows,
    slots: Span,
    right: Rows,
    rows: Indexes,
    places: Span,
    columns: int,
    queue: Queue,
) -> None:
    """products[slot, place] = left[slot] · right[rows[place]], up to the end of a whole tile."""
    zero = broadcast(0)
    for place in range(np.uint64(places[0]), np.uint64(places[1]), np.uint64(TILE)):
        four = rows[place], rows[place + 1], rows[place + 2], rows[place + 3]
        for slot in range(slots[0], slots[1], 2):
            prefetch_next(queue)
            first_sums = second_sums = (zero, zero, zero, zero)
            for column in range(0, columns, LANES):
                rights = load_four(right, four, column)
                first_sums = _multiply_add_four(rights, load(left, slot, column), first_sums)
                second_sums = _multiply_add_four(rights, load(left, slot + 1, column), second_sums)
            store_totals(products, slot, place, first_sums)
            store_totals(products, slot + 1, place, second_sums)


@helper
def exchange(
    matrix: Rows,
    rows: Indexes,
    places: Span,
    column: int,
    steps: tuple[Rows, Rows],
    slot: int,
    vectors: Four,
    moves: Four,
) -> Four:
    """Let four slots in turn take a multiple of each row, and add a multiple of their vector.

    `steps` has the two multiples by slot and place. It works on one register's columns, and
    returns `moves` with what each slot took.
    """
    first, second, third, fourth = moves
    for place in range(np.uint64(places[0]), np.uint64(places[1])):
        row = load(matrix, rows[place], column)
        first, row = _trade(steps, slot, place, vectors[0], first, row)
        second, row = _trade(steps, slot + 1, place, vectors[1], second, row)
        third, row = _trade(steps, slot + 2, place, vectors[2], third, row)
        fourth, row = _trade(steps, slot + 3, place, vectors[3], fourth, row)
        store(matrix, rows[place], column, row)
    return first, second, third, fourth


@helper
def _trade(
    steps: tuple[Rows, Rows], slot: int, place: int, vector: Any, move: Any, row: Any
) -> tuple[Any, Any]:
    taken, given = steps[0][np.uint64(slot), place], steps[1][np.uint64(slot), place]
    return multiply_add(broadcast(taken), row, move), multiply_add(broadcast(given), vector, row)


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
