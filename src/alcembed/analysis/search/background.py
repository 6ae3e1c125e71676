"""What the authors of the hits write away from the hits, which shows their style and subjects."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from alcembed.alc.estimators import Estimator
from alcembed.analysis.search.corpus import Corpus
from alcembed.analysis.search.selection import Selection
from alcembed.analysis.search.surroundings import Surroundings
from alcembed.analysis.statistics.least_squares import blocks
from alcembed.analysis.statistics.partitions import count, firsts, sums
from alcembed.model.folder import Vectors
from alcembed.model.nearest import Indices

# With fewer words, a background adds a tenth or more to the noise of a hit.
_ENOUGH_WORDS = 100
_WORDS_TO_ADD = 1000
_MOST_HITS_WITHOUT = 0.1
_POOLS_A_BLOCK = 1 << 15


@dataclass(frozen=True, eq=False)
class Background:
    """The corpus less its `left_out` types, and less the tokens that the contexts `reach`.

    A change at the target word alone must not show in the background, or it would be taken out.
    So `spans` are all the hits that the search found, in rising order, whichever are kept.
    """

    window: int
    selection: Selection
    left_out: np.ndarray
    spans: Indices
    documents: Indices
    reach: Indices

    @classmethod
    def of(cls, around: Surroundings, spans: Indices, documents: Indices) -> Self:
        reach = around.reach(spans, documents)
        return cls(around.window, around.selection, around.left_out, spans, documents, reach)


class Pools:
    """A pool is the text of a unit, so that its noise is that cluster's own.

    `units` and `groups` number all documents, and each unit lies in one group.
    """

    def __init__(
        self,
        corpus: Corpus,
        left_out: np.ndarray,
        estimator: Estimator,
        units: Indices,
        groups: Indices,
    ) -> None:
        self._estimator, self._units, self._groups = estimator, units, groups[firsts(units)]
        words = np.where(left_out, -1, corpus.word_ids).astype(np.int32)[corpus.tokens]
        narrow = np.int32 if len(words) < 2**31 else np.int64
        self._words, self._before = words[words >= 0], np.zeros(len(words) + 1, narrow)
        np.cumsum(words >= 0, out=self._before[1:])
        edges, self._vocabulary = self._before[corpus.bounds].astype(int), len(corpus.space.vectors)
        self._sizes = np.bincount(units, np.diff(edges))
        self._text = self._counts(self._words, edges)
        self._documents = _summing(units, np.arange(len(units)), len(units))
        self._embedded: Vectors | None = None
        # Each group's units with any text, in an order that has nothing to do with the table's.
        spare = np.random.default_rng(0).permutation(np.flatnonzero(self._sizes))
        self._spare = spare[np.argsort(self._groups[spare], kind="stable")]
        self._spare_bounds = np.searchsorted(self._groups[self._spare], range(count(groups) + 1))
        typical = pd.Series(self._sizes[spare]).groupby(self._groups[spare]).median()
        self._helping = np.zeros(count(groups), int)
        self._helping[typical.index] = np.ceil(_WORDS_TO_ADD / typical)

    def embed_all(self) -> None:
        """Once, where many words will need the same units."""
        starts = range(0, len(self._sizes), _POOLS_A_BLOCK)
        parts = (self._documents[start : start + _POOLS_A_BLOCK] @ self._text for start in starts)
        self._embedded = np.concatenate([self._estimator.embed_text(part) for part in parts])

    def subtract(self, embeddings: Vectors, documents: Indices, background: Background) -> bool:
        """From each hit its pool's embedding, in place. False means there is too little text."""
        used, of_hits = np.unique(self._units[documents], return_inverse=True)
        starts, stops = self._before[background.reach.T]
        starts[1:] = np.maximum(starts[1:], stops[:-1])  # Windows may overlap.
        reached, lengths = self._units[background.documents], stops - starts

        def measured(members: Indices, pools: Indices) -> tuple[Indices, np.ndarray]:
            """The pool of each stretch that is left out, or -1, and the words left in each pool."""
            places = np.searchsorted(members, reached).clip(max=len(members) - 1)
            owners = np.where(members[places] == reached, pools[places], -1)
            lost = np.bincount(owners + 1, lengths, len(used) + 1)[1:]
            return owners, np.bincount(pools, self._sizes[members]) - lost

        members: Indices = used
        pools: Indices = np.arange(len(used))
        owners, totals = measured(members, pools)
        if totals.min() < _ENOUGH_WORDS:
            members, pools = self._topped_up(used, totals)
            owners, totals = measured(members, pools)
        if np.mean(lacking := totals[of_hits] == 0) > _MOST_HITS_WITHOUT:
            return False
        groups, of_groups = np.unique(self._groups[used], return_inverse=True)
        pooled = np.zeros((len(groups) * lacking.any(), embeddings.shape[1]))
        for first in range(0, len(used), _POOLS_A_BLOCK):
            last = min(first + _POOLS_A_BLOCK, len(used))
            own, gaps, rows = (_between(each, first, last) for each in (pools, owners, of_hits))
            gaps = gaps[np.argsort(owners[gaps], kind="stable")]
            bounds = np.bincount(owners[gaps] - first, lengths[gaps], last - first).cumsum()
            words = self._words[_ranges(starts[gaps], lengths[gaps])]
            without = self._counts(words, np.append(0, bounds).astype(int))
            means = self._embed(
                _summing(pools[own] - first, members[own], len(self._sizes)), without
            )
            means[totals[first:last] == 0] = 0
            if lacking.any():
                added = sums(of_groups[first:last], np.ones(len(means)), means)
                pooled[: len(added)] += added
            means /= np.maximum(totals[first:last, None], 1).astype(np.float32)
            for block in blocks(embeddings, len(rows)):
                some = block if len(rows) == len(embeddings) else rows[block]
                embeddings[some] -= means[of_hits[some] - first]
        if lacking.any():  # These take their group's mean, or else that of all.
            sizes = np.bincount(of_groups, totals)
            pooled[sizes == 0], sizes[sizes == 0] = pooled.sum(axis=0), sizes.sum()
            embeddings[lacking] -= (pooled / sizes[:, None])[of_groups[of_hits[lacking]]]
        return True

    def _embed(self, units: sparse.csr_array, without: sparse.csr_array) -> Vectors:
        if self._embedded is None:
            return self._estimator.embed_text(units @ self._documents @ self._text - without)
        return units @ self._embedded - self._estimator.embed_text(without)

    def _counts(self, words: Indices, bounds: Indices) -> sparse.csr_array:
        cells = np.ones(len(words), np.float32), words, bounds
        return sparse.csr_array(cells, (len(bounds) - 1, self._vocabulary))

    def _topped_up(self, used: Indices, totals: np.ndarray) -> tuple[Indices, Indices]:
        """Units in rising order, and their pools. Short pools get units of their group in turn."""
        groups, short = self._groups[used], np.flatnonzero(totals < _ENOUGH_WORDS)
        short = short[np.lexsort((totals[short], groups[short]))]
        takers = np.bincount(groups[short], minlength=len(self._helping))
        wanted, bounds = takers * self._helping, self._spare_bounds
        enough = (wanted + np.bincount(groups, minlength=len(takers))) * (takers > 0)
        spare = self._spare[_ranges(bounds[:-1], np.minimum(enough, np.diff(bounds)))]
        spare = spare[used.take(np.searchsorted(used, spare), mode="clip") != spare]
        own = self._groups[spare]
        turns = np.arange(len(own)) - np.searchsorted(own, own)
        pools = short[(takers.cumsum() - takers)[own] + turns % takers[own]]
        members = np.append(used, spare[dealt := turns < wanted[own]])
        order = np.argsort(members)
        return members[order], np.append(np.arange(len(used)), pools[dealt])[order]


def _between(values: Indices, low: int, high: int) -> Indices:
    return np.flatnonzero((values >= low) & (values < high))


def _ranges(starts: Indices, lengths: Indices) -> Indices:
    return np.repeat(starts - lengths.cumsum() + lengths, lengths) + np.arange(lengths.sum())


def _summing(rows: Indices, columns: Indices, width: int) -> sparse.csr_array:
    bounds, ones = np.append(0, np.bincount(rows).cumsum()), np.ones(len(rows), np.float32)
    cells = ones, columns[np.argsort(rows, kind="stable")], bounds
    return sparse.csr_array(cells, (len(bounds) - 1, width))
