"""Resampling by flipping the sign of each cluster's contribution, for tests and for intervals."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from alcembed.analysis.statistics.clustered import FEWEST_CLUSTERS, ClusteredFit, Noise
from alcembed.analysis.statistics.partitions import sums
from alcembed.model.nearest import Floats, Indices

_CLUSTERS_A_BLOCK = 2048
# Beyond this, the smaller clusters are flipped in bundles, which are just as independent.
_MOST_FLIPPED = 4096
# With m signs, p stays above 2 to the power of 1 - m.
_FEWEST_SIGNS = 6
# Flipping all signs or none gives the observed value again, up to the rounding of float32.
TIE = 1e-4


@dataclass(frozen=True, eq=False)
class Flips:
    """Draws of a coefficient's error: if that is e, draw i is `rest[i] + shares[i] * e`.

    Under the null hypothesis e is the coefficient itself. Other values give the intervals.
    """

    rest: Floats
    shares: Floats

    def given(self, error: Floats) -> Floats:
        return self.rest + np.outer(self.shares, error)


def flipped_sums(scores: Floats, draws: int, rng: np.random.Generator) -> Floats:
    """`draws` sums of the rows of `scores`, each row with a random sign."""
    totals = np.zeros((draws, scores.shape[1]), np.float32)
    for start in range(0, len(scores), _CLUSTERS_A_BLOCK):
        block = scores[start : start + _CLUSTERS_A_BLOCK].astype(np.float32)
        octets = rng.integers(256, size=(draws, -(-len(block) // 8)), dtype=np.uint8)
        flipped = np.unpackbits(octets, axis=1, count=len(block)).astype(np.float32)
        totals += block.sum(axis=0) - flipped @ (2 * block)
    return totals


def draw_flips(
    fit: ClusteredFit, noise: Noise, draws: int, rng: np.random.Generator
) -> Flips | None:
    """None if the term rests on too few clusters for a test to hold its level."""
    if fit.support[noise.term] < FEWEST_CLUSTERS or np.isnan(noise.variance):
        return None
    if len(scores := null_scores(noise)) < _FEWEST_SIGNS:
        return None
    drawn = flipped_sums(scores, draws, rng).astype(np.float64)
    rest, shares = drawn[:, :-1], drawn[:, -1]
    if noise.added:
        # The other ways' noise is taken to have the same shape. Another draw is independent.
        scale = np.sqrt(noise.added / max(np.square(scores[:, :-1]).sum(), 1e-300))
        rest = rest + scale * np.roll(rest, 1, axis=0)
    return Flips(rest, shares)


def null_scores(noise: Noise) -> Floats:
    """A row for each cluster: its residuals' score, and in a last column its share of the error.

    With the error put in, the rows sum to it and are uncorrelated. The clusters' residuals under
    the model without the term also sum to it, but they are slightly correlated, and over hundreds
    of dimensions that adds up to far too many rejections. So the other terms are rotated out
    instead, at the price of a row for each (as in Theil's BLUS).
    """
    fit, variances = noise.model.fit, noise.model.variances(noise.loadings)
    bundles = _bundles(variances)
    codes = bundles[noise.model.codes]
    scales = np.sqrt(np.bincount(bundles, variances))
    # The rows that the rotation uses up should be those that matter least.
    order = np.argsort(scales, kind="stable")
    order = order[scales[order] > 1e-9 * scales.max()]
    scales = scales[order, None]
    overlaps = sums(codes, noise.loadings, fit.basis)[order] / scales
    length = np.linalg.norm(fit.to_terms[noise.term])
    direction = fit.to_terms[noise.term] / length
    own = overlaps @ direction
    scores = np.c_[sums(codes, noise.loadings, fit.residuals)[order] / scales, own / length]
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


def _bundles(variances: Floats) -> Indices:
    if len(variances) <= _MOST_FLIPPED:
        return np.arange(len(variances))
    ranks, half = np.argsort(np.argsort(-variances, kind="stable")), _MOST_FLIPPED // 2
    return np.where(ranks < half, ranks, half + ranks % half)


def p_value(observed: float, drawn: Floats, weights: Floats | None = None) -> float:
    """(1 + k) / (1 + draws). Where a draw gives several values, their weights sum to one."""
    weights = np.ones(len(drawn)) if weights is None else weights
    at_least = drawn >= observed - TIE * abs(observed)
    return float((1 + weights[at_least].sum()) / (1 + weights.sum()))
