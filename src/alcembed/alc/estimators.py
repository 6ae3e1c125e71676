"""What an estimator does, and the paper's. There is no Numba here, so analyses start quickly."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from alcembed.corpus.encoded import UNKNOWN, Ids
from alcembed.model.folder import Matrix, Vectors
from alcembed.model.nearest import Indices


class NearWords(NamedTuple):
    """Instance i has the known words `words[bounds[i] : bounds[i + 1]]` around it.

    An offset is a word's place from the instance: −1 just before it, and 1 just after it.
    """

    words: Indices
    offsets: NDArray[np.int16]
    bounds: Indices

    @classmethod
    def of(cls, near: Ids) -> Self:
        """From the rows that `windows` gives."""
        width, filled = near.shape[1] // 2, near != UNKNOWN
        offsets = np.broadcast_to(np.r_[-width:0, 1 : width + 1].astype(np.int16), near.shape)
        return cls(near[filled], offsets[filled], np.r_[0, filled.sum(axis=1).cumsum()])

    @classmethod
    def joined(cls, blocks: list[Self]) -> Self:
        words, offsets, bounds = zip(*blocks, strict=True)
        ends = np.concatenate([[0], *map(np.diff, bounds)]).cumsum()
        return cls(np.concatenate(words), np.concatenate(offsets), ends)

    def only(self, kept: NDArray[np.bool_]) -> Self:
        places = np.flatnonzero(kept)
        bounds = np.searchsorted(places, self.bounds)
        return type(self)(self.words[places], self.offsets[places], bounds)

    def shares(self, weights: Vectors, columns: int, pool: int = 1) -> csr_array:
        """Each word's share of its instance's `weights`, averaged over each `pool` of instances."""
        totals = np.diff(np.r_[0, weights.cumsum(dtype=np.float64)][self.bounds])
        scales = np.divide(1 / pool, totals, out=np.zeros_like(totals), where=totals > 0)
        # Shares of any other type would make SciPy copy all the vectors to match.
        shares = weights * np.repeat(scales.astype(np.float32), np.diff(self.bounds))
        bounds = self.bounds[::pool]
        return csr_array((shares, self.words, bounds), (len(bounds) - 1, columns))


class Estimator(Protocol):
    """A way from the words around an instance to a point among the word vectors."""

    @property
    def window(self) -> int: ...

    def embed(self, near: NearWords, pool: int = 1) -> Vectors:
        """A row for each instance, or the mean row of each `pool` of successive instances."""

    def embed_text(self, shares: csr_array) -> Vectors:
        """The mean embedding of contexts that draw their words by a row of `shares`."""


@dataclass(frozen=True, eq=False, repr=False)
class PaperEstimator:
    """A times the mean vector of the context's words."""

    vectors: Vectors
    transform: Matrix
    window: int

    def embed(self, near: NearWords, pool: int = 1) -> Vectors:
        weights = np.ones(len(near.words), np.float32)
        return self.embed_text(near.shares(weights, len(self.vectors), pool))

    def embed_text(self, shares: csr_array) -> Vectors:
        return shares @ self.vectors @ self.transform.T.astype(np.float32)
