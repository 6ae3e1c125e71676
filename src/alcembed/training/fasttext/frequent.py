"""Training frequent words as whole vectors, which settle with their parts only now and then.

Most of a step's time goes on a word's n-grams, and the commonest of those are written by every
thread all the time. So a frequent word has one row with its current vector, and another with the
vector as it last settled. Settling hands the difference to its parts, and composes the word anew.
"""

from threading import Lock

import numpy as np

from alcembed.kernels.compile import hot_kernel
from alcembed.kernels.rows import Rows, add_scaled, copy_row, zero_rows
from alcembed.training.fasttext.shared_rows import SharedRows, compose

STEPS_A_SETTLING = 3
# A rarer word has too few visits between two settlings to gain from waiting.
_FEWEST_VISITS_A_SETTLING, _FEWEST_VISITS_AN_EPOCH = 2, 170
# Words that share a part do not see each other's moves, so their sum would overshoot. A part
# takes at most so many times their mean.
MOST_SHARERS = 3
# Threads settle different shelves of words at once.
_SHELVES = 8 * STEPS_A_SETTLING


def count_frequent(visits: np.ndarray, steps_an_epoch: int) -> int:
    """`visits` are each word's in an epoch. The most frequent words have the first ids."""
    fewest = _FEWEST_VISITS_A_SETTLING * steps_an_epoch / STEPS_A_SETTLING
    return int(np.count_nonzero(visits >= max(fewest, _FEWEST_VISITS_AN_EPOCH)))


class FrequentWords:
    """The first `count` words, which take twice as many of `rows` from `first_row` on.

    `parts` are those to train on, in which each of these words is its current vector alone.
    """

    def __init__(self, rows: Rows, first_row: int, count: int, whole: SharedRows) -> None:
        self._rows, self._first_row, self.count = rows, first_row, count
        self._locks = [Lock() for _ in range(_SHELVES)]
        cut, own, ones = whole.starts[count], np.arange(count), np.ones(count, np.float32)
        self.parts = SharedRows(
            starts=np.r_[own, whole.starts[count:] - cut + count],
            rows=np.r_[first_row + own, whole.rows[cut:]].astype(np.int32),
            scales=np.r_[ones, whole.scales[count:]],
            gains=np.r_[ones, whole.gains[cut:]],
        )
        sharers = np.bincount(whole.rows[:cut])[whole.rows[:cut]]
        gains = whole.gains[:cut] * np.minimum(MOST_SHARERS / sharers, 1)
        self.whole = whole._replace(gains=gains.astype(np.float32))

    def settle(self, step: int | None = None) -> None:
        """The words whose turn it is at this step, or all of them."""
        shelves, move = range(_SHELVES), zero_rows(1, self._rows.shape[1])
        if step is not None:
            shelves = shelves[step % STEPS_A_SETTLING :: STEPS_A_SETTLING]
        for shelf in shelves:
            # Two threads on one word would both hand on its move.
            with self._locks[shelf]:
                _settle(self._rows, self._first_row, self.count, self.whole, shelf, move)


@hot_kernel
def _settle(
    rows: Rows, first_row: int, count: int, whole: SharedRows, shelf: int, move: Rows
) -> None:
    for word in range(shelf, count, _SHELVES):
        current, settled = first_row + word, first_row + count + word
        copy_row(move, 0, rows, current)
        add_scaled(move, 0, -1, rows, settled)
        for entry in range(whole.starts[word], whole.starts[word + 1]):
            add_scaled(rows, whole.rows[entry], whole.gains[entry], move, 0)
        compose(rows, settled, rows, whole, word)
        copy_row(rows, current, rows, settled)
