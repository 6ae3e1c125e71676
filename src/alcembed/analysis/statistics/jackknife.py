"""conText's figures: the squared norm debiased with Stata's factor, and its jackknife.

Deleting a cluster moves every other cluster's residuals, but only through one small matrix. So a
few sums over all clusters, taken once, give each deletion's result exactly, in linear time.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from alcembed.analysis.statistics.least_squares import LeastSquares
from alcembed.analysis.statistics.partitions import count, sums
from alcembed.model.nearest import Floats, Indices

_NUMBERS_A_BLOCK = 1 << 20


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


def jackknife(fit: LeastSquares, codes: Indices) -> Jackknife:
    """H is a cluster's Gram matrix, and S its scores."""
    (terms, dim), sizes = fit.coordinates.shape, np.bincount(codes)
    ss, hh = np.zeros((terms, terms)), np.zeros((terms**2, terms**2))
    hs = np.zeros((terms**2, terms * dim))
    for grams, scores in _blocks(fit, codes):
        ss += np.tensordot(scores, scores, ([0, 2], [0, 2]))
        hh += _flat(grams).T @ _flat(grams)
        hs += _flat(grams).T @ _flat(scores)
    # Arranged so that a flattened Z times each gives the sum of H Z H or of H Z S'.
    hh, hs = (
        total.reshape(terms, terms, terms, -1).transpose(1, 3, 0, 2).reshape(-1, terms**2)
        for total in (hh, hs)
    )
    squares, variances = [], []
    for grams, scores in _blocks(fit, codes):
        _require_estimable(grams, fit.to_terms)
        bread = np.linalg.inv(np.eye(terms) - grams)
        shift = bread @ scores
        shifts, cross = shift @ shift.mT, _times(shift, hs)
        meat, rows = ss + cross + cross.mT + _times(shifts, hh) - shifts, fit.to_terms @ bread
        variances.append(np.sum(rows @ meat * rows, axis=2))
        squares.append(np.square(fit.coefficients - fit.to_terms @ shift).sum(axis=2))
    variance = np.sum(fit.to_terms @ ss * fit.to_terms, axis=1)
    factor = _stata_factor(np.array(len(codes)), len(sizes), terms)
    factors = _stata_factor(len(codes) - sizes[:, None], len(sizes) - 1, terms)
    return Jackknife(
        np.square(fit.coefficients).sum(axis=1) - factor * variance,
        np.concatenate(squares) - factors * np.concatenate(variances),
    )


def _blocks(fit: LeastSquares, codes: Indices) -> Iterator[tuple[Floats, Floats]]:
    """H and S for some clusters at a time, which are the first axis."""
    terms, dim = fit.coordinates.shape
    step = max(_NUMBERS_A_BLOCK // (terms * max(terms, dim)), 64)
    order = np.argsort(codes, kind="stable")
    for rows in np.split(order, np.searchsorted(codes[order], range(step, count(codes), step))):
        own, basis = codes[rows] - codes[rows[0]], fit.basis[rows]
        values = np.c_[basis, fit.residuals[rows]]
        both = np.stack([sums(own, column, values) for column in basis.T], axis=1)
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
