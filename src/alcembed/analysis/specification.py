"""A regression's formula, fixed effects and clusters, ready to be fitted to any group of hits."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from alcembed.analysis.clustering import AUTO, Clustering
from alcembed.analysis.design import ModelFormula
from alcembed.analysis.estimable import Design
from alcembed.analysis.results.result import Unanswerable
from alcembed.analysis.search.covariates import Names, as_list
from alcembed.analysis.search.sample import Group, Sample
from alcembed.analysis.statistics.clustered import ClusteredFit
from alcembed.analysis.statistics.fixed_effects import without_singletons
from alcembed.analysis.statistics.least_squares import weighted_sums
from alcembed.analysis.statistics.partitions import numbered
from alcembed.analysis.statistics.plan import Clusters, FitPlan
from alcembed.errors import AlcembedError
from alcembed.model.folder import Vectors
from alcembed.model.nearest import Floats, Indices

MAX_ABSORBED = 4


@dataclass(frozen=True)
class RegressionOptions:
    cluster: Names
    absorb: Names
    weights: str
    correction: str | None
    specific: bool

    def __post_init__(self) -> None:
        if self.weights not in ("hit", "cluster"):
            raise AlcembedError(f"weights is 'hit' or 'cluster', not {self.weights!r}.")
        if self.correction not in (None, "design", "stata"):
            raise AlcembedError(f"correction is 'design' or 'stata', not {self.correction!r}.")
        if len(self.absorbed) > MAX_ABSORBED:
            raise AlcembedError(f"Absorb up to {MAX_ABSORBED} columns, not {len(self.absorbed)}.")
        if self.absorbed and self.correction == "stata":
            raise AlcembedError("conText has no fixed effects. Leave out correction, or absorb.")

    @property
    def absorbed(self) -> list[str]:
        return list(dict.fromkeys(as_list(self.absorb)))

    @property
    def columns(self) -> list[str]:
        """Those that must have a value, beside the formula's."""
        return [*self.absorbed, *([] if self.cluster == AUTO else as_list(self.cluster))]

    @property
    def as_context(self) -> bool:
        """Whether the variance, the standard error and the interval are conText's."""
        if self.correction:
            return self.correction == "stata"
        return not (self.cluster or self.absorbed)


@dataclass(frozen=True, eq=False)
class Planned:
    """`rows` are those of the group that are `kept`, which singletons are not."""

    group: Group
    kept: Indices
    design: Design
    plan: FitPlan
    clusters: int

    @property
    def rows(self) -> Indices:
        return self.group.rows[self.kept]

    def fit(self, outcomes: Floats) -> ClusteredFit:
        """The `outcomes` are overwritten."""
        if (fit := ClusteredFit(self.plan, outcomes)).is_exact:
            raise Unanswerable(
                "The contexts are copies of each other, which leaves nothing to test."
            )
        return fit


class Specification:
    def __init__(
        self,
        sample: Sample,
        model: ModelFormula,
        by: list[str],
        options: RegressionOptions,
        copies: bool = True,
    ) -> None:
        self.sample, self.model, self.by, self.options = sample, model, by, options
        self._effects = [pd.factorize(sample.labels(name))[0] for name in options.absorbed]
        self.clustering = Clustering.choose(
            sample,
            options.cluster,
            model.numbers,
            copies and not options.as_context,
            options.absorbed,
        )
        if options.as_context and len(self.clustering.clusters.ways) > 1:
            unit = self.clustering.unit
            raise AlcembedError(f"Stata's factor needs one way of clustering: {unit}.")

    @property
    def covariates(self) -> list[str]:
        """A hit's background is the text that shares these."""
        return [*self.model.numbers, *self.by, *self.options.absorbed]

    @property
    def remarks(self) -> list[str]:
        pairs = zip(self.options.absorbed, self._effects, strict=True)
        counted = " and ".join(f"{name} ({codes.max() + 1:,})" for name, codes in pairs)
        effects = [f"Fixed effects for {counted}."] if counted else []
        return [self.clustering.line, *effects, *self.model.remarks]

    def planned(self, group: Group, clusters: Clusters | None = None) -> Planned:
        """`clusters` are of the group's rows, if they are not simply the sample's."""
        clusters = clusters or self.clustering.clusters.take(group.rows)
        kept: Indices = np.arange(len(group.rows))
        effects = [codes[group.rows] for codes in self._effects]
        if effects:
            if not len(kept := without_singletons(effects)):
                names = " or ".join(self.options.absorbed)
                raise Unanswerable(
                    f"Every hit is the only one of its {names}. Absorb a wider unit."
                )
            effects, clusters = [numbered(codes[kept]) for codes in effects], clusters.take(kept)
        rows, by_cluster = group.rows[kept], self.options.weights == "cluster"
        design = self.model.design(Group(group.key, rows), effects)
        plan = FitPlan(design.matrix, clusters, by_cluster, effects, self.model.patterns[rows])
        return Planned(group, kept, design, plan, clusters.count)

    def net_of_background(self) -> Callable[[Indices], Vectors | None]:
        """Gives a new array for some rows. Without groups, only that one array is ever held."""
        make = partial(self.clustering.net_of_background, self.sample, self.covariates)
        if not self.options.specific:
            return lambda _: None
        if not self.by:
            return make
        net = make(np.arange(len(self.sample)))
        return lambda rows: None if net is None else net[rows]

    def coefficients(self, planned: Planned) -> Floats:
        """A row for every term of the formula, with zeros for those that cannot be estimated.

        The terms that fixed effects absorb, such as the intercept, are fitted to what is left.
        """
        terms, design, rows = self.model.terms, planned.design, planned.rows
        places, loadings = list(map(terms.index, design.terms)), planned.plan.hit_loadings
        if design.absorbed:
            places += (others := list(map(terms.index, design.absorbed)))
            roots = np.sqrt(planned.plan.hit_weights)[:, None]
            between = np.linalg.pinv(self.model.matrix[rows[:, None], others] * roots).T * roots
            loadings = np.c_[loadings, between - loadings @ (design.matrix.T @ between)]
        coefficients = np.zeros((len(terms), self.sample.embeddings.shape[1]))
        coefficients[places] = weighted_sums(loadings, self.sample.embeddings, rows)
        return coefficients
