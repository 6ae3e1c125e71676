"""Where each word stands in a stretch of the corpus."""

import numpy as np
from numpy.typing import NDArray

from alcembed.corpus.encoded import Ids
from alcembed.kernels.compile import kernel

Integers = NDArray[np.int64]


@kernel
def positions_by_word(ids: Ids, chosen: NDArray[np.bool_]) -> tuple[Integers, Ids]:
    """Word w stands at `positions[starts[w] : starts[w + 1]]`, if it is `chosen`."""
    starts = np.zeros(len(chosen) + 2, dtype=np.int64)
    for word in ids:
        if word >= 0 and chosen[word]:
            starts[word + 2] += 1
    for word in range(len(chosen)):
        starts[word + 2] += starts[word + 1]
    positions = np.empty(starts[-1], dtype=np.int32)
    for position, word in enumerate(ids):
        if word >= 0 and chosen[word]:
            positions[starts[word + 1]] = position
            starts[word + 1] += 1
    return starts[:-1], positions
