"""A model of the errors under one way of clustering, and the small-sample corrections it gives.

Each cluster has a variance, and all have one correlation within. The model serves only to remove
bias: variances come from the clusters' own residuals. docs/inference.md has the reasoning.
"""

import numpy as np

from alcembed.analysis.statistics.plan import FitPlan
from alcembed.analysis.statistics.ways import Residuals, Way
from alcembed.model.nearest import Floats

# A cluster's variance leans towards the common one, as if this many more dimensions had shown it.
_PRIOR_DIMENSIONS = 10


class WorkingModel:
    def __init__(self, plan: FitPlan, way: Way, residuals: Residuals) -> None:
        self.way, self._plan = way, plan
        self._sizes = way.per_cluster(way.weights)
        self._totals = way.totals(way.weights, way.points)
        self._observed = np.bincount(way.of_rows, plan.solver.weights * residuals.squares)
        # Of the fit's coordinates, if errors were the rows' own and if they were the clusters'.
        self._parts = self._covariances(np.ones(way.clusters))
        self.correlation = self._fit_correlation(residuals)
        self.scales = self._fit_scales(residuals.rows.shape[1])
        self.covariance = self._mixed(*self._covariances(self.scales))

    def variances(self, contrast: Floats) -> Floats:
        """The variance of each cluster's part in the contrast's estimate."""
        way = self.way
        alone = way.per_cluster(way.squared_weights * np.square(way.points @ contrast))
        return self.scales * self._mixed(alone, np.square(self._totals @ contrast))

    def shrinkage(self, contrasts: Floats) -> Floats:
        """The share of each true variance that a sandwich of residuals is expected to show."""
        way = self.way
        own = way.points * (way.squared_weights / way.weights)[:, None]
        shared = self._mixed(own, self._totals[way.codes]) * self.scales[way.codes, None]
        right = 2 * shared - way.points @ self.covariance
        lost = way.paired(way.loadings(contrasts), way.points, right)
        return np.maximum(1 - lost / np.vecdot(contrasts @ self.covariance, contrasts), 1e-12)

    def _mixed(self, own: Floats, common: Floats) -> Floats:
        return (1 - self.correlation) * own + self.correlation * common

    def _covariances(self, scales: Floats) -> tuple[Floats, Floats]:
        way, totals = self.way, self._totals
        own = way.points.T * (way.squared_weights * scales[way.codes]) @ way.points
        return own, totals.T * scales @ totals

    def _fit_correlation(self, residuals: Residuals) -> float:
        """The correlation within clusters at which two sums of squares meet their expectations."""
        way, sizes, totals = self.way, self._sizes, self._totals
        if way.clusters == len(way.of_rows):
            return 0.0
        projected, expected = totals.T / sizes @ totals, []
        gains = way.per_cluster(way.squared_weights), sizes**2
        overlaps = way.totals(way.squared_weights, way.points), totals * sizes[:, None]
        for covariance, gain, overlap in zip(self._parts, gains, overlaps, strict=True):
            of_means = (gain - 2 * np.vecdot(totals, overlap)) @ (1 / sizes)
            of_means += np.vdot(projected, covariance)
            expected.append((sizes.sum() - covariance.trace(), of_means))
        observed = self._observed.sum(), residuals.between(way)
        own, common = np.maximum(np.linalg.lstsq(np.array(expected).T, observed)[0], 0)
        return float(common / (own + common)) if common else 0.0

    def _fit_scales(self, dim: int) -> Floats:
        """Each cluster's variance relative to the others, which many dimensions measure well."""
        way, points, totals, observed = self.way, self.way.points, self._totals, self._observed
        leverages = way.per_cluster(way.squared_weights * np.vecdot(points, points))
        expected = self._sizes - 2 * self._mixed(leverages, np.vecdot(totals, totals))
        spread = np.vecdot(points @ self._mixed(*self._parts), points)
        expected += way.per_cluster(way.weights * spread)
        if absorbed := self._plan.absorbed:
            expected -= np.bincount(way.of_rows, self._plan.solver.weights * absorbed.leverages)
        # A cluster that a term fits exactly shows nothing of its variance.
        shown = expected > (0.05 if absorbed else 1e-9) * self._sizes
        relative = np.ones(way.clusters)
        if observed[shown].any():
            relative[shown] = observed[shown] / expected[shown] * expected.sum() / observed.sum()
        return (dim * relative + _PRIOR_DIMENSIONS) / (dim + _PRIOR_DIMENSIONS)
