"""False-discovery control over many sign-flip tests."""

import numpy as np

from alcembed.analysis.statistics.flips import NullScores, reaching
from alcembed.model.nearest import Floats

# The signs of a test that is drawn further. They can tell p-values apart down to about 1e-14.
FEW_SIGNS = 48
_DRAWS_A_BLOCK = 16_384


def q_values(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's, among the tests that have a p-value."""
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    ratios = p_values[order] * len(order) / np.arange(1, len(order) + 1)
    q = np.full(len(p_values), np.nan)
    q[order] = np.minimum.accumulate(ratios[::-1])[::-1]
    return q


def drawn_further(
    p_values: Floats, unreached: dict[int, NullScores], draws: int, rng: np.random.Generator
) -> Floats:
    """The p-values, with finer ones for the tests that none of their `draws` has reached.

    If k of m tests share the least p-value, their q-value is m / k times that. So they get m / k
    times the draws, which costs no more than the first round. A test stops once it is reached.
    """
    p_values, tests = p_values.copy(), int(np.isfinite(p_values).sum())
    made = dict.fromkeys(unreached, 0)
    while made and 2 * min(made.values()) < (wanted := (draws + 1) * tests // len(made)):
        for place, done in list(made.items()):
            scores, reached = unreached[place], 0
            while done < wanted and not reached:
                more = min(max(done, 4 * draws), _DRAWS_A_BLOCK, max(wanted - done, draws))
                observed = float(scores.coefficient @ scores.coefficient)
                reached, done = reaching(observed, scores.squared_norms(more, rng)), done + more
            p_values[place], made[place] = min((1 + reached) / (1 + done), 1 / (1 + draws)), done
            if reached:
                del made[place]
    return p_values
