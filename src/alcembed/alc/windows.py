"""The context window, which the fit of A, the validation and the analyses all use.

An unknown word takes up its place, and no window reaches past a line end. There is no Numba here,
so that an analysis starts quickly.
"""

import numpy as np
from numpy.typing import NDArray

from alcembed.corpus.encoded import LINE_END, UNKNOWN, Ids

Positions = NDArray[np.integer]


def windows(ids: Ids, starts: Positions, stops: Positions, width: int) -> Ids:
    """The ids around each span, in reading order, with UNKNOWN in the places that are empty.

    `ids` must go on for `width` places on either side of every span.
    """
    # Taken as one item of many bytes, a side is gathered several times as fast.
    sides = np.ndarray(len(ids) - width + 1, f"V{4 * width}", ids.data, strides=(4,))
    near = sides[np.c_[starts - width, stops].ravel()].view(np.int32).reshape(-1, 2 * width)
    rows, ends = np.divmod(np.flatnonzero(near == LINE_END), 2 * width)
    first, last, on_left = np.zeros(len(near), int), np.full(len(near), 2 * width), ends < width
    np.maximum.at(first, rows[on_left], ends[on_left] + 1)
    np.minimum.at(last, rows[~on_left], ends[~on_left])
    rows, places = np.flatnonzero(last - first < 2 * width), np.arange(2 * width)
    inside = (places >= first[rows, None]) & (places < last[rows, None])
    near[rows] = np.where(inside, near[rows], UNKNOWN)
    return near
