"""The co-occurrence matrix on disk, cut into tiles that fit a core's cache.

Word w belongs to band `w % bands`, at place `w // bands`, so every band has the same mix of
frequent and rare words. A tile has the cells of one band of words and one band of contexts.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from alcembed.runtime.files import Record, read_record, require_output_of, require_size

CELLS_FILE = "cells.bin"
TILES_FILE = "tiles.npy"
RECORD_FILE = "cooccurrences.json"

CELL = np.dtype([("word", "<u2"), ("context", "<u2"), ("log_count", "<f4")])
Cells = NDArray[np.void]

# At 300 dimensions, this many rows take half of a 1 MB second-level cache.
BAND_WORDS = 400
# Bands form this many groups at most, which is also the most threads that can train at once.
MAX_GROUPS = 64


def count_bands(words: int) -> int:
    bands = -(-words // BAND_WORDS)
    return bands if bands <= MAX_GROUPS else -(-bands // MAX_GROUPS) * MAX_GROUPS


@dataclass(frozen=True)
class Cooccurrences:
    """The tile of bands i and j is `cells[tiles[i, j] : tiles[i, j + 1]]`, sorted by word.

    `record` has `words`, `cells`, `window` and the `corpus`'s fingerprint.
    """

    path: Path
    tiles: NDArray[np.int64]
    record: Record

    @classmethod
    def open(cls, folder: Path) -> Self:
        tiles = np.load(require_output_of("`count_cooccurrences`", folder / TILES_FILE))
        record = read_record(folder / RECORD_FILE)
        require_size(folder / CELLS_FILE, record["cells"] * CELL.itemsize, "`count_cooccurrences`")
        return cls(folder / CELLS_FILE, tiles, record)

    def map_cells(self) -> Cells:
        """A new mapping, whose pages leave this process's memory when it is dropped."""
        return np.asarray(np.memmap(self.path, dtype=CELL, mode="r"))
