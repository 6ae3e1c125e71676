"""A fit to rows that are clustered in one or more ways, and the noise in each coefficient."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np

from alcembed.analysis.statistics import partitions
from alcembed.analysis.statistics.least_squares import LeastSquares, squares
from alcembed.analysis.statistics.partitions import crossed, firsts, numbered, squared_sums, sums
from alcembed.analysis.statistics.working_model import WorkingModel
from alcembed.model.nearest import Floats, Indices

# A group of four clusters against many has just over 4. With fewer, placebos reject too often.
FEWEST_CLUSTERS = 4.5


@dataclass(frozen=True, eq=False)
class Clusters:
    """Two rows may be dependent if they are together in one of the `units`, or are `copies`.

    `copies` has the finer ways that copied text adds, and last that of the rows which are alike.
    """

    units: list[Indices]
    copies: list[Indices]

    def take(self, rows: Indices) -> Self:
        units, copies = ([numbered(way[rows]) for way in w] for w in (self.units, self.copies))
        return type(self)(units, copies)

    @cached_property
    def ways(self) -> list[Indices]:
        ways = self.units + self.copies
        return [ways[place] for place in partitions.outermost(ways)]

    @property
    def count(self) -> int:
        """The number of clusters in the way that has the fewest."""
        return min(map(partitions.count, self.ways))


class ClusteredFit(LeastSquares):
    """Copies that agree in all else become one row with their weight, so they add no certainty."""

    def __init__(
        self, design: Floats, outcomes: Floats, clusters: Clusters, by_cluster: bool = False
    ) -> None:
        """With `by_cluster`, each cluster weighs the same, whatever its size."""
        weights, ways = np.ones(len(design)), clusters.ways
        if by_cluster:
            cells = crossed(*ways[: len(clusters.units)])
            weights /= np.bincount(cells)[cells]
        self.total_squares = _total_squares(outcomes, weights)
        if clusters.copies and partitions.count(clusters.copies[-1]) < len(design):
            alike = crossed(clusters.copies[-1], *ways, *map(numbered, design.T))
            totals, kept = np.bincount(alike, weights).astype(float), firsts(alike)
            outcomes = sums(alike, weights / totals[alike], outcomes)
            design, weights, ways = design[kept], totals, [way[kept] for way in ways]
        super().__init__(design, outcomes, weights)
        self.models = [WorkingModel(self, way) for way in ways]

    @cached_property
    def support(self) -> Floats:
        """For each term, how many clusters it rests on: about those of its smaller group."""
        return np.min([self._support(model.codes) for model in self.models], axis=0)

    def _support(self, codes: Indices) -> Floats:
        found = []
        # Unequal clusters are allowed for elsewhere, so the kinder of two weightings counts.
        for shares in (np.ones(len(codes)), 1 / np.bincount(codes, self.weights)[codes]):
            weighted = self.basis * shares[:, None]
            loadings = weighted @ np.linalg.solve(weighted.T @ self.basis, self.to_terms.T)
            parts = sums(codes, self.roots, np.abs(loadings)) ** 2
            found.append(parts.sum(axis=0) ** 2 / np.sum(parts**2, axis=0))
        return np.max(found, axis=0)

    def noise(self, term: int) -> "Noise":
        """The way of clustering that shows the most variance leads, and the others add to it."""
        loadings = self.loadings(term)
        sandwiches = [squared_sums(model.codes, loadings, self.residuals) for model in self.models]
        shrinkages = [model.shrinkage(loadings) for model in self.models]
        lead = int(np.argmax(np.divide(sandwiches, shrinkages)))
        sandwich, shrinkage = sandwiches[lead], shrinkages[lead]
        variance = own = sandwich / shrinkage
        for sign, codes in self._pairs_across[lead]:
            sandwich += sign * squared_sums(codes, loadings, self.residuals)
            shrinkage -= (
                sign * squared_sums(codes, loadings, self.basis) / float(loadings @ loadings)
            )
        # With few clusters in another way, its correction is itself mostly noise.
        variance = max(variance, sandwich / max(shrinkage, shrinkages[lead] / 2))
        if min(shrinkages) < 1e-6:  # each group is one cluster
            variance = np.nan
        return Noise(self.models[lead], term, loadings, sandwiches[lead], variance, variance - own)

    @cached_property
    def _pairs_across(self) -> list[list[tuple[int, Indices]]]:
        """For each way, signed partitions that count once each dependent pair that it separates.

        This is inclusion and exclusion. Rows in no such pair get -1, and copies leave most so.
        """
        ways = [model.codes for model in self.models]
        found: list[list[tuple[int, Indices]]] = [[] for _ in ways]
        for place, lead in enumerate(ways):
            others = ways[:place] + ways[place + 1 :]
            for some in (c for n in range(len(others)) for c in combinations(others, n + 1)):
                whole = crossed(*some)
                parts = crossed(whole, lead)
                if (split := np.bincount(whole[firsts(parts)])[whole] > 1).any():
                    sign = 1 if len(some) % 2 else -1
                    found[place] += [(sign, _among(whole, split)), (-sign, _among(parts, split))]
        return found


@dataclass(frozen=True, eq=False)
class Noise:
    """`variance` is a coefficient's, summed over dimensions, and `added` the other ways' part.

    `sandwich` is the uncorrected variance in the leading way, that of `model`.
    """

    model: WorkingModel
    term: int
    loadings: Floats
    sandwich: float
    variance: float
    added: float

    @property
    def coefficient(self) -> Floats:
        return self.model.fit.coefficients[self.term]

    @property
    def debiased(self) -> float:
        """The coefficient's squared norm, less what its noise adds."""
        return float(self.coefficient @ self.coefficient - self.variance)

    def scores(self, values: Floats) -> Floats:
        """Each cluster's sum of residuals, or of a projection, scaled to give the variance."""
        factor = np.sqrt(self.variance / max(self.sandwich, 1e-300))
        return sums(self.model.codes, self.loadings * factor, values)

    @property
    def degrees_of_freedom(self) -> float:
        """The clusters less one, and fewer if some dominate the estimate (Satterthwaite)."""
        variances = self.model.variances(self.loadings)
        effective = variances.sum() ** 2 / np.sum(variances**2)
        return float(max(effective * (1 - 1 / len(variances)), 1))


def _among(codes: Indices, kept: np.ndarray) -> Indices:
    some = np.full(len(codes), -1)
    some[kept] = numbered(codes[kept])
    return some


def _total_squares(outcomes: Floats, weights: Floats) -> float:
    [total] = sums(np.zeros(len(weights), int), weights, outcomes).astype(np.float64)
    return float(weights @ squares(outcomes) - total @ total / weights.sum())
