"""How much each word counts in the fit of A, and whether there are enough that do."""

import numpy as np
from numpy.typing import NDArray

from alcembed.errors import AlcembedError
from alcembed.settings import Weighting


def word_weights(counts: NDArray[np.integer], weighting: Weighting) -> NDArray[np.float64]:
    if weighting == "log":
        return np.log(np.maximum(counts, 1))
    return (counts >= weighting).astype(np.float64)


def require_enough_words(weights: NDArray[np.float64], dim: int, weighting: Weighting) -> None:
    """Each row of A has `dim` unknowns, and each word with a weight gives it one equation."""
    usable = np.count_nonzero(weights)
    if usable <= dim:
        threshold = "min_count" if weighting == "log" else "min_count or alc.weighting"
        raise AlcembedError(
            f"The corpus is too small to determine A: {dim} dimensions need more than {dim} "
            f"usable words, and it has {usable:,}. Add text, or lower dim or {threshold}."
        )
