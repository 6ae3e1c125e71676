"""The context window, which the fit of A, the validation and the analyses all use.

A window has a fixed number of places on each side. An unknown word takes up its place, and no
window reaches past a line end. This module needs no Numba, so that an analysis starts quickly.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from alcembed.corpus.encoded import LINE_END, UNKNOWN, Ids

Positions = NDArray[np.integer]


def windows(ids: Ids, starts: Positions, stops: Positions, width: int) -> Ids:
    """The ids around each span, in reading order, with UNKNOWN in the places that are empty.

    `ids` must go on for `width` places on either side of every span.
    """
    stretches = sliding_window_view(ids, width)
    left, right = stretches[starts - width], stretches[stops]
    for outwards in (left[:, ::-1], right):
        cut_short = np.unique(np.flatnonzero(outwards == LINE_END) // width)
        rows = outwards[cut_short]
        rows[np.logical_or.accumulate(rows == LINE_END, axis=1)] = UNKNOWN
        outwards[cut_short] = rows
    return np.hstack([left, right])
