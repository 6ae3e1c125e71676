"""The test of a coefficient's squared norm, and the interval of the values that it accepts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from alcembed.analysis.statistics.clustered import Noise
from alcembed.analysis.statistics.flips import Flips, p_value
from alcembed.analysis.statistics.least_squares import squares
from alcembed.analysis.statistics.resampling import is_significant
from alcembed.model.nearest import Floats, unit

_HALVINGS = 20
# Where one cluster dominates, the working model still tells its variance from the other dimensions.
_FEWEST_DEGREES = 4


class Inference(NamedTuple):
    std_error: float = np.nan
    ci_low: float = np.nan
    ci_high: float = np.nan
    p_value: float = np.nan


def infer_norm(noise: Noise, flips: Flips, level: float) -> Inference:
    """With a true squared norm t and an error e, the plain one is t + 2·√t·(e along it) + |e|².

    Only a large norm speaks against t = 0, so there all of the test's level is in the upper tail.
    It moves to equal tails as t grows (after Feldman and Cousins), and the interval therefore
    leaves out zero exactly when the p-value says so.
    """
    coefficient, estimate, tail = noise.coefficient, noise.debiased, 1 - level
    squared, draws = float(coefficient @ coefficient), len(flips.shares)
    projected = noise.residuals @ unit(coefficient).astype(noise.residuals.dtype)
    spread = float(np.linalg.norm(noise.scores(projected)))
    # The flips come in random order, so sorted quantiles are independent of them.
    degrees = max(noise.degrees_of_freedom, _FEWEST_DEGREES)
    along = special.stdtrit(degrees, (np.arange(draws) + 0.5) / draws)
    rest, cross = squares(flips.rest), 2 * flips.shares * (flips.rest @ coefficient)

    # The spread along a typical error. Adjacent draws may share the noise of a second way.
    products = np.vecdot(flips.rest, np.roll(flips.rest, 2, axis=0))
    of_errors = max(np.sqrt(np.mean(products**2) / max(rest.mean(), 1e-300)), spread)

    def errors(truth: float) -> Floats:
        share = min(max(squared - truth, noise.variance) / max(squared, 1e-300), 1)
        return rest + np.sqrt(share) * cross + share * squared * flips.shares**2

    def drawn(truth: float) -> Floats:
        # What the estimate does not show was hidden by the error, and so lies along it.
        shown = min(truth, max(estimate, 0))
        linear = np.sqrt(shown * spread**2 + (truth - shown) * of_errors**2)
        return truth + 2 * linear * along + errors(truth)

    critical = float(np.quantile(null := errors(0), level))
    width = max(critical - null.mean(), 1e-6 * squared, 1e-300)

    def lower_tail(truth: float) -> float:
        return tail / 2 * min(truth / (2 * width), 1)

    def is_too_small(truth: float) -> bool:
        return p_value(squared, drawn(truth)) <= tail - lower_tail(truth)

    def is_possible(truth: float) -> bool:
        return bool(np.mean(drawn(truth) <= squared) >= lower_tail(truth))

    p = p_value(squared, null)
    if is_significant(p, level) and estimate > 0:
        low = _last(is_too_small, 0, estimate)
    else:
        low = min(squared - critical, estimate, 0)
    beyond = max(estimate, 0) + 2 * width
    while is_possible(beyond) and beyond < 1e6 * squared:
        beyond *= 2
    high = _last(is_possible, max(estimate, 0), beyond)
    variance = errors(max(estimate, 0)).var() + 4 * max(estimate, 0) * spread**2
    return Inference(float(np.sqrt(variance)), low, high, p)


def _last(holds: Callable[[float], bool], low: float, high: float) -> float:
    """Where a condition that holds at `low` stops holding."""
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return (low + high) / 2
