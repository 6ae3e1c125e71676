"""Matrices whose rows are padded for vector instructions, and arithmetic on single rows."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from alcembed.kernels.compile import helper
from alcembed.kernels.simd import (
    LANES,
    add,
    broadcast,
    claim,
    load,
    multiply_add,
    prefetch,
    store,
    total,
)

Rows = NDArray[np.float32]

# Two of the widest registers. It is the same on every CPU, so a snapshot resumes on any node.
ROW_MULTIPLE = 32
LINE_BYTES = 64


def round_up(number: int, multiple: int) -> int:
    return -(-number // multiple) * multiple


def zero_rows(count: int, dim: int, dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """Rows that start on a cache line. Their padding is zero, and training leaves it so."""
    width = round_up(dim, ROW_MULTIPLE)
    size = count * width * np.dtype(dtype).itemsize
    memory = np.zeros(size + LINE_BYTES, dtype=np.uint8)
    start = -memory.ctypes.data % LINE_BYTES
    return memory[start : start + size].view(dtype).reshape(count, width)


@helper
def prefetch_row(matrix: Rows, row: int) -> None:
    for column in range(0, matrix.shape[1], LINE_BYTES // matrix.itemsize):
        prefetch(matrix, row, column)


@helper
def claim_row(matrix: Rows, row: int) -> None:
    for column in range(0, matrix.shape[1], LINE_BYTES // matrix.itemsize):
        claim(matrix, row, column)


@helper
def clear_row(matrix: Rows, row: int) -> None:
    for column in range(0, matrix.shape[1], LANES):
        store(matrix, row, column, broadcast(0))


@helper
def copy_row(target: Rows, target_row: int, source: Rows, source_row: int) -> None:
    for pair in range(0, target.shape[1], 2 * LANES):
        for column in (pair, pair + LANES):
            store(target, target_row, column, load(source, source_row, column))


@helper
def dot(left: Rows, left_row: int, right: Rows, right_row: int) -> np.float32:
    even = odd = broadcast(0)  # two sums, so that neither waits for the other
    for column in range(0, left.shape[1], 2 * LANES):
        even = multiply_add(load(left, left_row, column), load(right, right_row, column), even)
        following = column + LANES
        odd = multiply_add(load(left, left_row, following), load(right, right_row, following), odd)
    return total(add(even, odd))


@helper
def add_scaled(target: Rows, target_row: int, scale: float, source: Rows, source_row: int) -> None:
    factor = broadcast(scale)
    for pair in range(0, target.shape[1], 2 * LANES):
        for column in (pair, pair + LANES):
            before = load(target, target_row, column)
            after = multiply_add(factor, load(source, source_row, column), before)
            store(target, target_row, column, after)


@helper
def fast_exp(exponent: np.float32) -> np.float32:
    """exp within 0.1% from -10 to 10, and near zero from there to -64. It vectorises."""
    x = exponent * np.float32(1 / 64)
    power = np.float32(1) + x * (
        np.float32(1) + x * (np.float32(1 / 2) + x * (np.float32(1 / 6) + x * np.float32(1 / 24)))
    )
    for _ in range(6):
        power *= power
    return power
