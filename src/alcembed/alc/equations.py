"""The least-squares problem of A, and its one solver."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alcembed.errors import AlcembedError
from alcembed.model.folder import Matrix, Vectors
from alcembed.settings import Weighting

_WORDS_A_PRODUCT = 8192

Means = NDArray[np.floating]


class Equations(NamedTuple):
    """U'WU and U'WV. They are sums over the words, so some words' share can be taken out again."""

    gram: Matrix
    moments: Matrix

    @classmethod
    def of(cls, vectors: Vectors, means: Means, weights: Means) -> "Equations":
        gram, moments = (
            np.zeros((means.shape[1],) * 2),
            np.zeros((means.shape[1], vectors.shape[1])),
        )
        for start in range(0, len(vectors), _WORDS_A_PRODUCT):
            block = slice(start, start + _WORDS_A_PRODUCT)
            roots = np.sqrt(weights[block, None])
            contexts = roots * means[block]
            gram += contexts.T @ contexts
            moments += contexts.T @ (roots * vectors[block])
        return cls(gram, moments)

    @classmethod
    def to_fit(
        cls, vectors: Vectors, means: Means, counts: NDArray[np.int64], weighting: Weighting = "log"
    ) -> "Equations":
        """The equations of all words, which must be enough to determine A."""
        weights = word_weights(counts, weighting) * means.any(axis=1)
        require_enough_words(weights, dim := means.shape[1], weighting)
        equations = cls.of(vectors, means, weights)
        if (rank := np.linalg.matrix_rank(equations.gram, hermitian=True)) < dim:
            raise AlcembedError(
                f"The corpus cannot determine A: its words' contexts span only {rank} of {dim} "
                "dimensions. Add more varied text, or lower dim."
            )
        return equations

    def without(
        self,
        vectors: Vectors,
        means: Means,
        counts: NDArray[np.int64],
        weighting: Weighting = "log",
    ) -> "Equations":
        """The equations of all words but those whose rows are given."""
        theirs = self.of(vectors, means, word_weights(counts, weighting))
        return Equations(self.gram - theirs.gram, self.moments - theirs.moments)

    def solve(self, ridge: float = 0) -> Matrix:
        """A, by which rows transform as U @ A.T. It answers even if too few words are left.

        `ridge` is the share by which the diagonal of the Gram matrix is raised.
        """
        if ridge:
            diagonal = np.diag(self.gram)
            raised = self.gram + np.diag(np.where(diagonal > 0, ridge * diagonal, 1))
            return np.ascontiguousarray(np.linalg.solve(raised, self.moments).T)
        return np.ascontiguousarray(np.linalg.lstsq(self.gram, self.moments)[0].T, np.float64)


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
