"""What the authors of the hits write away from the hits, which shows their style and subjects."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from alcembed.alc.estimators import Estimator
from alcembed.analysis.search.corpus import Corpus
from alcembed.model.folder import Vectors
from alcembed.model.nearest import Indices

# With fewer words, a background adds a tenth or more to the noise of a hit.
_ENOUGH_WORDS = 100
_MOST_HITS_WITHOUT = 0.1


@dataclass(frozen=True, eq=False)
class Background:
    """The corpus less its `left_out` types, and less the spans of tokens that contexts `reach`.

    A change at the target word alone must not show in the background, or it would be taken out.
    """

    corpus: Corpus
    left_out: np.ndarray
    reach: Indices

    @cached_property
    def counts(self) -> sparse.csr_array:
        """A row for each document, and a column for each word of the model."""
        corpus = self.corpus
        depth = np.zeros(len(corpus.tokens) + 1, np.int32)
        np.add.at(depth, self.reach[:, 0], np.int32(1))
        np.add.at(depth, self.reach[:, 1], np.int32(-1))
        words = np.where(self.left_out, -1, corpus.word_ids).astype(np.int32)[corpus.tokens]
        places = np.flatnonzero((words >= 0) & (depth.cumsum(out=depth)[:-1] == 0))
        ones, bounds = np.ones(len(places), np.float32), np.searchsorted(places, corpus.bounds)
        shape = len(corpus), len(corpus.space.vectors)
        return sparse.csr_array((ones, words[places], bounds), shape)

    def embeddings(
        self, estimator: Estimator, documents: Indices, units: Indices, groups: Indices
    ) -> tuple[Vectors, Indices] | None:
        """The embeddings of some pools of text, and the pool of each of the hits' `documents`.

        `units` and `groups` number all documents, and each unit lies in one group. A pool is a
        unit's text, so its noise is that cluster's own. None means that there is too little text.
        """
        sizes = np.diff(self.counts.indptr)
        of_hits, used = pd.factorize(units[documents])
        pools = pd.Index(used).get_indexer(units)
        pool_groups = np.empty(len(used), int)
        pool_groups[of_hits] = groups[documents]
        _top_up(pools, pool_groups, groups, sizes)
        members = np.flatnonzero((pools >= 0) & (sizes > 0))
        totals = np.bincount(pools[members], sizes[members], len(used))
        if np.mean(totals[of_hits] == 0) > _MOST_HITS_WITHOUT:
            return None
        shares = (1 / totals[pools[members]]).astype(np.float32)
        pooling = sparse.csr_array((shares, (pools[members], members)), (len(used), len(pools)))
        means = estimator.embed_text(pooling @ self.counts)
        for group in np.unique(pool_groups[totals == 0]):
            own = pool_groups == group
            weights = totals * own if totals[own].any() else totals
            means[own & (totals == 0)] = (weights / weights.sum()).astype(np.float32) @ means
        return means, of_hits


def _top_up(pools: Indices, pool_groups: Indices, groups: Indices, sizes: Indices) -> None:
    """Deal each group's documents that are in no pool among its short pools, such as tweets."""
    totals = np.bincount(pools[pools >= 0], sizes[pools >= 0], len(pool_groups))
    short = np.flatnonzero(totals < _ENOUGH_WORDS)
    short = short[np.lexsort((totals[short], pool_groups[short]))]
    takers = np.bincount(pool_groups[short], minlength=groups.max() + 1)
    spare = np.flatnonzero((pools < 0) & (sizes > 0) & (takers[groups] > 0))
    own = groups[spare]
    turns = pd.Series(own).groupby(own).cumcount().to_numpy()
    pools[spare] = short[(takers.cumsum() - takers)[own] + turns % takers[own]]
