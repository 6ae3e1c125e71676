"""The trained n-gram vectors, which give a vector to a word outside the vocabulary."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from alcembed.errors import AlcembedError
from alcembed.model.folder import (
    BUCKETS_FILE,
    RECORD_FILE,
    SUBWORDS_FILE,
    Vectors,
)
from alcembed.model.ngrams import ngram_buckets
from alcembed.runtime.files import read_record
from alcembed.settings import FastTextSettings


@dataclass(frozen=True)
class SubwordVectors:
    """Only the sorted `buckets` that known words use have a row. All others are zero."""

    buckets: NDArray[np.int32]
    rows: Vectors
    settings: FastTextSettings

    @classmethod
    def open(cls, model: Path) -> Self:
        if not (model / SUBWORDS_FILE).exists():
            raise AlcembedError(f"{model} has no subword vectors: only a fastText model does.")
        settings = FastTextSettings(**read_record(model / RECORD_FILE)["training"]["settings"])
        rows = np.load(model / SUBWORDS_FILE, mmap_mode="r")
        return cls(np.load(model / BUCKETS_FILE), rows, settings)

    def vector(self, word: str) -> Vectors:
        """The mean of the word's n-gram vectors, which is what fastText gives an unseen word."""
        wanted = ngram_buckets([word], self.settings).items
        places = np.searchsorted(self.buckets, wanted[np.isin(wanted, self.buckets)])
        return np.asarray(self.rows[places].sum(axis=0) / max(len(wanted), 1))
