"""Putting counted cells into the order of `cells.py`.

Words are counted a band at a time, which bounds the memory. A band is a part of one group.
"""

from typing import NamedTuple

import numpy as np

from alcembed.kernels.compile import kernel
from alcembed.training.glove.cells import CELL, LEVELS, TOP_POWER, Cells, count_groups
from alcembed.training.glove.pairs import UNIT, Integers, PairCounts

BAND_WORDS = 400
_PHASE_BITS = 8
_SCRAMBLER = 40503  # 2^16 over the golden ratio
# A count that is a power of two must not be rounded into the level above.
_ROUNDING = 1e-4


class Band(NamedTuple):
    """The cells of the contexts' group j are `cells[starts[j] : starts[j + 1]]`."""

    starts: Integers
    cells: Cells


def band_words(words: int) -> list[Integers]:
    """The words of each band, group after group. Every group has as many bands."""
    groups = count_groups(words)
    each = -(-words // (groups * BAND_WORDS))
    return [
        np.arange(group + groups * band, words, groups * each)
        for group, band in np.ndindex(groups, each)
    ]


def sort_band(counts: PairCounts, words: Integers, groups: int) -> Band:
    logs = np.multiply(counts.sums, 1 / UNIT, out=np.empty(len(counts.sums), np.float32))
    starts, cells = np.zeros(groups + 2, dtype=np.int64), np.empty(len(logs), dtype=CELL)
    _sort_by_group(counts, words // groups, np.log(logs, out=logs), starts, cells)
    return Band(starts[:-1], cells)


@kernel
def _sort_by_group(
    counts: PairCounts, places: Integers, logs: np.ndarray, starts: Integers, cells: Cells
) -> None:
    groups = np.uint32(len(starts) - 2)
    for column in counts.columns:
        starts[np.uint32(column) % groups + 2] += 1
    starts[:] = np.cumsum(starts)
    for row, place in enumerate(places):
        for entry in range(np.uint64(counts.starts[row]), np.uint64(counts.starts[row + 1])):
            column = np.uint32(counts.columns[entry])
            cell = cells[np.uint64(starts[column % groups + 1])]
            starts[column % groups + 1] += 1
            cell["word"], cell["context"] = place, column // groups
            cell["log_count"] = logs[entry]


def make_tile(bands: list[Band], group: int) -> tuple[Integers, Cells]:
    """Where each level starts, and the cells, of the bands' words and this group of contexts."""
    parts = [band.cells[band.starts[group] : band.starts[group + 1]] for band in bands]
    # NumPy copies plain numbers much faster than records.
    whole = np.concatenate([part.view(np.uint64) for part in parts])
    starts, tile = _sort_by_level(whole.view(CELL), whole)
    return starts[:: 1 << _PHASE_BITS], tile.view(CELL)


@kernel
def _sort_by_level(cells: Cells, whole: np.ndarray) -> tuple[Integers, np.ndarray]:
    """Within a level, a cell's place is decided by its rarer word, in a scrambled order.

    So any piece of a level is a fair sample for the frequent words, and needs few rare words' rows.
    """
    bins, starts = np.empty(len(cells), np.uint16), np.zeros((LEVELS << _PHASE_BITS) + 2, np.int64)
    for number in range(len(cells)):
        cell = cells[number]
        level = int(TOP_POWER + _ROUNDING - cell["log_count"] / np.log(2))
        phase = (max(cell["word"], cell["context"]) * _SCRAMBLER & 0xFFFF) >> (16 - _PHASE_BITS)
        bins[number] = min(max(level, 0), LEVELS - 1) << _PHASE_BITS | phase
    for own in bins:
        starts[own + 2] += 1
    starts, tile = np.cumsum(starts), np.empty_like(whole)
    for number in range(len(cells)):
        tile[np.uint64(starts[bins[number] + 1])] = whole[number]
        starts[bins[number] + 1] += 1
    return starts[:-1], tile
