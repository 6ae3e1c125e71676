"""A fit to rows that are clustered in one or more ways, and the noise in each coefficient."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from alcembed.analysis.statistics.least_squares import squares, weighted_sums
from alcembed.analysis.statistics.partitions import sums
from alcembed.analysis.statistics.plan import FitPlan
from alcembed.analysis.statistics.ways import Residuals
from alcembed.analysis.statistics.working_model import WorkingModel
from alcembed.model.nearest import Floats


class ClusteredFit:
    """The `outcomes` become the residuals, in place, because they are the only large array."""

    def __init__(self, plan: FitPlan, outcomes: Floats) -> None:
        self.plan, weights = plan, plan.solver.weights
        outcomes = plan.merged(outcomes)
        [total] = weighted_sums(weights[:, None], outcomes)
        of_mean = total @ total / weights.sum()
        if plan.absorbed:
            plan.absorbed.remove(outcomes)
        self.coordinates = plan.solver.remove(outcomes)
        self.coefficients = plan.solver.to_terms @ self.coordinates
        self.residuals = Residuals(outcomes)
        unexplained = weights @ self.residuals.squares
        # What is left of copies is the rounding of float32.
        self.is_exact = bool(unexplained <= 1e-10 * of_mean)
        explained = np.square(self.coordinates).sum() - (0 if plan.absorbed else of_mean)
        self.total_squares = float(unexplained + max(explained, 0))

    @cached_property
    def models(self) -> list[WorkingModel]:
        return [WorkingModel(self.plan, way, self.residuals) for way in self.plan.ways]

    def noises(self, terms: Sequence[int], contrasts: Floats | None = None) -> list["Noise"]:
        """Of each term, or of `contrasts` of the coordinates that rest on all these terms.

        The way of clustering that shows the most variance leads, and the others add to it.
        """
        plan, rests_on = self.plan, [[term] for term in terms]
        if contrasts is None:
            contrasts = plan.solver.to_terms[list(terms)]
        else:
            rests_on = [list(terms)] * len(contrasts)

        def sandwiches(residuals: Residuals) -> Floats:
            return np.array([residuals.sandwich(way, contrasts) for way in plan.ways])

        shown, kept = sandwiches(self.residuals), self._kept(sandwiches)
        plain = np.array([model.shrinkage(contrasts) for model in self.models])
        shrinkages = plain * kept
        own = shown / shrinkages
        leads, variances = own.argmax(axis=0), own.max(axis=0)
        for lead in set(leads.tolist()):
            if plan.across(lead):
                led = leads == lead
                sandwich, shrinkage = self._all_pairs(lead, contrasts[led], plain[lead, led])
                # With few clusters in another way, its correction is itself mostly noise.
                shrinkage = np.maximum(shrinkage, shrinkages[lead, led] / 2)
                variances[led] = np.maximum(variances[led], sandwich / shrinkage)
        variances[shrinkages.min(axis=0) < 1e-6] = np.nan  # each group is one cluster
        kept = np.broadcast_to(kept, own.shape)
        return [
            Noise(
                self,
                self.models[lead],
                rests_on[i],
                contrasts[i],
                shown[lead, i],
                variances[i],
                variances[i] - own[lead, i],
                kept[lead, i],
            )
            for i, lead in enumerate(leads)
        ]

    def _all_pairs(self, lead: int, contrasts: Floats, shrinkage: Floats) -> tuple[Floats, Floats]:
        """The sandwich over the dependent pairs of all ways, and its shrinkage."""
        across = self.plan.across(lead)
        ways = [(1, self.plan.ways[lead]), *across]

        def sandwich(residuals: Residuals) -> Floats:
            return np.sum([sign * residuals.sandwich(way, contrasts) for sign, way in ways], axis=0)

        for sign, way in across:
            lost = way.paired(way.loadings(contrasts), way.points, way.points)
            shrinkage = shrinkage - sign * lost / squares(contrasts)
        return sandwich(self.residuals), shrinkage * self._kept(sandwich)

    def _kept(self, statistic: Callable[[Residuals], Floats]) -> Floats:
        """The share of a sum of squares that is expected to outlast the fixed effects."""
        if not self.plan.probes:
            return np.ones(1)
        values = [[statistic(residuals) for residuals in pair] for pair in self.plan.probes]
        within, without = np.tensordot(self._components, values, 1)
        return np.clip(within / np.maximum(without, 1e-300), 1e-9, 2)

    @cached_property
    def _components(self) -> Floats:
        """The mixture of the probes whose sums of squares are nearest to the residuals' own."""
        # Only fixed effects that span clusters need this module, which is slow to import.
        from scipy.optimize import nnls

        def moments(residuals: Residuals) -> list[float]:
            total = float(self.plan.solver.weights @ residuals.squares)
            return [total, *map(residuals.between, self.plan.ways)]

        expected = np.array([moments(within) for within, _ in self.plan.probes]).T
        scales = np.maximum(expected[:, 0], 1e-6 * expected[0, 0])
        # A part that the effects take out whole cannot be measured, and has no bearing.
        expected[:, expected[0] < 1e-6 * expected[0, 0]] = 0
        return nnls(expected / scales[:, None], moments(self.residuals) / scales)[0]


@dataclass(frozen=True, eq=False)
class Noise:
    """`variance` is an estimate's, summed over dimensions, and `added` the other ways' part.

    `sandwich` is the uncorrected variance in the leading way, that of `model`. Fixed effects have
    `kept` only this share of it.
    """

    fit: ClusteredFit
    model: WorkingModel
    terms: list[int]
    contrast: Floats
    sandwich: float
    variance: float
    added: float
    kept: float

    @cached_property
    def coefficient(self) -> Floats:
        return self.contrast @ self.fit.coordinates

    @property
    def squared_norm(self) -> float:
        return float(self.coefficient @ self.coefficient)

    @property
    def debiased(self) -> float:
        """The coefficient's squared norm, less what its noise adds."""
        return float(self.squared_norm - self.variance)

    @property
    def explained(self) -> float:
        """The debiased norm as a share of the outcomes' sum of squares."""
        return float(self.debiased / (self.contrast @ self.contrast) / self.fit.total_squares)

    @cached_property
    def loadings(self) -> Floats:
        return self.model.way.loadings(self.contrast[None])[:, 0]

    @property
    def residuals(self) -> Floats:
        """Like the `loadings`, they are of the leading way's cells."""
        return self.fit.residuals.of(self.model.way)

    def scores(self, values: Floats) -> Floats:
        """Each cluster's sum of residuals, or of a projection, scaled to give the variance."""
        factor = np.sqrt(self.variance / max(self.sandwich, 1e-300))
        return sums(self.model.way.codes, self.loadings * factor, values)

    @property
    def degrees_of_freedom(self) -> float:
        """The clusters less one, and fewer if some dominate the estimate (Satterthwaite)."""
        variances = self.model.variances(self.contrast)
        effective = variances.sum() ** 2 / np.sum(variances**2)
        return float(max(effective * (1 - 1 / len(variances)), 1))
