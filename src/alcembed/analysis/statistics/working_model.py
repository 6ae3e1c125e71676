"""A model of the errors under one way of clustering, and the small-sample corrections it gives.

Each cluster has a variance, and all have one correlation within. The model serves only to remove
bias: variances come from the clusters' own residuals. docs/inference.md has the reasoning.
"""

import numpy as np

from alcembed.analysis.statistics.least_squares import LeastSquares, squares
from alcembed.analysis.statistics.partitions import count, squared_sums, sums
from alcembed.model.nearest import Floats, Indices

# A cluster's variance leans towards the common one, as if this many more dimensions had shown it.
_PRIOR_DIMENSIONS = 10


class WorkingModel:
    def __init__(self, fit: LeastSquares, codes: Indices) -> None:
        self.fit, self.codes, self.clusters = fit, codes, count(codes)
        self._sizes = self._per_cluster(fit.weights)
        self._totals = sums(codes, fit.roots, fit.basis)
        self._leverages = self._per_cluster(fit.weights * squares(fit.basis))
        self.correlation = self._fit_correlation()
        self.scales = self._fit_scales()
        # Of the fit's coordinates.
        self.covariance = self._covariance(self.correlation, self.scales)

    def variances(self, loadings: Floats) -> Floats:
        """The variance of each cluster's sum of loadings times errors."""
        scaled = loadings * self.fit.roots
        alone, together = self._per_cluster(scaled**2), self._per_cluster(scaled) ** 2
        return self.scales * (alone + self.correlation * (together - alone))

    def shrinkage(self, loadings: Floats) -> float:
        """The share of the true variance that a sandwich of residuals is expected to show."""
        fit, codes, correlation = self.fit, self.codes, self.correlation
        overlaps = sums(codes, loadings, fit.basis)
        shared = (1 - correlation) * sums(codes, loadings * fit.weights, fit.basis)
        shared += correlation * self._per_cluster(loadings * fit.roots)[:, None] * self._totals
        lost = np.vdot(overlaps, 2 * self.scales[:, None] * shared - overlaps @ self.covariance)
        return max(float(1 - lost / self.variances(loadings).sum()), 1e-12)

    def _per_cluster(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.codes, values, self.clusters), float)

    def _covariance(self, correlation: float, scales: Floats) -> Floats:
        basis, totals = self.fit.basis, self._totals
        own = (basis.T * (self.fit.weights * scales[self.codes])) @ basis
        return (1 - correlation) * own + correlation * (totals.T * scales) @ totals

    def _fit_correlation(self) -> float:
        """The correlation within clusters at which two sums of squares meet their expectations."""
        fit, sizes, totals = self.fit, self._sizes, self._totals
        if self.clusters == len(self.codes):
            return 0.0
        projected = (totals.T / sizes) @ totals
        expected = []
        # Each of the two parts of the errors' covariance: the rows' own, and the clusters'.
        for correlation, gain, overlap in (
            (0, self._per_cluster(fit.weights**2), sums(self.codes, fit.roots**3, fit.basis)),
            (1, sizes**2, totals * sizes[:, None]),
        ):
            covariance = self._covariance(correlation, np.ones(self.clusters))
            of_means = np.sum((gain - 2 * np.sum(totals * overlap, axis=1)) / sizes)
            of_means += np.sum(projected * covariance)
            expected.append((sizes.sum() - np.trace(covariance), of_means))
        of_means = squared_sums(self.codes, fit.roots / np.sqrt(sizes)[self.codes], fit.residuals)
        observed = fit.residual_squares.sum(), of_means
        own, common = np.linalg.lstsq(np.transpose(expected), observed)[0].clip(0)
        return float(common / (own + common)) if common else 0.0

    def _fit_scales(self) -> Floats:
        """Each cluster's variance relative to the others, which many dimensions measure well."""
        basis, correlation = self.fit.basis, self.correlation
        covariance = self._covariance(correlation, np.ones(self.clusters))
        absorbed = (1 - correlation) * self._leverages + correlation * squares(self._totals)
        expected = self._sizes - 2 * absorbed
        expected += self._per_cluster(np.sum(basis @ covariance * basis, axis=1))
        observed = self._per_cluster(self.fit.residual_squares)
        # A cluster that a term fits exactly shows nothing of its variance.
        shown = expected > 1e-9 * self._sizes
        relative = np.ones(self.clusters)
        if observed[shown].any():
            relative[shown] = observed[shown] / expected[shown] * expected.sum() / observed.sum()
        dim = self.fit.residuals.shape[1]
        return (dim * relative + _PRIOR_DIMENSIONS) / (dim + _PRIOR_DIMENSIONS)
