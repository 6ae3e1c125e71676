"""conText's figures: the squared norm debiased with Stata's factor, and its jackknife.

Deleting a cluster moves every other cluster's residuals, but only through one small matrix. So a
few sums over all clusters, taken once, give each deletion's result exactly.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from alcembed.analysis.statistics.clustered import ClusteredFit
from alcembed.analysis.statistics.least_squares import squares
from alcembed.analysis.statistics.partitions import (
    count,
    crossed,
    firsts,
    lies_within,
    numbered,
    sums,
)
from alcembed.errors import AlcembedError
from alcembed.model.nearest import Floats

_NUMBERS_A_BLOCK = 1 << 20
# About a minute of multiplications, and a gigabyte of sums.
_MOST_WORK = 2e12
_MOST_SUMS = 1.3e8


class LoneCluster(Exception):
    """Without one of the clusters, the coefficient `term` cannot be estimated."""

    def __init__(self, term: int) -> None:
        self.term = term


@dataclass(frozen=True)
class Jackknife:
    """Each has a column for each term, and `deletions` a row for each cluster."""

    debiased: Floats
    deletions: Floats

    @property
    def std_error(self) -> Floats:
        return np.sqrt(len(self.deletions) - 1) * self.deletions.std(axis=0)


def stata_variances(fit: ClusteredFit) -> Floats:
    [way], to_terms = fit.plan.ways, fit.plan.solver.to_terms
    factor = _stata_factor(np.array(len(way.of_rows)), way.clusters, len(to_terms))
    return factor * fit.residuals.sandwich(way, to_terms)


def jackknife(fit: ClusteredFit) -> Jackknife:
    """By the cheaper of two methods: one is slow with many terms, one with many kinds of row."""
    [way], (terms, dim), patterns = fit.plan.ways, fit.coordinates.shape, fit.plan.patterns
    work = 2 * way.clusters * terms**3 * dim if terms**3 * dim <= _MOST_SUMS else np.inf
    deleted = _by_moments(fit)
    if lies_within(way.of_rows, patterns):
        sizes = numbered(way.per_cluster(way.weights))
        kinds = crossed(patterns[firsts(way.of_rows)], sizes)
        if (pairs := way.clusters * count(kinds) * (dim + 3 * terms + 100)) < work:
            work, deleted = pairs, _by_pairs(fit, kinds)
    if work > _MOST_WORK:
        raise AlcembedError(
            f"The jackknife of {way.clusters:,} clusters with {terms} terms would take too long. "
            "Use fewer terms, or the faster correction='design' (--correction design)."
        )
    norms, variances = map(np.concatenate, zip(*deleted, strict=True))
    left = len(way.of_rows) - np.bincount(way.of_rows)[:, None]
    deletions = norms - _stata_factor(left, way.clusters - 1, terms) * variances
    return Jackknife(squares(fit.coefficients) - stata_variances(fit), deletions)


def _by_pairs(fit: ClusteredFit, kinds: np.ndarray) -> Iterator[tuple[Floats, Floats]]:
    """Where a cluster's rows share their covariates, it is one point b with one residual r.

    Without cluster i, cluster j has the residual r + p·m and the loading l + p·a, where p is the
    product of their points, and m and a are i's residual and loading over one less its leverage.
    Clusters of one kind have the same point, so only their sums matter.
    """
    [way], to_terms = fit.plan.ways, fit.plan.solver.to_terms
    roots = np.sqrt(way.per_cluster(way.weights))
    points = way.points[firsts(way.codes)] * roots[:, None]
    residuals = fit.residuals.of(way)
    if len(residuals) > way.clusters or (way.codes != np.arange(way.clusters)).any():
        residuals = sums(way.codes, way.weights / roots[way.codes] ** 2, residuals)
    lengths, of_kinds = squares(residuals) * roots**2, points[firsts(kinds)]
    totals, sizes = sums(kinds, roots, residuals), np.bincount(kinds)
    summed, theirs = np.bincount(kinds, lengths), of_kinds @ to_terms.T
    step = max(_NUMBERS_A_BLOCK // max(len(sizes), residuals.shape[1]), 64)
    for start in range(0, way.clusters, step):
        rows = slice(start, start + step)
        own, gains = points[rows], 1 - squares(points[rows])
        for point in own[gains < 1e-8]:
            _require_estimable(np.outer(point, point)[None], to_terms)
        moved, shifts = lengths[rows] / gains**2, own @ to_terms.T / gains[:, None]
        scales, products = (roots[rows] / gains)[:, None], own @ of_kinds.T
        cross = residuals[rows] @ totals.T * (2 * scales)
        spread = summed + products * (cross + products * np.outer(moved, sizes))
        once = spread * products
        variances = spread @ theirs**2 + 2 * shifts * (once @ theirs)
        variances += shifts**2 * (np.vecdot(once, products) - moved)[:, None]
        along = residuals[rows] @ fit.coefficients.T * roots[rows, None]
        norms = squares(fit.coefficients) - 2 * shifts * along + shifts**2 * lengths[rows, None]
        yield norms, variances


def _by_moments(fit: ClusteredFit) -> Iterator[tuple[Floats, Floats]]:
    """H is a cluster's Gram matrix, and S its scores."""
    (terms, dim), to_terms = fit.coordinates.shape, fit.plan.solver.to_terms
    ss, hh = np.zeros((terms, terms)), np.zeros((terms**2, terms**2))
    hs = np.zeros((terms**2, terms * dim))
    for grams, scores in _blocks(fit):
        ss += np.tensordot(scores, scores, ([0, 2], [0, 2]))
        hh += _flat(grams).T @ _flat(grams)
        hs += _flat(grams).T @ _flat(scores)
    # Arranged so that a flattened Z times each gives the sum of H Z H or of H Z S'.
    hh, hs = (
        total.reshape(terms, terms, terms, -1).transpose(1, 3, 0, 2).reshape(-1, terms**2)
        for total in (hh, hs)
    )
    for grams, scores in _blocks(fit):
        _require_estimable(grams, to_terms)
        bread = np.linalg.inv(np.eye(terms) - grams)
        shift = bread @ scores
        shifts, cross = shift @ shift.mT, _times(shift, hs)
        meat, rows = ss + cross + cross.mT + _times(shifts, hh) - shifts, to_terms @ bread
        yield squares(fit.coefficients - to_terms @ shift), np.vecdot(rows @ meat, rows)


