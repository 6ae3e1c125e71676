"""One test of several coefficients, such as all those of a factor."""

from typing import NamedTuple

import numpy as np

from alcembed.analysis.statistics.clustered import ClusteredFit
from alcembed.analysis.statistics.flips import NullScores, p_value


class JointTest(NamedTuple):
    f_ratio: float
    p_value: float
    r_squared: float


def joint_test(
    fit: ClusteredFit, terms: list[int], draws: int, rng: np.random.Generator
) -> JointTest:
    """The terms are turned into contrasts that the working models expect to be uncorrelated.

    These do not depend on the reference level. Each is flipped on its own, and their squared norms
    are added up in units of their expected variances.
    """
    span = np.linalg.qr(fit.plan.solver.to_terms[terms].T)[0].T
    covariance = np.mean([model.covariance for model in fit.models], axis=0)
    expected, turn = np.linalg.eigh(span @ covariance @ span.T)
    noises = fit.noises(terms, turn.T @ span / np.sqrt(expected)[:, None])
    observed = sum(noise.squared_norm for noise in noises)
    f_ratio = observed / sum(noise.variance for noise in noises)
    r_squared = float(np.clip(sum(noise.explained for noise in noises), 0, 1))
    drawn = np.zeros(draws)
    for noise in noises:
        if (scores := NullScores.of(noise)) is None:
            return JointTest(f_ratio, np.nan, r_squared)
        drawn += scores.squared_norms(draws, rng)
    # All variances come from the same residuals, so their errors do not average out.
    spare = max(min(way.clusters for way in fit.plan.ways) - len(fit.coordinates), 1)
    widening = np.sqrt((spare + len(terms)) / (spare + 1))
    drawn = drawn.mean() + widening * (drawn - drawn.mean())
    return JointTest(f_ratio, p_value(observed, drawn), r_squared)
