"""A fitted regression, and what more can be asked of it."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from alcembed.analysis import defaults
from alcembed.analysis.rank import rank
from alcembed.analysis.results.result import (
    Regression,
    Result,
    Unanswerable,
    for_each_group,
    stacked,
)
from alcembed.analysis.search.covariates import is_value
from alcembed.analysis.search.sample import Group, some_of
from alcembed.analysis.specification import Planned, Specification
from alcembed.analysis.statistics.joint import JointTest, joint_test
from alcembed.analysis.statistics.resampling import Resampling
from alcembed.documents.formats import name_key
from alcembed.errors import AlcembedError
from alcembed.model.folder import Vectors
from alcembed.model.nearest import Floats


def outcomes_of(embeddings: Vectors, axis: Vectors | None) -> Floats:
    return embeddings if axis is None else (embeddings @ axis).astype(np.float64)[:, None]


@dataclass(frozen=True, eq=False)
class FitSource:
    """What a regression was fitted to. A pickled result leaves it behind, with all its hits."""

    specification: Specification
    groups: list[Group]
    axis: Vectors | None
    resampling: Resampling

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fitted(Regression):
    source: FitSource | None

    @property
    def _source(self) -> FitSource:
        if self.source is None:
            raise AlcembedError("A copied or unpickled result has no hits. Run regress again.")
        return self.source

    def predict(self, /, **values: Any) -> Floats | pd.DataFrame:
        """The embedding expected at these covariates, averaged over the hits' other ones.

        Lists of values, or several groups of `by`, give a table with a row for each combination.
        """
        specification, groups = self._source.specification, self._source.groups
        model, by = specification.model, {name_key(name): name for name in self.by}
        is_many = any(map(pd.api.types.is_list_like, values.values()))
        wanted = {k: list(v) if pd.api.types.is_list_like(v) else [v] for k, v in values.items()}
        for name in [name for name in wanted if name_key(name) in by]:
            allowed, column = wanted.pop(name), by[name_key(name)]
            groups = [g for g in groups if any(is_value(g.key[column], one) for one in allowed)]
            if not groups:
                raise AlcembedError(f"The regression has no group with {name} = {values[name]}.")
        grid = [dict(zip(wanted, point, strict=True)) for point in product(*wanted.values())]
        if not grid:
            raise AlcembedError("Give at least one value for each covariate that you name.")
        rows = []
        for group in groups:
            planned = specification.planned(group)
            points = model.averages(grid, planned.rows, planned.plan.hit_weights)
            for point, vector in zip(
                grid, points @ specification.coefficients(planned), strict=True
            ):
                if np.isnan(vector).any():
                    raise AlcembedError(f"{group.label} has no hits that show {point}.")
                row = pd.DataFrame(vector[None]).add_prefix("x")
                rows.append((Group(group.key | point, planned.rows), row))
        return stacked(rows) if is_many or len(rows) > 1 else rows[0][1].to_numpy()[0]

    def test(self, *terms: str) -> Result:
        """Test all terms of a factor ("party"), an interaction ("party:post") or a sum at once.

        Without arguments, each factor and interaction of the formula is tested.
        """
        source, notes, untested = self._source, list[str](), list[str]()
        specification, resampling = source.specification, source.resampling
        model, net_of = specification.model, specification.net_of_background()
        wanted = {text: model.terms_of(text) for text in terms} or model.factors
        draws = resampling.permutations or defaults.PERMUTATIONS

        def tests(planned: Planned, sets: list[list[int]], rows: Vectors | None) -> pd.DataFrame:
            if rows is None:
                return pd.DataFrame(np.nan, range(len(sets)), list(JointTest._fields))
            fit = planned.fit(outcomes_of(rows, source.axis))
            return pd.DataFrame(
                [joint_test(fit, own, draws, resampling.generator()) for own in sets]
            )

        def tested(group: Group) -> pd.DataFrame:
            planned = specification.planned(group)
            design, rows = planned.design, planned.rows
            sets = {
                text: own
                for text, names in wanted.items()
                if (own := [i for i, term in enumerate(design.terms) if term in names])
                and not set(names) & set(design.lost)
            }
            if not sets or (terms and len(sets) < len(wanted)):
                absent = some_of([text for text in wanted if text not in sets])
                raise Unanswerable(
                    f"The regression could not estimate {absent}, so it has no test."
                )
            table = tests(planned, list(sets.values()), specification.sample.embeddings[rows])
            specific = tests(planned, list(sets.values()), net_of(rows)).add_prefix("specific_")
            named = pd.DataFrame({"term": list(sets), "terms": list(map(len, sets.values()))})
            where = f" ({group.label})" if self.by else ""
            untested.extend(named["term"][table["p_value"].isna()] + where)
            counts = {"hits": len(rows), "clusters": planned.clusters}
            return named.join(table).assign(**counts).join(specific.iloc[:, :2])

        table = stacked(for_each_group(source.groups, tested, notes))
        if untested:
            notes.append(specification.clustering.too_few(some_of(untested)))
        return Result("test", table, self.by, notes, self.level, remarks=specification.remarks)

    def rank(self, peers: int = defaults.PEERS) -> Result:
        """Each term's rank among the same regressions for `peers` words of like frequency."""
        if self.by or self._source.axis is not None:
            raise AlcembedError(
                "A rank is for a regression without by and onto. Use where instead."
            )
        return rank(self._source.specification, self.table, peers)