def _blocks(fit: ClusteredFit) -> Iterator[tuple[Floats, Floats]]:
    """H and S for some clusters at a time, which are the first axis."""
    [way], (terms, dim) = fit.plan.ways, fit.coordinates.shape
    step, codes = max(_NUMBERS_A_BLOCK // (terms * max(terms, dim)), 256), way.codes
    order = np.argsort(codes, kind="stable")
    for rows in np.split(order, np.searchsorted(codes[order], range(step, count(codes), step))):
        own, points = codes[rows] - codes[rows[0]], way.points[rows]
        values = np.c_[points, fit.residuals.of(way)[rows]]
        both = np.stack([sums(own, x * way.weights[rows], values) for x in points.T], axis=1)
        yield both[..., :terms], both[..., terms:]


def _stata_factor(rows: np.ndarray, clusters: int, terms: int) -> Floats:
    return clusters / (clusters - 1) * (rows - 1) / (rows - terms)


def _flat(matrices: Floats) -> Floats:
    return matrices.reshape(len(matrices), -1)


def _times(matrices: Floats, totals: Floats) -> Floats:
    return (_flat(matrices) @ totals).reshape(len(matrices), matrices.shape[1], -1)


def _require_estimable(grams: Floats, to_terms: Floats) -> None:
    """A cluster that alone spans a direction of the covariates has a leverage of one there."""
    for gram in grams[np.trace(grams, axis1=1, axis2=2) > 1 - 1e-8]:
        leverages, directions = np.linalg.eigh(gram)
        if leverages[-1] > 1 - 1e-8:
            involved = np.abs(to_terms @ directions[:, -1]) / np.linalg.norm(to_terms, axis=1)
            raise LoneCluster(int(involved.argmax()))
