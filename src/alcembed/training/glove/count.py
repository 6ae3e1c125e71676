"""Counting GloVe's co-occurrences within a memory budget.

Each chunk of the corpus is counted band by band into a file of runs, and then each band's runs
are added up. The result is the same for any budget and any number of threads.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from alcembed.corpus.encoded import EncodedCorpus
from alcembed.installation import code_fingerprint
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
from alcembed.training.glove.cells import CELLS_FILE, RECORD_FILE, TILES_FILE, count_groups
from alcembed.training.glove.pairs import (
    UNIT,
    Chunk,
    PairCounts,
    count_pairs,
    index_chunk,
    read_chunks,
)
from alcembed.training.glove.runs import CELL_BYTES, Runs, serialize
from alcembed.training.glove.tiling import Band, band_words, make_tile, sort_band

DEFAULT_MEMORY_MB = 2000

_BYTES_A_TOKEN = 8  # the ids and their index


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
            whole = index_chunk(*next(counter.chunks(counter.chunk_tokens)), counter.words, threads)
            counter.write_tiles(folder, pool, partial(counter.count_band, whole))
        else:
            runs = counter.spill_runs(spill, pool)
            counter.write_tiles(folder, pool, partial(runs.merge_band, memory=counter.band_memory))
        remove(spill)
    clear_resume_folder(resume)


class _Counter:
    def __init__(self, corpus: EncodedCorpus, window: int, memory_mb: float, threads: int) -> None:
        self.corpus, self.window, self.words = corpus, window, len(corpus.vocabulary)
        self.threads = threads
        self.weights = np.round(UNIT / np.arange(1, window + 1)).astype(np.int64)
        self.rows = band_words(self.words)
        bands = len(self.rows)

        # Half of the budget is for the chunk, and half for the bands that are being worked on.
        half = memory_mb * 1e6 / 2
        self.chunk_tokens = max(int(half / _BYTES_A_TOKEN), 1)
        pairs = 2 * window * min(self.chunk_tokens, len(corpus.ids)) / bands
        band_bytes = CELL_BYTES * min(pairs, len(self.rows[0]) * self.words)
        # One group's bands can be counted while the group before is written.
        useful = 2 * threads + bands // count_groups(self.words)
        self.ahead = int(np.clip(half / (3 * band_bytes), 1, useful))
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
                    shards.append(run, {"chunk_tokens": size, "runs": number})
        return Runs(path, [len(rows) for rows in self.rows], self.words)

    def _runs_after(self, done: int, size: int, pool: Executor) -> Iterator[bytes]:
        bands, tokens = len(self.rows), len(self.corpus.ids)
        with progress("count pairs", tokens, "words", min(done * size / bands, tokens)) as advance:
            for number, (ids, carried) in enumerate(self.chunks(size)):
                if missing := range(max(done - number * bands, 0), bands):
                    for run in self._runs_of(ids, carried, missing, pool):
                        advance(min(size, tokens - number * size) / bands)
                        yield run

    def _runs_of(
        self, ids: np.ndarray, carried: int, bands: range, pool: Executor
    ) -> Iterator[bytes]:
        chunk = index_chunk(ids, carried, self.words, self.threads)
        return map_ordered(
            pool, lambda band: serialize(self.count_band(chunk, band)), bands, self.ahead
        )

    def write_tiles(
        self, folder: Path, pool: Executor, band_counts: Callable[[int], PairCounts]
    ) -> None:
        groups, tiles, written = count_groups(self.words), [], 0

        def sorted_band(band: int) -> Band:
            return sort_band(band_counts(band), self.rows[band], groups)

        with (
            (folder / CELLS_FILE).open("wb") as file,
            progress("write co-occurrences", groups, "groups") as advance,
            ThreadPoolExecutor(self.threads) as sorters,  # so that tiles do not queue behind bands
        ):
            bands = map_ordered(pool, sorted_band, range(len(self.rows)), self.ahead)
            for _ in range(groups):
                tile_of = partial(make_tile, list(islice(bands, len(self.rows) // groups)))
                for starts, cells in map_ordered(sorters, tile_of, range(groups), groups):
                    tiles.append(written + starts)
                    file.write(cells.view(np.uint8).data)
                    written += len(cells)
                del tile_of  # frees this group's bands before the next one's are gathered
                advance(1)
        np.save(folder / TILES_FILE, np.reshape(tiles, (groups, groups, -1)))
        record = {"words": self.words, "cells": written, "window": self.window}
        write_record(folder / RECORD_FILE, record | {"corpus": self.corpus.record["fingerprint"]})
