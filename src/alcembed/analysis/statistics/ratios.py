"""The test of a ratio of two groups' cosines, and the interval of the ratios that it accepts.

Both work on the angle whose tangent is the ratio, which stays bounded near a cosine of zero. It is
counted from the ratio of one.
"""

import numpy as np

from alcembed.analysis.statistics.clustered import Noise
from alcembed.analysis.statistics.flips import TIE, Flips
from alcembed.analysis.statistics.resampling import is_significant
from alcembed.model.nearest import Floats, Indices, unit

_FEW_CLUSTERS = 20


def divide(numerator: Floats, denominator: Floats) -> Floats:
    """The ratio, which has no meaning unless both cosines are positive."""
    return numerator / np.where((numerator > 0) & (denominator > 0), denominator, np.nan)


def _angles(above: Floats, below: Floats) -> Floats:
    return np.arctan2(above - below, np.abs(above + below))


class RatioTest:
    """Pairs of group means as they might be if the groups were alike.

    `noise` and `flips` are of the second term in a fit on an intercept and the numerator's dummy.
    """

    def __init__(self, noise: Noise, flips: Flips) -> None:
        (below, difference), to_terms = noise.fit.coefficients, noise.fit.plan.solver.to_terms
        covariance = to_terms @ noise.model.covariance @ to_terms.T
        # The point between the two means that is uncorrelated with their difference stays put.
        share = -covariance[0, 1] / covariance[1, 1]
        self.centre, self._shares = below + share * difference, flips.shares
        self._observed = unit(np.array([below + difference, below]))
        self._has_few = noise.fit.plan.support[1] < _FEW_CLUSTERS
        differences = flips.given(difference)
        self._means = [
            unit(self.centre + part * differences).astype(np.float32)
            for part in (1 - share, -share)
        ]

    def infer(
        self, directions: Floats, tested: Indices, top: int | None, cosines: Floats, level: float
    ) -> dict[str, Floats]:
        """For the `tested` rows of `directions`, chosen as each group's `top` or else beforehand.

        `cosines` are their debiased ones, with a row for each group. A word gets into a group's top
        partly by luck, which also moves its ratio. So its p-value is judged among those of the
        words that the same choice gives in each draw.

        With few clusters the debiased ratio is noisier than the draws, which are of plain ones. So
        the plain ratio is tested then, less its usual bias, and the interval reaches to both.
        """
        drawn = [means @ directions.T.astype(np.float32) for means in self._means]
        errors, usual = _centred_angles(drawn, tested)
        observed = debiased = _angles(*cosines)
        if self._has_few:
            observed = _angles(*self._observed @ directions[tested].T) - usual
        beyond = np.sum(np.abs(errors) >= np.abs(observed) * (1 - TIE), axis=0)
        draws = len(errors)
        # The p-value that goes with each number of draws at or beyond the observed angle.
        p_values = np.arange(1, draws + 2) / (draws + 1)
        if top is not None and top < len(directions):
            p_values = (1 + _chosen_with_at_most(drawn, top)) / (1 + draws)
        allowed = int(np.sum(is_significant(p_values, level)))
        rest, shares = errors - np.outer(self._shares, observed), self._shares
        ends = [observed - sign * Flips(sign * rest, shares).margins(allowed) for sign in (1, -1)]
        ends = [np.minimum(ends[0], debiased), np.maximum(ends[1], debiased)]
        ratio = divide(*cosines)
        low, high = (np.where(np.isnan(ratio), np.nan, _ratios(end)) for end in ends)
        p = np.where(np.isnan(debiased), np.nan, p_values[beyond])
        return {"ci_low": low, "ci_high": high, "p_value": p}


def _centred_angles(cosines: list[Floats], columns: Indices) -> tuple[Floats, Floats]:
    """And their medians: a small group has lower cosines by chance alone, unless debiased."""
    angles = _angles(*(side[:, columns] for side in cosines))
    return angles - (usual := np.median(angles, axis=0)), usual


def _chosen_with_at_most(cosines: list[Floats], top: int) -> Floats:
    """For each k from 0, in how many draws up to k others reach a chosen word's angle."""
    chosen = np.zeros(cosines[0].shape, bool)
    for side in cosines:
        np.put_along_axis(chosen, np.argpartition(-side, top)[:, :top], True, axis=1)
    draws, weights = len(chosen), 1 / chosen.sum(axis=1)
    words = np.flatnonzero(chosen.any(axis=0))
    distances = np.abs(_centred_angles(cosines, words)[0]).T.copy()
    beyond, counted = [], []
    for row, ordered, picks in zip(distances, np.sort(distances), chosen.T[words], strict=True):
        beyond.append(draws - 1 - np.searchsorted(ordered, row[picks] * (1 - TIE)))
        counted.append(weights[picks])
    return np.bincount(np.concatenate(beyond), np.concatenate(counted), draws + 1).cumsum()


def _ratios(angles: Floats) -> Floats:
    turned = (angles + np.pi / 4).clip(0, np.pi / 2)
    return np.where(turned < np.pi / 2, np.tan(turned), np.inf)
