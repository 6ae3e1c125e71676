"""Taking the means of groups out of many columns, without a dummy for any group."""

import numpy as np
from scipy import sparse

from alcembed.analysis.statistics.least_squares import blocks
from alcembed.analysis.statistics.partitions import count
from alcembed.errors import AlcembedError
from alcembed.model.nearest import Floats, Indices

_NUMBERS_A_BLOCK = 1 << 23
_MOST_STEPS = 10_000


def without_singletons(effects: list[Indices]) -> Indices:
    """The rows that share each of their groups. Dropping one row can leave another alone."""
    rows = np.arange(len(effects[0]))
    while len(rows):
        shared = np.all([np.bincount(own := codes[rows])[own] > 1 for codes in effects], axis=0)
        if shared.all():
            break
        rows = rows[shared]
    return rows


class FixedEffects:
    """`effects` number each row's group, in one or more ways."""

    def __init__(self, effects: list[Indices], weights: Floats) -> None:
        self.effects, self._weights = effects, weights
        starts = np.cumsum([0, *map(count, effects)])
        columns = (np.transpose(effects) + starts[:-1]).ravel()
        bounds = np.arange(0, len(columns) + 1, len(effects))
        self._dummies = sparse.csr_array((np.ones(len(columns)), columns, bounds))
        weighted = np.repeat(weights, len(effects)), columns, bounds
        self._summing = sparse.csc_array(weighted)
        self._sizes = np.bincount(columns, weighted[0])[:, None]
        self._gram = (self._summing @ self._dummies).tocsr() if len(effects) > 1 else None

    @property
    def leverages(self) -> Floats:
        """The share of each row's error that goes into the effects: exact for one way."""
        shares = (
            self._weights / self._sizes[self._dummies.indices].reshape(len(self._weights), -1).T
        )
        return 1 - np.prod(1 - shares, axis=0)

    def remove(self, values: Floats) -> None:
        """In place."""
        step = max(_NUMBERS_A_BLOCK // len(values), 8)
        tolerance = max(float(np.finfo(values.dtype).eps), 1e-12)
        levels = self._dummies.indices.reshape(len(values), -1)
        for start in range(0, values.shape[1], step):
            part = values[:, start : start + step]
            exact = part.astype(np.float64)
            enough = tolerance**2 * np.einsum("i,ij,ij->j", self._weights, exact, exact)
            effects = self._solve(self._summing @ exact, enough).astype(values.dtype)
            for rows in blocks(part):
                for own in levels[rows].T:
                    part[rows] -= effects[own]

    def _solve(self, totals: Floats, enough: Floats) -> Floats:
        """Conjugate gradients, on the groups alone and for all columns at once."""
        if self._gram is None:
            return totals / self._sizes
        effects, rest, heading = np.zeros_like(totals), totals, totals / self._sizes
        size = np.einsum("ij,ij->j", rest, heading)
        for _ in range(_MOST_STEPS):
            if not (going := size > enough).any():
                return effects
            change = self._gram @ heading
            curvature = np.einsum("ij,ij->j", heading, change)
            length = np.divide(size, curvature, out=np.zeros_like(size), where=going)
            effects += length * heading
            rest -= length * change
            scaled, before = rest / self._sizes, size
            size = np.einsum("ij,ij->j", rest, scaled)
            heading = (
                scaled + np.divide(size, before, out=np.zeros_like(size), where=going) * heading
            )
        raise AlcembedError(
            "The absorbed columns overlap too little to tell their effects apart. Absorb fewer."
        )
