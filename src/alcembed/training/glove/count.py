"""Counting GloVe's co-occurrences within a memory budget.

Each chunk of the corpus is counted band by band into a file of runs, and then each band's runs
are added up. The result is the same for any budget and any number of threads.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from alcembed.corpus.encoded import EncodedCorpus
from alcembed.installation import code_fingerprint
from alcembed.kernels.compile import kernel
from alcembed.runtime.files import (
    atomic_folder,
    clear_resume_folder,
    remove,
    require_apart,
    saved_progress,
    write_record,
)
from alcembed.runtime.parallel import map_ordered
from alcembed.runtime.progress import progress
from alcembed.runtime.shards import sharded_output
from alcembed.training.glove.cells import (
    CELL,
    CELLS_FILE,
    RECORD_FILE,
    TILES_FILE,
    Cells,
    count_bands,
)
from alcembed.training.glove.pairs import (
    Chunk,
    Integers,
    PairCounts,
    count_pairs,
    index_chunk,
    read_chunks,
)
from alcembed.training.glove.runs import CELL_BYTES, Runs, serialize

DEFAULT_MEMORY_MB = 2000

# The weight 1/distance as a whole number: exact up to a distance of 16, and within 1e-4 beyond.
UNIT = 720_720
_BYTES_A_TOKEN = 24  # the ids and their index, of this chunk and the one that it replaces


def count_cooccurrences(
    encoded: Path,
    output: Path,
    window: int,
    memory_mb: float = DEFAULT_MEMORY_MB,
    resume: Path | None = None,
    threads: int = 1,
) -> None:
    require_apart(output, encoded, resume)
    counter = _Counter(EncodedCorpus.open(encoded), window, memory_mb, threads)
    with atomic_folder(output) as folder, ThreadPoolExecutor(threads) as pool:
        spill = saved_progress(resume or folder, "runs")
        if len(counter.corpus.ids) <= counter.chunk_tokens:
            whole = index_chunk(*next(counter.chunks(counter.chunk_tokens)), counter.words)
            counter.write_tiles(folder, pool, partial(counter.count_band, whole))
        else:
            runs = counter.spill_runs(spill, pool)
            counter.write_tiles(folder, pool, partial(runs.merge_band, memory=counter.band_memory))
        remove(spill)
    clear_resume_folder(resume)


class _Counter:
    def __init__(self, corpus: EncodedCorpus, window: int, memory_mb: float, threads: int) -> None:
        self.corpus, self.window, self.words = corpus, window, len(corpus.vocabulary)
        self.weights = np.round(UNIT / np.arange(1, window + 1)).astype(np.int64)
        bands = count_bands(self.words)
        self.rows = [np.arange(band, self.words, bands) for band in range(bands)]

        # Half of the budget is for the chunk, and half for the bands that are being worked on.
        half = memory_mb * 1e6 / 2
        self.chunk_tokens = max(int(half / _BYTES_A_TOKEN), 1)
        pairs = 2 * window * min(self.chunk_tokens, len(corpus.ids)) / bands
        band_bytes = CELL_BYTES * min(pairs, len(self.rows[0]) * self.words)
        self.ahead = int(np.clip(half / (3 * band_bytes), 1, 2 * threads))
        self.band_memory = half / self.ahead

    def chunks(self, size: int) -> Iterator[tuple[np.ndarray, int]]:
        return read_chunks(self.corpus.ids, self.window, size)

    def count_band(self, chunk: Chunk, band: int) -> PairCounts:
        return count_pairs(chunk, self.rows[band], self.weights)

    def spill_runs(self, folder: Path, pool: Executor) -> Runs:
        identity = {"corpus": self.corpus.record["fingerprint"], "window": self.window}
        path = folder / "{corpus}-{window}-{code}.bin".format(**identity, code=code_fingerprint())
        if not path.exists():
            with sharded_output(path, folder / "shards", [], identity) as shards:
                # A later attempt may have more memory, but must cut the corpus as the first did.
                size = shards.state.get("chunk_tokens", self.chunk_tokens)
                done = shards.state.get("runs", 0)
                for number, run in enumerate(self._runs_after(done, size, pool), start=done + 1):
                    shards.append(serialize(run), {"chunk_tokens": size, "runs": number})
        return Runs(path, [len(rows) for rows in self.rows], self.words)

    def _runs_after(self, done: int, size: int, pool: Executor) -> Iterator[PairCounts]:
        bands, tokens = len(self.rows), len(self.corpus.ids)
        with progress("count pairs", tokens, "words", min(done * size / bands, tokens)) as advance:
            for number, (ids, carried) in enumerate(self.chunks(size)):
                if missing := range(max(done - number * bands, 0), bands):
                    count = partial(self.count_band, index_chunk(ids, carried, self.words))
                    for run in map_ordered(pool, count, missing, self.ahead):
                        advance(min(size, tokens - number * size) / bands)
                        yield run

    def write_tiles(
        self, folder: Path, pool: Executor, band_counts: Callable[[int], PairCounts]
    ) -> None:
        bands = len(self.rows)
        tiles, written = np.zeros((bands, bands + 1), dtype=np.int64), 0

        def tiled(band: int) -> tuple[Integers, Cells]:
            return _sort_into_tiles(band_counts(band), bands)

        with (
            (folder / CELLS_FILE).open("wb") as file,
            progress("write co-occurrences", bands, "bands") as advance,
        ):
            for band, (starts, cells) in enumerate(
                map_ordered(pool, tiled, range(bands), self.ahead)
            ):
                tiles[band] = written + starts
                file.write(cells.view(np.uint8).data)
                written += len(cells)
                advance(1)
        np.save(folder / TILES_FILE, tiles)
        record = {"words": self.words, "cells": written, "window": self.window}
        write_record(folder / RECORD_FILE, record | {"corpus": self.corpus.record["fingerprint"]})


def _sort_into_tiles(counts: PairCounts, bands: int) -> tuple[Integers, Cells]:
    log_counts = np.log((counts.sums * (1 / UNIT)).astype(np.float32))
    starts, cells = np.zeros(bands + 2, dtype=np.int64), np.empty(len(log_counts), dtype=CELL)
    _fill_tiles(counts, log_counts, starts, cells)
    return starts[:-1], cells


@kernel
def _fill_tiles(counts: PairCounts, log_counts: np.ndarray, starts: Integers, cells: Cells) -> None:
    """A counting sort by the context's band, which leaves each tile sorted by word."""
    bands = np.uint32(len(starts) - 2)
    for column in counts.columns:
        starts[np.uint32(column) % bands + 2] += 1
    for band in range(bands):
        starts[band + 2] += starts[band + 1]
    for row in range(len(counts.starts) - 1):
        for entry in range(counts.starts[row], counts.starts[row + 1]):
            column = np.uint32(counts.columns[entry])
            cell = cells[starts[column % bands + 1]]
            starts[column % bands + 1] += 1
            cell["word"], cell["context"] = row, column // bands
            cell["log_count"] = log_counts[entry]
