"""Resampling by flipping the sign of each cluster's contribution, for tests and for intervals."""

import numpy as np
from scipy import linalg

from alcembed.analysis.statistics.least_squares import ClusteredFit
from alcembed.model.nearest import Floats

_CLUSTERS_A_BLOCK = 2048
# Flipping all signs or none gives the observed value again, up to the rounding of float32.
_TIE = 1e-4


def flipped_sums(scores: Floats, draws: int, rng: np.random.Generator) -> Floats:
    """`draws` sums of the rows of `scores`, each row with a random sign."""
    sums = np.zeros((draws, scores.shape[1]), np.float32)
    for start in range(0, len(scores), _CLUSTERS_A_BLOCK):
        block = scores[start : start + _CLUSTERS_A_BLOCK].astype(np.float32)
        octets = rng.integers(256, size=(draws, -(-len(block) // 8)), dtype=np.uint8)
        flipped = np.unpackbits(octets, axis=1, count=len(block)).astype(np.float32)
        sums += block.sum(axis=0) - flipped @ (2 * block)
    return sums


def null_scores(fit: ClusteredFit, term: int) -> Floats:
    """Rows that sum to the term's coefficient and, if it is truly zero, are uncorrelated.

    The clusters' residuals under the model without the term also sum to it, but they are slightly
    correlated, and over hundreds of dimensions that adds up to far too many rejections. So the
    other terms are rotated out instead, at the price of a row for each (as in Theil's BLUS).
    """
    loading = fit.loadings[:, term]
    scales = np.sqrt(fit.variances(loading))
    # The rows that the rotation uses up should be those that matter least.
    order = np.argsort(scales, kind="stable")
    order = order[scales[order] > 1e-9 * scales.max()]
    scales = scales[order, None]
    overlaps = fit.sums(loading, fit.basis)[order] / scales
    direction = fit.to_terms[term] / np.linalg.norm(fit.to_terms[term])
    own = overlaps @ direction
    # Residuals of the model without the term, summed by cluster and brought to one variance.
    scores = fit.sums(loading, fit.residuals)[order] / scales
    scores += np.outer(own, direction @ fit.coordinates)
    others, sizes, _ = np.linalg.svd(overlaps - np.outer(own, direction), full_matrices=False)
    others = others[:, sizes > 1e-9 * np.linalg.norm(own)]
    if not others.size:
        return scores * scales
    (reflectors, factors), _ = linalg.qr(others, mode="raw")

    def rotated(columns: Floats) -> Floats:
        # Multiplying the transpose from the right spares LAPACK a copy in Fortran's order.
        work = 64 * columns.shape[1]
        turned = linalg.lapack.dormqr("R", "N", reflectors, factors, columns.T, work, True)[0]
        return turned.T[others.shape[1] :]

    return rotated(scores) * rotated(scales)


def p_value(observed: float, drawn: Floats, weights: Floats | None = None) -> float:
    """(1 + k) / (1 + draws). Where a draw gives several values, their weights sum to one."""
    weights = np.ones(len(drawn)) if weights is None else weights
    return float((1 + weights[drawn >= observed * (1 - _TIE)].sum()) / (1 + weights.sum()))


def smallest_p(scores: Floats) -> float:
    """The p-value that no number of draws gets below: that of all signs alike."""
    return 0.5 ** (len(scores) - 1)


def degrees_of_freedom(fit: ClusteredFit, term: int) -> float:
    """The clusters less one, and fewer if some of them dominate the estimate (Satterthwaite)."""
    variances = fit.variances(fit.loadings[:, term])
    effective = variances.sum() ** 2 / np.sum(variances**2)
    return float(max(effective * (1 - 1 / fit.clusters), 1))
