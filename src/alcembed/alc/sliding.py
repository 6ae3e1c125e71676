"""Summing the windows of all words at once, by sliding one sum along the text.

Each token then costs three vectors, however wide the window. The window is that of `windows.py`,
and the tests hold the two to the same sums.
"""

import numpy as np

from alcembed.corpus.encoded import LINE_END, UNKNOWN, Ids
from alcembed.corpus.positions import Integers
from alcembed.kernels.compile import helper, hot_kernel
from alcembed.kernels.rows import LINE_BYTES
from alcembed.kernels.simd import prefetch
from alcembed.model.folder import Matrix, Vectors

_PREFETCH_DISTANCE = 6


@hot_kernel
def add_windows(
    ids: Ids,
    window: int,
    vectors: Vectors,
    sums: Matrix,
    sizes: Integers,
    first_column: int,
    running: np.ndarray,
) -> None:
    """Add each token's neighbours to its word's sum, in as many columns as `running` has.

    The first and last `window` ids are only neighbours. The task of column 0 also counts them.
    """
    start = stop = size = 0  # `running` is the sum of the `size` known words of ids[start:stop]
    for position in range(window, len(ids) - window):
        soon = min(position + _PREFETCH_DISTANCE, len(ids) - window - 1)
        _prefetch_part(vectors, ids[soon + window], first_column, len(running))
        _prefetch_part(sums, ids[soon], first_column, len(running))
        word = ids[position]
        if word == LINE_END:
            continue
        if stop <= position and (stop == 0 or ids[stop] == LINE_END):  # a new line
            start, size = position, 0
            while start > position - window and ids[start - 1] != LINE_END:
                start -= 1
            stop = start
            running[:] = 0
        while stop <= position + window and ids[stop] != LINE_END:
            size += _add_word(running, 1, vectors, ids[stop], first_column)
            stop += 1
        if start < position - window:
            size += _add_word(running, -1, vectors, ids[start], first_column)
            start += 1
        if word != UNKNOWN and size > 1:
            row, first = np.uint64(word), np.uint64(first_column)
            for column in range(np.uint64(len(running))):
                sums[row, first + column] += running[column] - vectors[row, first + column]
            if first_column == 0:
                sizes[row] += size - 1


@helper
def _add_word(running: np.ndarray, sign: int, vectors: Vectors, word: int, first: int) -> int:
    if word == UNKNOWN:
        return 0
    for column in range(np.uint64(len(running))):
        running[column] += sign * vectors[np.uint64(word), np.uint64(first) + column]
    return sign


@helper
def _prefetch_part(matrix: np.ndarray, word: int, first: int, columns: int) -> None:
    for column in range(first, first + columns, LINE_BYTES // matrix.itemsize):
        prefetch(matrix, max(word, 0), column)
