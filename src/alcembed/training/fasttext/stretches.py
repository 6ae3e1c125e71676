"""The order in which skip-gram reads the corpus: in stretches, each of pieces from all over it."""

import numpy as np

from alcembed.corpus.encoded import IdFile, Ids

# A word's negatives come from the other pieces of its stretch.
PIECES = 64
# Enough stretches let the rate fall smoothly, and keep many threads busy to the end of an epoch.
_STRETCHES_AN_EPOCH = 256
# No window reaches across the end of a piece, so pieces cannot be very short.
_PIECE_TOKENS = 256, 8192


class Stretches:
    """All epochs take them in one order. That spaces a rare word's instances evenly."""

    def __init__(self, ids: IdFile, rng: np.random.Generator) -> None:
        self._ids, length = ids, len(ids)
        self._piece = int(np.clip(length // (PIECES * _STRETCHES_AN_EPOCH), *_PIECE_TOKENS))
        starts = rng.permutation(np.arange(0, length, self._piece))
        self._starts = np.array_split(starts, -(-len(starts) // PIECES))

    def __len__(self) -> int:
        return len(self._starts)

    def read(self, step: int) -> Ids:
        return self._ids.pieces(self._starts[step % len(self)], self._piece)
