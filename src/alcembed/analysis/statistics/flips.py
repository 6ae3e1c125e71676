"""Resampling by flipping the sign of each cluster's contribution, for tests and for intervals."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import lapack

from alcembed.analysis.statistics.clustered import Noise
from alcembed.analysis.statistics.least_squares import squares
from alcembed.analysis.statistics.partitions import sums
from alcembed.model.nearest import Floats, Indices

# A group of four clusters against many has just over 4. With fewer, placebos reject too often.
_FEWEST_CLUSTERS = 4.5
_SIGNS_A_BLOCK = 1 << 25
# Beyond this, the smaller clusters are flipped in bundles, which are just as independent.
_MOST_FLIPPED = 512
# With m signs, p stays above 2 to the power of 1 - m.
_FEWEST_SIGNS = 6
# Up to here, the scores' products with each other take less time than the draws themselves.
_MOST_IN_A_GRAM = 200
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

    def margins(self, allowed: int) -> Floats:
        """For each column, the error x that fewer than `allowed` draws still reach."""
        if not allowed:
            return np.full(self.rest.shape[1], np.inf)
        shares = self.shares[:, None]
        with np.errstate(divide="ignore", invalid="ignore"):
            reach = np.maximum(self.rest / (1 - shares), -self.rest / (1 + shares))
        reach = np.where(np.abs(shares) < 1 - TIE, reach, np.inf)
        return np.partition(reach, -allowed, axis=0)[-allowed]


def _signs(draws: int, count: int, rng: np.random.Generator) -> Floats:
    octets = rng.integers(256, size=(draws, -(-count // 8)), dtype=np.uint8)
    bits = np.unpackbits(octets, axis=1, count=count).view(np.int8)
    return (1 - 2 * bits).astype(np.float32)


def flipped_sums(scores: Floats, draws: int, rng: np.random.Generator) -> Floats:
    """`draws` sums of the rows of `scores`, each row with a random sign."""
    totals = np.zeros((draws, scores.shape[1]), np.float32)
    step = min(_SIGNS_A_BLOCK // draws, 2048)
    for start in range(0, len(scores), step):
        block = scores[start : start + step].astype(np.float32, copy=False)
        totals += _signs(draws, len(block), rng) @ block
    return totals


@dataclass(frozen=True, eq=False)
class NullScores:
    """A row for each cluster: its residuals' score, and in a last column its share of the error.

    With the error put in, the rows sum to it and are uncorrelated. The other ways' noise is taken
    to have the same shape, so each draw gets an `echo` of the one before, which is independent.
    """

    rows: Floats
    coefficient: Floats
    echo: float

    @classmethod
    def of(cls, noise: Noise) -> Self | None:
        """None if the term rests on too few clusters for a test to hold its level."""
        if noise.fit.plan.support[noise.terms].min() < _FEWEST_CLUSTERS or np.isnan(noise.variance):
            return None
        if len(rows := _rotated_scores(noise)) < _FEWEST_SIGNS:
            return None
        spread = max(squares(rows[:, :-1]).sum(), 1e-300) if noise.added else 1
        return cls(rows, noise.coefficient, float(np.sqrt(noise.added / spread)))

    def flips(self, draws: int, rng: np.random.Generator) -> Flips:
        drawn = flipped_sums(self.rows, draws, rng)
        return Flips(self._echoed(drawn[:, :-1]), drawn[:, -1].astype(np.float64))

    def squared_norms(self, draws: int, rng: np.random.Generator) -> Floats:
        """Those of the same draws as `flips` makes, under the null hypothesis."""
        rest, error = self.rows[:, :-1].astype(np.float32), self.coefficient.astype(np.float32)
        if len(rest) > _MOST_IN_A_GRAM:
            flips = self.flips(draws, rng)
            shares, own, cross = flips.shares, squares(flips.rest), flips.rest @ error
        else:
            signs = _signs(draws, len(rest), rng)
            shares, mixed = signs @ self.rows[:, -1].astype(np.float32), self._echoed(signs)
            own, cross = np.vecdot(mixed @ (rest @ rest.T), mixed), mixed @ (rest @ error)
        return own + shares * (2 * cross + shares * (error @ error))

    def bundled(self, most: int) -> Self:
        """With at most so many rows, in as few dimensions, for millions of draws."""
        ranks = np.argsort(np.argsort(-np.abs(self.rows[:, -1]), kind="stable"))
        # To and fro, so that the bundles come out alike.
        bundles = np.minimum(turn := ranks % (2 * most), 2 * most - 1 - turn)
        rows = sums(bundles, np.ones(len(bundles)), self.rows)
        turned = np.transpose(np.linalg.qr(np.vstack([rows[:, :-1], self.coefficient]).T, mode="r"))
        rows = np.column_stack([turned[:-1], rows[:, -1]]).astype(np.float32)
        return type(self)(rows, turned[-1], self.echo)

    def _echoed(self, draws: Floats) -> Floats:
        return draws + self.echo * np.roll(draws, 1, axis=0) if self.echo else draws


def draw_flips(noise: Noise, draws: int, rng: np.random.Generator) -> Flips | None:
    scores = NullScores.of(noise)
    return scores.flips(draws, rng) if scores else None


def _rotated_scores(noise: Noise) -> Floats:
    """The clusters' residuals under the model without the term sum to the error.

    But they are slightly correlated, and over hundreds of dimensions that adds up to far too many
    rejections. So the other terms are rotated out, at the price of a row for each (Theil's BLUS).
    """
    way, variances = noise.model.way, noise.model.variances(noise.contrast)
    bundles = _bundles(variances)
    scales = np.sqrt(np.bincount(bundles, variances))
    # The rows that the rotation uses up should be those that matter least.
    order = np.argsort(scales, kind="stable")
    order = order[scales[order] > 1e-7 * scales.max()]
    places, factors = np.zeros(len(scales), int), np.zeros(len(scales))
    places[order], factors[order] = np.arange(len(order)), 1 / scales[order]
    codes, loadings = places[bundles][way.codes], noise.loadings * factors[bundles][way.codes]
    overlaps = sums(codes, loadings, way.points)
    length = np.sqrt(noise.contrast @ noise.contrast)
    own = overlaps @ (direction := noise.contrast / length)
    scores = np.empty((len(order), noise.residuals.shape[1] + 1))
    scores[:, :-1] = sums(codes, loadings / np.sqrt(noise.kept), noise.residuals)
    scores[:, -1], scales = own / length, scales[order, None]
    others, sizes, _ = np.linalg.svd(overlaps - own[:, None] * direction, full_matrices=False)
    others = others[:, sizes > 1e-9 * np.sqrt(own @ own)]
    if not others.size:
        return scores * scales
    reflectors, turns, *_ = lapack.dgeqrf(others)

    def rotated(columns: Floats) -> Floats:
        # Multiplying the transpose from the right spares LAPACK a copy in Fortran's order.
        turned = lapack.dormqr("R", "N", reflectors, turns, columns.T, 64 * columns.shape[1], True)
        return turned[0].T[others.shape[1] :]

    return rotated(scores) * rotated(scales)


def _bundles(variances: Floats) -> Indices:
    if len(variances) <= _MOST_FLIPPED:
        return np.arange(len(variances))
    ranks, half = np.empty(len(variances), int), _MOST_FLIPPED // 2
    ranks[np.argsort(-variances, kind="stable")] = np.arange(len(ranks))
    return np.where(ranks < half, ranks, half + ranks % half)


def reaching(observed: float, drawn: Floats) -> int:
    return int(np.count_nonzero(drawn >= observed - TIE * abs(observed)))


def p_value(observed: float, drawn: Floats) -> float:
    return (1 + reaching(observed, drawn)) / (1 + len(drawn))
