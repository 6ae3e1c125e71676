"""Weighted least squares of many outcomes on few covariates.

The fit is held in an orthonormal basis of the covariates, which keeps all later products accurate
when a covariate, such as a year, is far from zero.
"""

from collections.abc import Iterator

import numpy as np

from alcembed.model.nearest import Floats, Indices

_NUMBERS_A_BLOCK = 1 << 17


def squares(rows: Floats) -> Floats:
    return np.vecdot(rows, rows).astype(np.float64)


def blocks(values: Floats, count: int | None = None) -> Iterator[slice]:
    """Slices of the rows, or of `count` such rows, that fit in the processor's cache."""
    step = max(_NUMBERS_A_BLOCK // max(values.shape[1], 1), 64)
    return (
        slice(start, start + step)
        for start in range(0, len(values) if count is None else count, step)
    )


def weighted_sums(factors: Floats, values: Floats, rows: Indices | None = None) -> Floats:
    """`factors.T @ values[rows]`, added up in double precision without a copy of the values."""
    totals = np.zeros((factors.shape[1], values.shape[1]))
    for block in blocks(values, len(factors)):
        own = values[block if rows is None else rows[block]]
        totals += factors[block].T.astype(values.dtype) @ own
    return totals


class LeastSquares:
    """`points` are the rows in a basis that is orthonormal under the weights.

    A coefficient is its row of `to_terms` times the coordinates in that basis.
    """

    def __init__(self, design: Floats, weights: Floats) -> None:
        self.weights, roots = weights, np.sqrt(weights)[:, None]
        self.squared_weights = weights**2
        self.points, triangle = np.linalg.qr(design * roots)
        self.points /= roots
        self.to_terms = np.linalg.inv(triangle)

    def coordinates(self, outcomes: Floats) -> Floats:
        return weighted_sums(self.points * self.weights[:, None], outcomes)

    def remove(self, outcomes: Floats) -> Floats:
        """Turn the outcomes into residuals, in place, and return the coordinates."""
        coordinates = self.coordinates(outcomes)
        narrow = coordinates.astype(outcomes.dtype)
        for rows in blocks(outcomes):
            outcomes[rows] -= np.dot(self.points[rows].astype(outcomes.dtype), narrow)
        return coordinates
