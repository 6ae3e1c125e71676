"""The interval and the test of a ratio of two groups' cosines.

Both work on the angle whose tangent is the ratio, which stays bounded near a cosine of zero.
"""

import numpy as np

from alcembed.analysis.statistics.flips import flipped_sums, null_scores, p_value
from alcembed.analysis.statistics.jackknife import ClusterSums
from alcembed.analysis.statistics.least_squares import ClusteredFit
from alcembed.analysis.statistics.means import GroupMean, t_interval
from alcembed.model.nearest import Floats, Indices, unit


def divide(numerator: Floats, denominator: Floats) -> Floats:
    """The ratio, which has no meaning unless both cosines are positive."""
    return numerator / np.where((numerator > 0) & (denominator > 0), denominator, np.nan)


def ratio_intervals(
    means: list[GroupMean], directions: Floats, draws: int, level: float, rng: np.random.Generator
) -> dict[str, Floats]:
    # A cluster that is in both groups gets one sign for both.
    clusters = np.union1d(*(mean.clusters for mean in means))
    scores = np.zeros((len(clusters), 2, directions.shape[1]), np.float32)
    for side, mean in enumerate(means):
        scores[np.searchsorted(clusters, mean.clusters), side] = mean.scores
    noises = np.hsplit(flipped_sums(scores.reshape(len(clusters), -1), draws, rng), 2)
    above, below = (mean.debiased_cosines(directions) for mean in means)
    drawn = [mean.debiased_cosines(directions, n) for mean, n in zip(means, noises, strict=True)]
    variances = np.var(drawn, axis=1).mean(axis=1) + 1e-30
    # Welch's degrees of freedom.
    degrees = variances.sum() ** 2 / np.sum(variances**2 / [m.degrees_of_freedom for m in means])
    angles = t_interval(np.arctan2(above, below), np.arctan2(*drawn).std(axis=0), degrees, level)
    ratio = divide(above, below)
    low, high = (
        np.where(np.isnan(ratio), np.nan, np.where(end < np.pi / 2, np.tan(end.clip(0)), np.inf))
        for end in angles
    )
    return {"ratio_debiased": ratio, "ci_low": low, "ci_high": high}


class RatioTest:
    """Pairs of group means as observed (row 0) and as they might be if the groups were alike."""

    def __init__(
        self,
        embeddings: Floats,
        in_numerator: np.ndarray,
        clusters: Indices,
        draws: int,
        rng: np.random.Generator,
    ) -> None:
        fit = ClusteredFit(np.c_[np.ones(len(clusters)), in_numerator], embeddings, clusters)
        below, difference = fit.coefficients
        covariance = fit.to_terms @ ClusterSums(fit).covariance @ fit.to_terms.T
        # The point between the two means that is uncorrelated with their difference stays put.
        share = -covariance[0, 1] / covariance[1, 1]
        self.centre = below + share * difference
        self.scores = null_scores(fit, 1)
        differences = np.vstack([difference, flipped_sums(self.scores, draws, rng)])
        self._means = [
            unit(self.centre + part * differences).astype(np.float32)
            for part in (1 - share, -share)
        ]

    def p_values(self, directions: Floats, tested: Indices, top: int | None) -> Floats:
        """For the `tested` rows of `directions`, chosen as each group's `top` or else beforehand.

        A word gets into a group's top partly by luck, which also moves its ratio. So a chosen word
        is compared with the words that the same choice gives in each draw.
        """
        cosines = [means @ directions.T.astype(np.float32) for means in self._means]
        angles = np.arctan2(*cosines)
        # A small group has lower cosines by chance alone, so the ratio need not centre on 1.
        distances = np.abs(angles - np.median(angles, axis=0))
        distances /= np.maximum(distances.mean(axis=0), 1e-12)
        if top is None or top >= len(directions):
            return np.array([p_value(distances[0, i], distances[1:, i]) for i in tested])
        chosen = np.zeros(distances.shape, bool)
        for side in cosines:
            np.put_along_axis(chosen, np.argpartition(-side, top)[:, :top], True, axis=1)
        rivals = distances[1:][chosen[1:]]
        sizes = chosen[1:].sum(axis=1)
        weights = np.repeat(1 / sizes, sizes)
        return np.array([p_value(distances[0, i], rivals, weights) for i in tested])
