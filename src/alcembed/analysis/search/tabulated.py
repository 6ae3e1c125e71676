"""An estimator for embedding a whole corpus, word by word."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from alcembed.alc.estimators import Estimator, NearWords, PaperEstimator
from alcembed.analysis.search.corpus import Corpus
from alcembed.model.folder import Vectors

_WORDS_A_BLOCK = 1 << 14


@dataclass(frozen=True, eq=False)
class Tabulated:
    """Each word's embedding as text is in `table`, which spares every hit a product with A."""

    estimator: Estimator
    table: Vectors
    window: int

    @classmethod
    def of(cls, estimator: Estimator, corpus: Corpus) -> Self:
        table = np.zeros(corpus.space.vectors.shape, np.float32)
        known = np.unique(corpus.word_ids[corpus.word_ids >= 0])
        for rows in np.array_split(known, len(known) // _WORDS_A_BLOCK + 1):
            cells = np.ones(len(rows), np.float32), rows, np.arange(len(rows) + 1)
            table[rows] = estimator.embed_text(sparse.csr_array(cells, (len(rows), len(table))))
        return cls(estimator, table, estimator.window)

    def embed(self, near: NearWords, pool: int = 1) -> Vectors:
        if not isinstance(self.estimator, PaperEstimator):
            return self.estimator.embed(near, pool)
        weights = np.ones(len(near.words), np.float32)
        return self.embed_text(near.shares(weights, len(self.table), pool))

    def embed_text(self, shares: sparse.csr_array) -> Vectors:
        return shares @ self.table
