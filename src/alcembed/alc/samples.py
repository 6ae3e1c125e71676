"""The windows of a few random instances of each of some words, from a corpus of any size."""

import numpy as np

from alcembed.alc.means import IndexedText, indexed_chunks
from alcembed.corpus.encoded import UNKNOWN, IdFile, Ids
from alcembed.corpus.positions import Integers

CHUNK_TOKENS = 4_000_000


class WindowSample:
    """`near[i]` gets the windows of up to `size` instances of `words[i]`, in random order.

    `counts` are the words' own, and the rows beyond a word's count stay UNKNOWN.
    """

    def __init__(self, words: Integers, counts: Integers, size: int, window: int, seed: int):
        random = np.random.default_rng(seed)
        self._words, self._passed = words, np.zeros((len(words), 1), int)
        self._wanted = np.full((len(words), size), -1)
        for row, count in zip(self._wanted, counts, strict=True):
            row[:count] = random.choice(count, min(count, size), replace=False)
        self.near = np.full((len(words), size, 2 * window), UNKNOWN, dtype=np.int32)

    def add(self, text: IndexedText) -> None:
        """Take the next chunk of the corpus."""
        firsts, here = text.starts[self._words, None], np.diff(text.starts)[self._words, None]
        due = (self._wanted >= self._passed) & (self._wanted < self._passed + here)
        self.near[due] = text.around(text.positions[(firsts + self._wanted - self._passed)[due]])
        self._passed += here


def sample_windows(
    ids: Ids | IdFile, counts: Integers, words: Integers, size: int, window: int, seed: int
) -> Ids:
    """A WindowSample without the words themselves, which would give their own instances away."""
    sample = WindowSample(words, counts[words], size, window, seed)
    chosen = np.isin(np.arange(len(counts)), words)
    for text in indexed_chunks(ids, chosen, window, CHUNK_TOKENS, show_progress=False):
        sample.add(text)
    sample.near[sample.near == words[:, None, None]] = UNKNOWN
    return sample.near
