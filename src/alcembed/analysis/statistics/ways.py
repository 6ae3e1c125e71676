"""One way of clustering a fit's rows, and the sums over its clusters that variances are made of."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import sparse

from alcembed.analysis.statistics.least_squares import LeastSquares, squares
from alcembed.analysis.statistics.partitions import count, crossed, firsts, sums
from alcembed.model.nearest import Floats, Indices

_NUMBERS_A_BLOCK = 1 << 22
_CELLS_WORTH_A_COPY = 1 << 15


class Way:
    """Rows that share their cluster and their covariates act as one *cell*.

    `codes`, `points` and the weights are of the cells. Where merging would save little or take much
    memory, each row stays a cell. A row or cell with the code -1 is left out.
    """

    def __init__(self, codes: Indices, solver: LeastSquares, patterns: Indices) -> None:
        self.of_rows, self.clusters = codes, count(codes)
        self.codes, self.points, self.weights = codes, solver.points, solver.weights
        self.squared_weights, self._row_weights = solver.squared_weights, solver.weights
        self._cells: Indices | None = None
        most = min(0.7 * len(codes), max(len(codes) / 4, _CELLS_WORTH_A_COPY))
        if self.clusters > most:
            return
        rows = np.flatnonzero(codes >= 0)
        if count(cells := crossed(codes[rows], patterns[rows])) <= most:
            first, weights = rows[firsts(cells)], solver.weights[rows]
            self.codes, self.points = codes[first], solver.points[first]
            self.weights = np.bincount(cells, weights).astype(float, copy=False)
            self.squared_weights = np.bincount(cells, weights**2).astype(float, copy=False)
            self._cells = cells.astype(np.int32)

    def means(self, values: Floats) -> Floats:
        """From a row of `values` for each of the fit's rows to one for each cell."""
        if self._cells is None:
            return values
        rows = np.flatnonzero(self.of_rows >= 0)
        shares = self._row_weights[rows] / self.weights[self._cells]
        return sums(self._cells, shares, values, rows)

    def loadings(self, contrasts: Floats) -> Floats:
        """Each contrast's estimate is its column of these times the cells' mean outcomes."""
        return self.points @ contrasts.T * self.weights[:, None]

    def per_cluster(self, values: Floats) -> Floats:
        return np.bincount(self.codes, values, self.clusters).astype(float, copy=False)

    def totals(self, factors: Floats, values: Floats) -> Floats:
        """Like `sums`, which has too much overhead for a few columns of a small sample."""
        if values.shape[1] > 4:
            return sums(self.codes, factors, values)
        return np.array([self.per_cluster(factors * column) for column in values.T]).T

    def paired(
        self, factors: Floats, left: Floats, right: Floats, products: Floats | None = None
    ) -> Floats:
        """For each column f of `factors`, the sum over the clusters of (Σ f·left) · (Σ f·right).

        `products` are each cell's left · right, which is all that a cluster of one cell needs.
        """
        alone, members, _ = self._members
        products = np.vecdot(left, right) if products is None else products
        totals = (products * alone) @ np.square(factors)
        if len(members):
            for terms, summing in self._summing(factors, left):
                first = summing @ left
                both = np.vecdot(first, first if right is left else summing @ right)
                totals[terms] += both.reshape(len(totals[terms]), -1).sum(axis=1, dtype=float)
        return totals

    @cached_property
    def _members(self) -> tuple[np.ndarray, Indices, Indices]:
        """Which cells are a whole cluster, and the other cells by cluster, with their bounds."""
        sizes = np.bincount(self.codes + 1)
        sizes[0] = 0
        own = sizes[self.codes + 1]
        members = np.flatnonzero(own > 1)
        members = members[np.argsort(self.codes[members], kind="stable")]
        return own == 1, members.astype(np.int32), np.append(0, sizes[sizes > 1].cumsum())

    def _summing(self, factors: Floats, like: Floats) -> Iterator[tuple[slice, sparse.csr_array]]:
        """Matrices with a row for each of some terms and some clusters of several cells."""
        _, members, all_bounds = self._members
        step = max(_NUMBERS_A_BLOCK // like.shape[1], 1)
        for start in range(0, len(all_bounds) - 1, step):
            bounds = all_bounds[start : start + step + 1]
            cells = members[bounds[0] : bounds[-1]]
            width = max(min(step // len(bounds), _NUMBERS_A_BLOCK // len(cells)), 1)
            for first in range(0, factors.shape[1], width):
                terms = slice(first, first + width)
                data = factors[cells, terms].T.astype(like.dtype)
                ends = bounds[1:] - bounds[0] + len(cells) * np.arange(len(data))[:, None]
                parts = data.ravel(), np.concatenate([cells] * len(data)), np.append(0, ends)
                yield terms, sparse.csr_array(parts, (ends.size, len(like)))


class Residuals:
    """A row for each of the fit's rows. They are merged into each way's cells only once."""

    def __init__(self, rows: Floats) -> None:
        self.rows, self.squares = rows, squares(rows)
        self._merged: dict[Way, tuple[Floats, Floats]] = {}

    def of(self, way: Way) -> Floats:
        if way not in self._merged:
            means = way.means(self.rows)
            self._merged[way] = means, self.squares if means is self.rows else squares(means)
        return self._merged[way][0]

    def squared_sums(self, way: Way, factors: Floats) -> Floats:
        return way.paired(factors, self.of(way), *self._merged[way])

    def sandwich(self, way: Way, contrasts: Floats) -> Floats:
        """Each contrast's cluster-robust variance, summed over dimensions and not corrected."""
        return self.squared_sums(way, way.loadings(contrasts))

    def between(self, way: Way) -> float:
        """The weighted sum of squares of the clusters' means."""
        factors = way.weights / np.sqrt(way.per_cluster(way.weights))[way.codes]
        return float(self.squared_sums(way, factors[:, None])[0])
