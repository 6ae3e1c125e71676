"""The test of a coefficient that is one number, and the interval of the values that it accepts."""

import numpy as np

from alcembed.analysis.statistics.clustered import Noise
from alcembed.analysis.statistics.flips import Flips, p_value
from alcembed.analysis.statistics.norms import Inference
from alcembed.analysis.statistics.resampling import is_significant


def infer_signed(noise: Noise, flips: Flips, level: float) -> Inference:
    [estimate], draws = noise.coefficient, len(flips.shares)
    allowed = int(np.sum(is_significant(np.arange(1, draws + 2) / (draws + 1), level)))
    [below], [above] = (Flips(sign * flips.rest, flips.shares).margins(allowed) for sign in (1, -1))
    p = p_value(estimate**2, np.square(flips.given(noise.coefficient)[:, 0]))
    return Inference(np.sqrt(noise.variance), estimate - below, estimate + above, p)
