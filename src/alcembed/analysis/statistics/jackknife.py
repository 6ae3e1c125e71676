"""The debiased squared norm of each coefficient, and its values without each cluster.

Deleting a cluster moves every other cluster's residuals, but only through one small matrix. So a
few sums over all clusters, taken once, give each deletion's result exactly, in linear time.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from alcembed.analysis.statistics.least_squares import ClusterBlock, ClusteredFit
from alcembed.model.nearest import Floats

Correction = Literal["design", "stata"]


class LoneCluster(Exception):
    """Without one of the clusters, the coefficient `term` cannot be estimated."""

    def __init__(self, term: int) -> None:
        self.term = term


@dataclass(frozen=True)
class Norms:
    """Each has a column for each term, and `deletions` a row for each cluster."""

    squared: Floats
    debiased: Floats
    deletions: Floats

    @property
    def std_error(self) -> Floats:
        return np.sqrt(len(self.deletions) - 1) * self.deletions.std(axis=0)


class ClusterSums:
    """Sums over all clusters of products of their Gram matrices H, scores S and covariances K."""

    def __init__(self, fit: ClusteredFit) -> None:
        self.fit = fit
        terms, dim = fit.coordinates.shape
        self.covariance, self._ss = np.zeros((2, terms, terms))
        hh, hk = np.zeros((2, terms**2, terms**2))
        hs = np.zeros((terms**2, terms * dim))
        for block in fit.blocks():
            grams = _flat(block.grams).T
            self.covariance += block.covariances.sum(axis=0)
            self._ss += np.tensordot(block.scores, block.scores, ([0, 2], [0, 2]))
            hh += grams @ grams.T
            hk += grams @ _flat(block.covariances)
            hs += grams @ _flat(block.scores)
        # Arranged so that a flattened Z times each gives the sum of H Z H, H Z K or H Z S'.
        self._hh, self._hk, self._hs = (
            sums.reshape(terms, terms, terms, -1).transpose(1, 3, 0, 2).reshape(-1, terms**2)
            for sums in (hh, hk, hs)
        )

    def whole(self) -> tuple[Floats, Floats, Floats]:
        """What `without` gives when nothing is deleted."""
        terms, dim = self.fit.coordinates.shape
        nothing = np.zeros((1, terms, terms))
        squared, variance, factor = self.without(
            ClusterBlock(nothing, np.zeros((1, terms, dim)), nothing)
        )
        return squared[0], variance[0], factor[0]

    def without(self, block: ClusterBlock) -> tuple[Floats, Floats, Floats]:
        """For each deleted cluster and term: the squared norm, its plain cluster-robust variance
        summed over dimensions, and the factor that makes this unbiased under the working model."""
        fit, gram = self.fit, block.grams
        _require_estimable(gram, fit.to_terms)
        bread = np.linalg.inv(np.eye(gram.shape[1]) - gram)
        shift = bread @ block.scores
        shifts = shift @ shift.mT
        cross = _times(shift, self._hs)
        meat = self._ss + cross + cross.mT + _times(shifts, self._hh) - shifts

        covariance = self.covariance - block.covariances
        spread = bread @ covariance @ bread
        cross = _times(bread, self._hk) - gram @ bread @ block.covariances
        expected = covariance - cross - cross.mT + _times(spread, self._hh) - gram @ spread @ gram

        rows = fit.to_terms @ bread
        variance, wanted, expected = (
            np.sum(rows @ middle * rows, axis=2) for middle in (meat, covariance, expected)
        )
        coefficients = fit.coefficients - fit.to_terms @ shift
        squared = np.einsum("gtd,gtd->gt", coefficients, coefficients)
        return squared, variance, wanted / np.maximum(expected, 1e-12 * wanted)


def debiased_norms(fit: ClusteredFit, correction: Correction) -> Norms:
    sums = ClusterSums(fit)
    squared, variance, factor = sums.whole()
    squares, variances, factors = map(
        np.concatenate, zip(*map(sums.without, fit.blocks()), strict=True)
    )
    if correction == "stata":
        rows, terms = fit.basis.shape
        factor = _stata_factor(np.array(rows), fit.clusters, terms)
        factors = _stata_factor(rows - fit.sizes[:, None], fit.clusters - 1, terms)
    return Norms(squared, squared - factor * variance, squares - factors * variances)


def _stata_factor(rows: np.ndarray, clusters: int, terms: int) -> Floats:
    return clusters / (clusters - 1) * (rows - 1) / (rows - terms)


def _flat(matrices: Floats) -> Floats:
    return matrices.reshape(len(matrices), -1)


def _times(matrices: Floats, sums: Floats) -> Floats:
    return (_flat(matrices) @ sums).reshape(len(matrices), matrices.shape[1], -1)


def _require_estimable(grams: Floats, to_terms: Floats) -> None:
    """A cluster that alone spans a direction of the covariates has a leverage of one there."""
    for gram in grams[np.trace(grams, axis1=1, axis2=2) > 1 - 1e-8]:
        leverages, directions = np.linalg.eigh(gram)
        if leverages[-1] > 1 - 1e-8:
            involved = np.abs(to_terms @ directions[:, -1]) / np.linalg.norm(to_terms, axis=1)
            raise LoneCluster(int(involved.argmax()))
