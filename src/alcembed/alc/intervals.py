"""95% confidence intervals."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, stdtrit

UPPER = 0.975

Interval = tuple[float, float]


def mean_interval(values: NDArray[np.floating]) -> Interval:
    """Student's."""
    reach = stdtrit(len(values) - 1, UPPER) * values.std(ddof=1) / len(values) ** 0.5
    return float(values.mean() - reach), float(values.mean() + reach)


def share_interval(hits: float, trials: float) -> Interval:
    """Clopper and Pearson's, which keeps its width at shares of zero and one."""
    misses = trials - hits
    low = betaincinv(hits, misses + 1, 1 - UPPER) if hits > 0 else 0
    high = betaincinv(hits + 1, misses, UPPER) if misses > 0 else 1
    return float(low), float(high)


def clustered_share_interval(hits: NDArray[np.integer], trials: NDArray[np.integer]) -> Interval:
    """For the hits and trials of each cluster, such as a rater, whose trials may go together.

    As Korn and Graubard do, this counts the trials as the number of independent ones that would
    be as precise. That is no more than all of them, and no fewer than one a cluster.
    """
    clusters, total = len(hits), int(trials.sum())
    share, effective = float(hits.sum()) / total, float(clusters)
    spread = float(np.sum((hits - share * trials) ** 2))
    if clusters > 1 and 0 < share < 1:
        variance = max(spread * clusters / (clusters - 1) / total**2, share * (1 - share) / total)
        few_clusters = (stdtrit(total - 1, UPPER) / stdtrit(clusters - 1, UPPER)) ** 2
        effective = max(share * (1 - share) / variance * few_clusters, clusters)
    return share_interval(share * effective, effective)
