"""The positional estimator, which docs/estimators.md describes, and its place in a transform."""

import io
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from alcembed.alc.estimators import NearWords
from alcembed.model.folder import Vectors, reporting_damage

_PREFIX = "positional_"


@dataclass(frozen=True, eq=False, repr=False)
class PositionalEstimator:
    """A context has parts, each a weighted mean of its words' `profiles` less the part's centre.

    In part p, the word w at offset d counts `places[p, window + d]` times, with its profile scaled
    by `scales[p, w]`. The parts, side by side, times `matrix` are the embedding.
    """

    profiles: NDArray[np.int8]
    places: Vectors
    scales: Vectors
    centres: Vectors
    matrix: Vectors

    @property
    def window(self) -> int:
        return self.places.shape[1] // 2

    def embed(self, near: NearWords, pool: int = 1) -> Vectors:
        return self.parts(near, pool) @ self.matrix

    def embed_text(self, shares: csr_array) -> Vectors:
        return self._means([shares] * len(self.places)) @ self.matrix

    def parts(self, near: NearWords, pool: int = 1) -> Vectors:
        shares = []
        for places in self.places:
            weights = places[near.offsets + self.window]
            counted = near if weights.all() else near.only(weights > 0)
            shares.append(counted.shares(weights[weights > 0], len(self.profiles), pool))
        return self._means(shares)

    def _means(self, shares: list[csr_array]) -> Vectors:
        """A part without a word is zero. Only the profiles in use are turned into floats."""
        used = np.zeros(len(self.profiles), bool)
        for each in shares:
            used[each.indices] = True
        profiles, rows = self.profiles[used].astype(np.float32), used.cumsum(dtype=np.int32) - 1
        means = []
        for each, scales, centre in zip(shares, self.scales, self.centres, strict=True):
            cells = each.data * scales[each.indices], rows[each.indices], each.indptr
            scaled = csr_array(cells, (each.shape[0], len(profiles)))
            means.append(scaled @ profiles - each.sum(axis=1)[:, None] * centre)
        return np.hstack(means)

    def arrays(self) -> dict[str, np.ndarray]:
        """What `write_transform` stores beside A."""
        return {_PREFIX + field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def stored_in(cls, transform: Path) -> Callable[[], Self] | None:
        """A reader, if the file has the estimator. It maps the file, to outlive an export."""
        with reporting_damage(transform), np.load(transform) as stored:
            if _PREFIX + "matrix" not in stored:
                return None
        return partial(cls._read, transform, np.memmap(transform, mode="r"))

    @classmethod
    def _read(cls, transform: Path, content: np.ndarray) -> Self:
        with reporting_damage(transform), np.load(io.BytesIO(content.data)) as stored:
            return cls(*(stored[_PREFIX + field.name] for field in fields(cls)))
