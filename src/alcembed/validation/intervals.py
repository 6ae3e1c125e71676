"""95% confidence intervals."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, stdtrit

UPPER = 0.975

Interval = tuple[float, float]


def student_interval(estimate: float, std_error: float, freedom: int) -> Interval:
    reach = float(stdtrit(freedom, UPPER)) * std_error
    return estimate - reach, estimate + reach


def mean_interval(values: NDArray[np.floating]) -> Interval:
    std_error = float(values.std(ddof=1)) / len(values) ** 0.5
    return student_interval(float(values.mean()), std_error, len(values) - 1)


def share_interval(hits: float, trials: float) -> Interval:
    """Clopper and Pearson's, which keeps its width at shares of zero and one."""
    misses = trials - hits
    low = betaincinv(hits, misses + 1, 1 - UPPER) if hits > 0 else 0
    high = betaincinv(hits + 1, misses, UPPER) if misses > 0 else 1
    return float(low), float(high)
