"""The mean vector of the contexts of all words, or of a few, in one pass over any corpus."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np

from alcembed.alc.sliding import add_windows
from alcembed.alc.windows import Positions, windows
from alcembed.corpus.encoded import UNKNOWN, IdFile, Ids, read_with_margin
from alcembed.corpus.positions import Integers, positions_by_word
from alcembed.kernels.compile import kernel
from alcembed.kernels.rows import ROW_MULTIPLE, prefetch_row, round_up, zero_rows
from alcembed.model.folder import Matrix, Vectors
from alcembed.runtime.progress import progress

_TOKENS_A_SLIDE = 4_000_000
_PLACES_A_BLOCK = 1_000_000
_PREFETCH_DISTANCE = 4


@dataclass(frozen=True)
class IndexedText:
    """A chunk of the corpus, in which word w stands at `positions[starts[w] : starts[w + 1]]`."""

    ids: Ids
    window: int
    starts: Integers
    positions: Ids

    def around(self, positions: Positions) -> Ids:
        return windows(self.ids, positions, positions + 1, self.window)


def indexed_chunks(
    ids: Ids | IdFile, chosen: np.ndarray, window: int, size: int, show_progress: bool
) -> Iterator[IndexedText]:
    """The corpus in chunks, each with the instances of the words that are True in `chosen`."""
    with progress("contexts", len(ids), "words", visible=show_progress) as advance:
        for start in range(0, len(ids), size):
            stop = min(start + size, len(ids))
            chunk = read_with_margin(ids, start, stop, window)
            starts, positions = positions_by_word(chunk[window:-window], chosen)
            positions += window
            yield IndexedText(chunk, window, starts, positions)
            advance(stop - start)


class ContextSums:
    """Running sums of the vectors near each word that is True in `chosen`, a row for each."""

    def __init__(self, vectors: Vectors, chosen: np.ndarray) -> None:
        self._vectors = _read_only(vectors)
        self._rows = chosen.cumsum() - 1
        self._sums = np.zeros((chosen.sum(), vectors.shape[1]))
        self._sizes = np.zeros(len(self._sums), dtype=np.int64)

    def add(self, text: IndexedText) -> None:
        block = _PLACES_A_BLOCK // (2 * text.window)
        for first in range(0, len(text.positions), block):
            some = text.positions[first : first + block]
            rows = self._rows[text.ids[some]]
            _add_instances(rows, text.around(some), self._vectors, self._sums, self._sizes)

    def means(self) -> Matrix:
        """Zero for a word that has no known word near it. The sums are used up."""
        self._sums /= np.maximum(self._sizes, 1)[:, None]
        return self._sums


def context_means(
    ids: Ids | IdFile,
    vectors: Vectors,
    window: int,
    threads: int = 1,
    chunk_tokens: int = _TOKENS_A_SLIDE,
    show_progress: bool = False,
) -> Matrix:
    """For each word, the mean vector of all known words near any instance; zero if none is.

    Each thread takes some of the dimensions, in whole cache lines, so that none waits for another.
    """
    vectors, dim = _read_only(vectors), vectors.shape[1]
    sums, sizes = zero_rows(len(vectors), dim, np.float64), np.zeros(len(vectors), np.int64)
    width = round_up(-(-dim // threads), ROW_MULTIPLE)
    firsts = range(0, dim, width)
    running = [zero_rows(1, width, np.float64)[0, : min(width, dim - first)] for first in firsts]
    with (
        ThreadPoolExecutor(threads) as pool,
        progress("contexts", len(ids), "words", visible=show_progress) as advance,
    ):
        for start in range(0, len(ids), chunk_tokens):
            stop = min(start + chunk_tokens, len(ids))
            chunk = read_with_margin(ids, start, stop, window)
            list(
                pool.map(partial(add_windows, chunk, window, vectors, sums, sizes), firsts, running)
            )
            advance(stop - start)
    sums /= np.maximum(sizes, 1)[:, None]
    return sums[:, :dim]


def _read_only(vectors: Vectors) -> Vectors:
    """So that the kernels have one signature, whether or not the vectors are mapped."""
    view = np.ascontiguousarray(vectors, dtype=np.float32).view()
    view.flags.writeable = False
    return view


@kernel
def _add_instances(
    rows: Integers, near: Ids, vectors: Vectors, sums: Matrix, sizes: Integers
) -> None:
    """Equal `rows` are adjacent. Their neighbours are tallied, so that each is added only once."""
    times, met = np.zeros(len(vectors), np.int32), np.empty(len(vectors) + 1, np.int32)
    used = 0
    for instance, row in enumerate(rows):
        for place in range(near.shape[1]):
            word = near[instance, place]
            if word != UNKNOWN:
                met[used] = word
                used += times[word] == 0
                times[word] += 1
        if instance + 1 < len(rows) and rows[instance + 1] == row:
            continue
        size, total = 0, sums[row]
        for number in range(used):
            prefetch_row(vectors, met[min(number + _PREFETCH_DISTANCE, used - 1)])
            word = met[number]
            weight, vector = np.float64(times[word]), vectors[word]
            for column in range(len(total)):
                total[column] += weight * vector[column]
            size += times[word]
            times[word] = 0
        sizes[row] += size
        used = 0
