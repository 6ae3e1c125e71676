"""Counts spilled to disk: one file with a run for each band of each chunk, in that order."""

from itertools import cycle
from pathlib import Path

import numpy as np

from alcembed.training.glove.pairs import PairCounts, merge_counts

CELL_BYTES = 12


def serialize(run: PairCounts) -> bytes:
    return b"".join([run.starts.data, run.columns.data, run.sums.data])


class Runs:
    def __init__(self, path: Path, band_rows: list[int], words: int) -> None:
        self._path, self._band_rows, self._words = path, band_rows, words
        self._offsets: list[int] = []
        offset, size, rows = 0, path.stat().st_size, cycle(band_rows)
        with path.open("rb") as file:
            while offset < size:
                self._offsets.append(offset)
                file.seek(offset + 8 * next(rows))  # a run's last start is its number of cells
                cells = int(np.frombuffer(file.read(8), np.int64)[0])
                offset = file.tell() + CELL_BYTES * cells

    def _read(self, offset: int, rows: int) -> PairCounts:
        with self._path.open("rb") as file:
            file.seek(offset)
            starts = np.fromfile(file, np.int64, rows + 1)
            columns = np.fromfile(file, np.int32, starts[-1])
            return PairCounts(starts, columns, np.fromfile(file, np.int64, starts[-1]))

    def merge_band(self, band: int, memory: float) -> PairCounts:
        """The band's counts in the whole corpus, from as many runs at once as `memory` holds."""
        parts: list[PairCounts] = []
        waiting = 0
        for offset in self._offsets[band :: len(self._band_rows)]:
            parts.append(self._read(offset, self._band_rows[band]))
            waiting += len(parts[-1].sums)
            if 3 * CELL_BYTES * waiting > memory:  # merging holds the parts, a copy and the sums
                parts, waiting = [merge_counts(parts, self._words)], 0
        return merge_counts(parts, self._words)
