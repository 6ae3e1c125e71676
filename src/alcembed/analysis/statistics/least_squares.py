"""Weighted least squares of many outcomes on few covariates.

The fit is held in an orthonormal basis of the covariates, which keeps all later products accurate
when a covariate, such as a year, is far from zero.
"""

from collections.abc import Iterator

import numpy as np

from alcembed.model.nearest import Floats

_ROWS_A_BLOCK = 8192


def squares(rows: Floats) -> Floats:
    return np.einsum("ij,ij->i", rows, rows).astype(np.float64)


def _blocks(count: int) -> Iterator[slice]:
    """Slices that keep a temporary array small, however many rows there are."""
    return (slice(start, start + _ROWS_A_BLOCK) for start in range(0, count, _ROWS_A_BLOCK))


class LeastSquares:
    """`basis`, `residuals` and `loadings` are of the rows times the `roots` of their weights.

    The residuals keep the outcomes' precision, since they are the only large array.
    """

    def __init__(self, design: Floats, outcomes: Floats, weights: Floats) -> None:
        self.weights, self.roots = weights, np.sqrt(weights)
        self.basis, triangle = np.linalg.qr(design * self.roots[:, None])
        self.to_terms = np.linalg.inv(triangle)
        self.coordinates = np.zeros((design.shape[1], outcomes.shape[1]))
        for rows in _blocks(len(design)):
            self.coordinates += self.basis[rows].T * self.roots[rows] @ outcomes[rows]
        self.residuals = np.empty_like(outcomes)
        for rows in _blocks(len(design)):
            fitted = self.basis[rows] @ self.coordinates
            self.residuals[rows] = outcomes[rows] * self.roots[rows, None] - fitted
        self.coefficients = self.to_terms @ self.coordinates
        self.residual_squares = squares(self.residuals)

    def loadings(self, term: int) -> Floats:
        """The term's coefficient is these times the weighted outcomes."""
        return self.basis @ self.to_terms[term]
