"""All of a clustered fit that does not depend on the outcomes, so that several can share it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, compress
from typing import Self

import numpy as np

from alcembed.analysis.statistics import partitions
from alcembed.analysis.statistics.fixed_effects import FixedEffects
from alcembed.analysis.statistics.least_squares import LeastSquares, blocks
from alcembed.analysis.statistics.partitions import crossed, firsts, lies_within, numbered, sums
from alcembed.analysis.statistics.ways import Residuals, Way
from alcembed.model.nearest import Floats, Indices

_PROBE_NUMBERS = 1 << 17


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


class FitPlan:
    """Copies that agree in all else become one row with their weight, so they add no certainty."""

    def __init__(
        self,
        design: Floats,
        clusters: Clusters,
        by_cluster: bool = False,
        effects: Sequence[Indices] = (),
        patterns: Indices | None = None,
    ) -> None:
        """With `by_cluster`, each cluster weighs the same, whatever its size.

        `effects` are absorbed. `patterns` number the design's distinct rows, if that is known.
        """
        weights, ways = np.ones(len(design)), clusters.ways
        if by_cluster:
            cells = crossed(*clusters.units)
            weights /= np.bincount(cells)[cells]
        known = map(numbered, design.T) if patterns is None else [patterns]
        self.hit_weights, self.patterns = weights, crossed(*known, *effects)
        self._alike: Indices | None = None
        if clusters.copies and partitions.count(clusters.copies[-1]) < len(design):
            alike = crossed(clusters.copies[-1], *ways, self.patterns)
            if len(kept := firsts(alike)) < len(design):
                self._alike, self.patterns = alike, self.patterns[kept]
                design, weights = design[kept], np.bincount(alike, weights).astype(float)
                ways, effects = [way[kept] for way in ways], [codes[kept] for codes in effects]
        self.absorbed = FixedEffects(list(effects), weights) if effects else None
        if self.absorbed:
            self.absorbed.remove(design := design - design.mean(axis=0))
        self.solver = LeastSquares(design, weights)
        self.ways = [Way(codes, self.solver, self.patterns) for codes in ways]
        self._is_unit = [any(way is unit for unit in clusters.units) for way in clusters.ways]
        self._across: dict[int, list[tuple[int, Way]]] = {}

    def merged(self, outcomes: Floats) -> Floats:
        """From a row for each hit to the fit's rows, in place."""
        if self._alike is None:
            return outcomes
        alike, kept = self._alike, firsts(self._alike)
        rows = np.flatnonzero(np.bincount(alike)[alike] > 1)
        shares = self.hit_weights[rows] / self.solver.weights[alike[rows]]
        sets = numbered(alike[rows])
        outcomes[rows[firsts(sets)]] = sums(sets, shares, outcomes, rows)
        # No row moves further down, so none is overwritten before it has moved.
        for block in blocks(merged := outcomes[: len(kept)]):
            merged[block] = outcomes[kept[block]]
        return merged

    @cached_property
    def hit_loadings(self) -> Floats:
        """The coefficients are these columns times the hits' outcomes."""
        loadings = self.solver.points @ self.solver.to_terms.T
        return (loadings if self._alike is None else loadings[self._alike]) * self.hit_weights[
            :, None
        ]

    @cached_property
    def support(self) -> Floats:
        """For each term, how many clusters it rests on: about those of its smaller group."""
        return np.min([self._support(way) for way in self.ways], axis=0)

    def _support(self, way: Way) -> Floats:
        found = []
        # Unequal clusters are allowed for elsewhere, so the kinder of two weightings counts.
        for weights in (way.weights, way.weights / way.per_cluster(way.weights)[way.codes]):
            gram = way.points.T * weights @ way.points
            loadings = way.points @ np.linalg.solve(gram, self.solver.to_terms.T)
            parts = way.totals(weights, np.abs(loadings)) ** 2
            found.append(parts.sum(axis=0) ** 2 / np.sum(parts**2, axis=0))
        return np.maximum(*found)

    def across(self, lead: int) -> list[tuple[int, Way]]:
        """Signed ways that count once each dependent pair of rows that the leading way separates.

        This is inclusion and exclusion. Rows in no such pair get -1, and copies leave most so.
        """
        if lead not in self._across:
            others = [way.of_rows for way in self.ways]
            own, found = others.pop(lead), []
            for some in (c for n in range(len(others)) for c in combinations(others, n + 1)):
                whole = crossed(*some) if len(some) > 1 else some[0]
                parts = crossed(whole, own)
                if (split := np.bincount(whole[firsts(parts)])[whole] > 1).any():
                    sign = 1 if len(some) % 2 else -1
                    found += [(sign, self._among(whole, split)), (-sign, self._among(parts, split))]
            self._across[lead] = found
        return self._across[lead]

    def _among(self, codes: Indices, kept: np.ndarray) -> Way:
        some = np.full(len(codes), -1, np.int32)
        some[kept] = numbered(codes[kept])
        return Way(some, self.solver, self.patterns)

    @cached_property
    def probes(self) -> list[tuple[Residuals, Residuals]]:
        """Made-up errors, as residuals with the fixed effects taken out and with them left in.

        An effect that spans clusters takes up a part of their errors, and these show how much. The
        first errors are each row's own, and the others are shared within each way of units.
        """
        ways = [way.of_rows for way in self.ways]
        effects = self.absorbed.effects if self.absorbed else []
        if not self.absorbed or all(lies_within(one, way) for one in effects for way in ways):
            return []
        rows, rng, found = len(self.patterns), np.random.default_rng(0), []
        width = int(np.clip(_PROBE_NUMBERS // rows, 8, 256))
        units = (way for way in compress(ways, self._is_unit) if partitions.count(way) < rows)
        for codes in [np.arange(rows), *units]:
            if (clusters := partitions.count(codes)) <= width:
                errors = np.eye(clusters, dtype=np.float32)[codes]
            else:
                signs = 1 - 2 * rng.integers(2, size=(clusters, width), dtype=np.int8)
                errors = (signs / np.float32(width**0.5))[codes]
            self.solver.remove(errors)
            self.absorbed.remove(within := errors.copy())
            found.append((Residuals(within), Residuals(errors)))
        return found
