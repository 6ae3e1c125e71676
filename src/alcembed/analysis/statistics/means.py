"""Cosines of a group's mean embedding, free of the bias that its noise causes."""

import numpy as np
from scipy import special

from alcembed.analysis.statistics.flips import degrees_of_freedom
from alcembed.analysis.statistics.jackknife import ClusterSums
from alcembed.analysis.statistics.least_squares import ClusteredFit
from alcembed.model.nearest import Floats, Indices


class GroupMean:
    """Noise lengthens a mean, which pulls all cosines of a small group towards zero.

    `scores` has a row for each of `clusters`, and flipping their signs is a wild bootstrap.
    `squared_length` is an unbiased estimate, and so can be negative.
    """

    def __init__(self, embeddings: Floats, clusters: Indices) -> None:
        fit = ClusteredFit(np.ones((len(embeddings), 1)), embeddings, clusters)
        squared, variance, factor = ClusterSums(fit).whole()
        self.clusters = np.unique(clusters)
        self.mean = fit.coefficients[0]
        self.scores = fit.sums(fit.loadings[:, 0] * np.sqrt(factor), fit.residuals)
        self.squared_length = float(squared[0] - factor[0] * variance[0])
        self.degrees_of_freedom = degrees_of_freedom(fit, 0)

    def debiased_cosines(self, directions: Floats, noise: Floats | None = None) -> Floats:
        """A cosine for each unit vector, or a row of them for each bootstrap draw of `noise`."""
        if noise is None:
            return self.debiased_cosines(directions, np.zeros((1, len(self.mean))))[0]
        if self.squared_length <= 0:
            return np.full((len(noise), len(directions)), np.nan)
        squared = np.maximum(
            self.squared_length + 2 * noise @ self.mean, 1e-12 * self.squared_length
        )
        return np.clip((self.mean + noise) @ directions.T / np.sqrt(squared)[:, None], -1, 1)


def t_interval(
    estimate: Floats, std_error: Floats, degrees: float | Floats, level: float
) -> tuple[Floats, Floats]:
    margin = special.stdtrit(degrees, (1 + level) / 2) * std_error
    return estimate - margin, estimate + margin
