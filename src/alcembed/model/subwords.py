"""The trained n-gram vectors, which give a vector to a word outside the vocabulary."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from alcembed.settings import FastTextSettings


@dataclass(frozen=True)
class SubwordVectors:
    """Only the sorted `buckets` that known words use have a row. All others are zero."""

    buckets: NDArray[np.int32]
    rows: NDArray[np.float32]
    settings: FastTextSettings

    def vector(self, word: str) -> NDArray[np.float32]:
        """The mean of the word's n-gram vectors, which is what fastText gives an unseen word."""
        # The hash is compiled by Numba, which is slow to import.
        from alcembed.model.ngrams import ngram_buckets

        wanted = ngram_buckets([word], self.settings).items
        places = np.searchsorted(self.buckets, wanted[np.isin(wanted, self.buckets)])
        return np.asarray(self.rows[places].sum(axis=0) / max(len(wanted), 1))
