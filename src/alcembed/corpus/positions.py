"""Where each word stands in a stretch of the corpus."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from numpy.typing import NDArray

from alcembed.corpus.encoded import Ids
from alcembed.kernels.compile import kernel

Integers = NDArray[np.int64]


def positions_by_word(
    ids: Ids, chosen: NDArray[np.bool_], threads: int = 1
) -> tuple[Integers, Ids]:
    """Word w stands at `positions[starts[w] : starts[w + 1]]`, if it is `chosen`.

    It is a counting sort, in which each thread takes one part of the text.
    """
    # Each part has a tally for every word, which a short part would not repay.
    parts = int(np.clip(len(ids) // (8 * len(chosen)), 1, threads))
    bounds = np.arange(parts + 1) * len(ids) // parts
    tallies = np.zeros((parts, len(chosen)), dtype=np.int32)
    with ThreadPoolExecutor(parts) as pool:
        list(pool.map(partial(_count, ids, chosen), bounds, bounds[1:], tallies))
        starts = np.r_[0, tallies.sum(axis=0).cumsum()]
        places = (starts[:-1] + tallies.cumsum(axis=0) - tallies).astype(np.int32)
        positions = np.empty(starts[-1], dtype=np.int32)
        list(pool.map(partial(_place, ids, chosen, positions), bounds, bounds[1:], places))
    return starts, positions


@kernel
def _count(ids: Ids, chosen: NDArray[np.bool_], start: int, stop: int, tally: Ids) -> None:
    for word in ids[start:stop]:
        if word >= 0 and chosen[word]:
            tally[word] += 1


@kernel
def _place(
    ids: Ids, chosen: NDArray[np.bool_], positions: Ids, start: int, stop: int, places: Ids
) -> None:
    for offset, word in enumerate(ids[start:stop]):
        if word >= 0 and chosen[word]:
            positions[places[word]] = start + offset
            places[word] += 1
