"""Cosines of a group's mean embedding, free of the bias that its noise causes."""

import numpy as np
from scipy import special

from alcembed.analysis.statistics.clustered import ClusteredFit
from alcembed.analysis.statistics.plan import Clusters, FitPlan
from alcembed.model.nearest import Floats


class GroupMean:
    """Noise lengthens a mean, which pulls all cosines of a small group towards zero.

    `squared_length` is an unbiased estimate, and so can be negative. One cluster gives none.
    """

    def __init__(self, embeddings: Floats, clusters: Clusters) -> None:
        """The `embeddings` are overwritten."""
        fit = ClusteredFit(FitPlan(np.ones((len(embeddings), 1)), clusters), embeddings)
        self.mean, [self.noise] = fit.coefficients[0], fit.noises([0])
        self.squared_length = self.noise.debiased

    def debiased_cosines(self, directions: Floats, noise: Floats | None = None) -> Floats:
        """A cosine for each unit vector, or a row of them for each bootstrap draw of `noise`."""
        if noise is None:
            return self.debiased_cosines(directions, np.zeros((1, len(self.mean))))[0]
        if not self.squared_length > 0:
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
