"""Which words set two groups apart: the ratio of their cosines with each word."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from alcembed.analysis.comparison import Comparison
from alcembed.analysis.results.result import Result, Unanswerable, for_each_group, stacked
from alcembed.analysis.search.covariates import is_value
from alcembed.analysis.search.sample import Group, Sample, some_of
from alcembed.analysis.similarity import Candidates, candidate_ids
from alcembed.analysis.statistics.clustered import ClusteredFit
from alcembed.analysis.statistics.flips import draw_flips
from alcembed.analysis.statistics.group_means import GroupMean
from alcembed.analysis.statistics.plan import Clusters, FitPlan
from alcembed.analysis.statistics.ratios import RatioTest, divide
from alcembed.analysis.statistics.resampling import Resampling
from alcembed.errors import AlcembedError
from alcembed.model.nearest import Floats, Indices, unit

# Only words near the groups' common mean have a chance of being a neighbour in some draw.
_RIVALS = 1000


class _Picked(NamedTuple):
    """The `words` that are one group's `n` nearest, `among` some or all."""

    words: Indices
    n: int
    among: Indices | None


def ratio(
    compared: Comparison,
    numerator: object,
    n: int,
    candidates: Candidates,
    words: dict[str, Floats] | None,
    resampling: Resampling,
    notes: list[str],
) -> Result:
    sample, space, [by] = compared.sample, compared.sample.space, compared.by
    groups = _two_groups(compared.groups, by, numerator)
    labels, among = [str(group.key[by]) for group in groups], candidate_ids(sample, candidates)
    tops = (
        [] if words else list(space.nearest_ids(np.array(list(map(sample.mean, groups))), n, among))
    )
    chosen = words or {space.words[i]: space.vectors[i] for i in np.union1d(*tops)}
    directions = unit(np.array(list(chosen.values()), dtype=np.float64))
    in_numerator, untested, noisy = np.bincount(groups[0].rows, None, len(sample)) > 0, [], []
    # Neighbours of all periods together were not picked by the luck of one.
    picked = _Picked(np.union1d(*tops), n, among) if tops and not compared.over else None

    def within(period: Group) -> pd.DataFrame:
        is_above = in_numerator[period.rows]
        sides = [Group({}, period.rows[is_above]), Group({}, period.rows[~is_above])]
        if is_above.all() or not is_above.any():
            raise Unanswerable(f"There is no hit of {by} = {labels[int(is_above[0])]}.")
        above, below = unit(np.array(list(map(sample.mean, sides)))) @ directions.T
        table = pd.DataFrame({"word": list(chosen), "ratio": divide(above, below)})
        clusters, where = (
            compared.clustering.clusters.take(period.rows),
            f" ({period.label})" * bool(period.key),
        )
        if resampling.bootstraps or resampling.permutations:
            cosines = np.array([_debiased(compared, side, directions) for side in sides])
            table["ratio_debiased"] = divide(*cosines)
            table[["ci_low", "ci_high", "p_value"]] = np.nan
            if test := _test(sample.embeddings[period.rows], is_above, clusters, resampling):
                rivals, tested = (
                    _with_rivals(test, sample, picked)
                    if picked
                    else (directions, np.arange(len(chosen)))
                )
                top = picked.n if picked else None
                table = table.assign(**test.infer(rivals, tested, top, cosines, resampling.level))
                noisy.extend([f"A group{where}"] * bool(np.isnan(cosines).any()))
            else:
                untested.append(by + where)
            if not resampling.bootstraps:
                table = table.drop(columns=["ratio_debiased", "ci_low", "ci_high"])
            if not resampling.permutations:
                table = table.drop(columns="p_value")
        if tops:
            first, second = (np.isin(np.union1d(*tops), top) for top in tops)
            table["neighbor_of"] = np.where(first & second, "both", np.where(first, *labels))
        table = table.assign(numerator_similarity=above, denominator_similarity=below)
        table = table.assign(hits=len(period.rows), clusters=clusters.count)
        return table if period.key else table.sort_values("ratio", ascending=False)

    table = stacked(for_each_group(compared.periods, within, notes))
    if untested:
        notes.append(compared.clustering.too_few(some_of(untested)))
    if noisy:
        notes.append(f"{some_of(noisy)} is no more than noise, so nothing can be tested.")
    if (undefined := table["ratio"].isna()).any():
        listed = ", ".join(table["word"][undefined].unique())
        some = " in some rows" * bool(compared.over)
        notes.append(f"No ratio for {listed}{some}: a cosine is not positive.")
    title = f"{by}: {' / '.join(labels)}"
    return Result("ratio", table, compared.over, notes, resampling.level, title, compared.remarks)


def _debiased(compared: Comparison, side: Group, directions: Floats) -> Floats:
    clusters = compared.clustering.clusters.take(side.rows)
    return GroupMean(compared.sample.embeddings[side.rows], clusters).debiased_cosines(directions)


def _test(
    embeddings: Floats, is_above: np.ndarray, clusters: Clusters, resampling: Resampling
) -> RatioTest | None:
    """None if there are too few clusters."""
    plan = FitPlan(np.c_[np.ones(len(embeddings)), is_above], clusters)
    [noise] = ClusteredFit(plan, embeddings).noises([1])
    draws = resampling.permutations or resampling.bootstraps
    flips = draw_flips(noise, draws, resampling.generator())
    return RatioTest(noise, flips) if flips else None


def _with_rivals(test: RatioTest, sample: Sample, picked: _Picked) -> tuple[Floats, Indices]:
    """The directions of all words that a draw may choose, and the places of the picked ones."""
    chosen, n, among = picked
    [near] = sample.space.nearest_ids(test.centre[None], max(_RIVALS, 4 * n), among)
    rivals = np.union1d(near, chosen)
    return unit(sample.space.vectors[rivals]), np.searchsorted(rivals, chosen)


def _two_groups(groups: list[Group], by: str, numerator: object) -> list[Group]:
    values = [group.key[by] for group in groups]
    listed = ", ".join(map(str, values[:12]))
    if len(groups) != 2:
        raise AlcembedError(
            f"A ratio needs two groups, and {by} has {len(groups):,}: {listed}. "
            f"Choose two with --where {by}=A,B or hits.where({by}=[A, B])."
        )
    if numerator is None or is_value(values[1], numerator):
        return groups[::-1]
    if is_value(values[0], numerator):
        return groups
    raise AlcembedError(f"The numerator {numerator!r} is not a value of {by}: {listed}.")
