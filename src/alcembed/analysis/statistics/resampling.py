"""The settings that all intervals and tests share."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from alcembed.errors import AlcembedError, require_at_least

MAX_DRAWS = 100_000


def is_significant(p: Any, level: float) -> Any:
    """In floating point, 1 - 0.9 is below 0.1."""
    return p <= 1 - level + 1e-12


@dataclass(frozen=True)
class Resampling:
    bootstraps: int
    permutations: int
    level: float
    seed: int

    def __post_init__(self) -> None:
        require_at_least(
            0, bootstraps=self.bootstraps, permutations=self.permutations, seed=self.seed
        )
        if max(self.bootstraps, self.permutations) > MAX_DRAWS or 0 < self.bootstraps < 20:
            raise AlcembedError(
                f"Ask for up to {MAX_DRAWS:,} draws, and for either 0 bootstraps or at least 20."
            )
        if not 0 < self.level < 1:
            raise AlcembedError(f"level is a share such as 0.95, not {self.level}.")

    def generator(self) -> np.random.Generator:
        """A fresh one for each group, whose result then does not depend on the other groups."""
        return np.random.default_rng(self.seed)
