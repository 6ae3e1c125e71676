"""The co-occurrence matrix on disk, cut into tiles whose heaviest cells come first.

Word w belongs to group `w % groups`, at place `w // groups`, so every group has the same mix of
frequent and rare words. A tile has the cells of one group of words and one group of contexts.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from alcembed.errors import AlcembedError
from alcembed.runtime.files import Record, read_record, require_output_of, require_size

CELLS_FILE = "cells.bin"
TILES_FILE = "tiles.npy"
RECORD_FILE = "cooccurrences.json"

CELL = np.dtype([("word", "<u2"), ("context", "<u2"), ("log_count", "<f4")])
Cells = NDArray[np.void]

# A tile's cells are sorted into levels. Level k has the counts up to 2^(TOP_POWER - k) that no
# later level has, and level 0 all greater ones too.
TOP_POWER, LEVELS = 10, 17
LEVEL_TOPS = np.r_[np.inf, 2.0 ** (TOP_POWER - np.arange(1, LEVELS))]

GROUP_WORDS = 400
# As many threads can train at once as there are groups.
MAX_GROUPS = 64


def count_groups(words: int) -> int:
    """More than MAX_GROUPS only if a place would otherwise not fit into a cell."""
    return max(min(-(-words // GROUP_WORDS), MAX_GROUPS), -(-words // 2**16))


@dataclass(frozen=True)
class Cooccurrences:
    """Level k of the tile of groups i and j is `cells[tiles[i, j, k] : tiles[i, j, k + 1]]`.

    `record` has `words`, `cells`, `window` and the `corpus`'s fingerprint.
    """

    path: Path
    tiles: NDArray[np.int64]
    record: Record

    @classmethod
    def open(cls, folder: Path) -> Self:
        tiles = np.load(require_output_of("`count_cooccurrences`", folder / TILES_FILE))
        if tiles.shape[2:] != (LEVELS + 1,):
            raise AlcembedError(f"{folder} was counted by another release. Count it again.")
        record = read_record(folder / RECORD_FILE)
        require_size(folder / CELLS_FILE, record["cells"] * CELL.itemsize, "`count_cooccurrences`")
        return cls(folder / CELLS_FILE, tiles, record)

    def map_cells(self) -> Cells:
        """A new mapping, whose pages leave this process's memory when it is dropped."""
        return np.asarray(np.memmap(self.path, dtype=CELL, mode="r"))
