"""Least squares of many outcomes on few covariates, with what it takes to allow for clusters.

The fit is held in an orthonormal basis of the covariates, which keeps the products below accurate
when a covariate, such as a year, is far from zero. docs/inference.md has the derivations.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from alcembed.model.nearest import Floats, Indices

_NUMBERS_A_BLOCK = 1 << 20
# A cluster's variance leans towards the common one, as if this many more dimensions had shown it.
_PRIOR_DIMENSIONS = 10


def _squares(rows: Floats) -> Floats:
    return np.einsum("ij,ij->i", rows, rows)


@dataclass(frozen=True)
class ClusterBlock:
    """For some clusters: their share of the Gram matrix, their scores, and the scores' covariance
    under the working model. The first axis is the cluster."""

    grams: Floats
    scores: Floats
    covariances: Floats


class ClusteredFit:
    """The working model gives each cluster a variance, and all one correlation within.

    It serves only to remove small-sample bias. Variances come from the clusters' own residuals.
    """

    def __init__(
        self, design: Floats, outcomes: Floats, clusters: Indices, by_cluster: bool = False
    ) -> None:
        """With `by_cluster`, each cluster weighs the same, whatever its size."""
        _, codes, self.sizes = np.unique(clusters, return_inverse=True, return_counts=True)
        order = np.argsort(codes, kind="stable")
        self.bounds = np.r_[0, self.sizes.cumsum()]
        self.weights = 1 / self.sizes if by_cluster else np.ones(len(self.sizes))
        roots = np.repeat(np.sqrt(self.weights), self.sizes)[:, None]
        self.basis, triangle = np.linalg.qr(design[order] * roots)
        self.to_terms = np.linalg.inv(triangle)
        self.residuals = np.multiply(outcomes[order], roots)
        self.coordinates = self.basis.T @ self.residuals
        for start in range(0, len(order), step := _NUMBERS_A_BLOCK // outcomes.shape[1]):
            rows = slice(start, start + step)
            self.residuals[rows] -= self.basis[rows] @ self.coordinates
        self.coefficients = self.to_terms @ self.coordinates
        # A coefficient is its column of loadings times the weighted outcomes.
        self.loadings = self.basis @ self.to_terms.T

    @property
    def clusters(self) -> int:
        return len(self.sizes)

    def sums(self, loading: Floats, values: Floats) -> Floats:
        """For each cluster, the sum of its rows of `values`, each times its loading."""
        rows = len(loading)
        return sparse.csr_array((loading, np.arange(rows), self.bounds)) @ values

    def variances(self, loading: Floats) -> Floats:
        """The working model's variance of each cluster's sum of loadings times errors."""
        alone, together = self._per_cluster(loading**2), self._per_cluster(loading) ** 2
        return self.scales * (alone + self.correlation * (together - alone))

    def _per_cluster(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self.bounds[:-1])

    @cached_property
    def correlation(self) -> float:
        """The correlation within clusters at which two sums of squares meet their expectations."""
        if self.sizes.max() == 1:
            return 0.0
        weights, totals = self.weights, self._per_cluster(self.basis)
        row_weights = np.repeat(weights, self.sizes)
        spread, shared = _squares(totals), 1 / self.sizes
        projected = (totals.T * shared) @ totals
        expected = []
        # Each of the two parts of the errors' covariance: the rows' own, and the clusters'.
        for covariance, gain in (
            ((self.basis.T * row_weights) @ self.basis, weights),
            ((totals.T * weights) @ totals, weights * self.sizes),
        ):
            of_rows = row_weights.sum() - np.trace(covariance)
            of_means = gain.sum() - 2 * (gain * shared) @ spread + np.sum(projected * covariance)
            expected.append((of_rows, of_means))
        means = self.sums(np.repeat(np.sqrt(shared), self.sizes), self.residuals)
        observed = np.vdot(self.residuals, self.residuals), np.vdot(means, means)
        own, common = np.linalg.lstsq(np.transpose(expected), observed)[0].clip(0)
        return float(common / (own + common)) if common else 0.0

    @cached_property
    def scales(self) -> Floats:
        """Each cluster's variance in the weighted rows, which many dimensions measure well."""
        basis, weights, correlation = self.basis, self.weights, self.correlation
        totals = self._per_cluster(basis)
        covariance = (1 - correlation) * (basis.T * np.repeat(weights, self.sizes)) @ basis
        covariance += correlation * (totals.T * weights) @ totals
        leverages = self._per_cluster(_squares(basis))
        absorbed = (1 - correlation) * leverages + correlation * _squares(totals)
        expected = weights * (self.sizes - 2 * absorbed)
        expected += self._per_cluster(np.sum(basis @ covariance * basis, axis=1))
        observed = self._per_cluster(_squares(self.residuals))
        if not observed.any():
            return weights
        relative = observed / observed.sum() * expected.sum() / np.maximum(expected, 1e-12)
        dim = self.residuals.shape[1]
        return weights * (dim * relative + _PRIOR_DIMENSIONS) / (dim + _PRIOR_DIMENSIONS)

    def blocks(self) -> Iterator[ClusterBlock]:
        terms, dim = self.coordinates.shape
        step = max(_NUMBERS_A_BLOCK // (terms * max(terms, dim)), 64)
        for start in range(0, self.clusters, step):
            bounds = self.bounds[start : start + step + 1]
            rows, count = slice(bounds[0], bounds[-1]), len(bounds) - 1
            basis = self.basis[rows]
            # Row (cluster, term) of this matrix sums over a cluster, times that term's basis.
            first = np.repeat(np.arange(count) * terms, np.diff(bounds))
            summing = sparse.csc_array(
                (
                    basis.ravel(),
                    (first[:, None] + np.arange(terms)).ravel(),
                    np.arange(len(basis) + 1) * terms,
                )
            )
            grams = (summing @ basis).reshape(count, terms, terms)
            totals = summing.sum(axis=1).reshape(count, terms, 1)
            covariances = grams + self.correlation * (totals * totals.mT - grams)
            yield ClusterBlock(
                grams,
                (summing @ self.residuals[rows]).reshape(count, terms, dim),
                covariances * self.scales[start : start + step, None, None],
            )
