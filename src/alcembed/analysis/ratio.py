"""Which words set two groups apart: the ratio of their cosines with each word."""

import numpy as np
import pandas as pd

from alcembed.analysis.results.result import Result
from alcembed.analysis.search.covariates import is_value
from alcembed.analysis.search.sample import Group, Sample, group_of_one
from alcembed.analysis.similarity import Candidates, candidate_ids
from alcembed.analysis.statistics.flips import smallest_p
from alcembed.analysis.statistics.means import GroupMean
from alcembed.analysis.statistics.ratios import RatioTest, divide, ratio_intervals
from alcembed.analysis.statistics.resampling import Resampling
from alcembed.errors import AlcembedError
from alcembed.model.nearest import Floats, Indices, unit

# Only words near the groups' common mean have a chance of being a neighbour in some draw.
_RIVALS = 1000


def ratio(
    sample: Sample,
    by: str,
    numerator: object,
    n: int,
    candidates: Candidates,
    words: dict[str, Floats] | None,
    resampling: Resampling,
    notes: list[str],
) -> Result:
    groups = _two_groups(sample, by, numerator)
    draws_any = resampling.bootstraps or resampling.permutations
    cluster = resampling.cluster if draws_any else None
    clusters, space = sample.clusters(cluster), sample.space
    for group in groups:
        if np.ptp(clusters[group.rows]) == 0:
            raise AlcembedError(group_of_one(group.label, cluster))
    means = np.array([sample.mean(group) for group in groups])
    among = candidate_ids(sample, candidates)
    tops = [] if words else list(sample.space.nearest_ids(means, n, among))
    words = words or {space.words[i]: space.vectors[i] for i in np.union1d(*tops)}
    directions = unit(np.array(list(words.values()), dtype=np.float64))
    above, below = unit(means) @ directions.T
    table = pd.DataFrame({"word": list(words), "ratio": divide(above, below)})

    rng = resampling.generator()
    if resampling.bootstraps:
        fits = [GroupMean(sample.embeddings[group.rows], clusters[group.rows]) for group in groups]
        table = table.assign(
            **ratio_intervals(fits, directions, resampling.bootstraps, resampling.level, rng)
        )
    if resampling.permutations:
        in_numerator = np.isin(np.arange(len(sample)), groups[0].rows)
        test = RatioTest(sample.embeddings, in_numerator, clusters, resampling.permutations, rng)
        table["p_value"] = (
            _p_values_of_neighbors(test, sample, np.union1d(*tops), n, among)
            if tops
            else test.p_values(directions, np.arange(len(words)), None)
        )
        if (smallest := smallest_p(test.scores)) > 0.05:
            notes.append(f"With so few clusters, p cannot be expected below {smallest:.2g}.")
    if (undefined := table.isna().any(axis="columns")).any():
        notes.append(
            f"No ratio for {', '.join(table['word'][undefined])}: a cosine is not positive, "
            "or a group is no more than noise."
        )
    labels = [str(group.key[by]) for group in groups]
    if tops:
        first, second = (np.isin(np.union1d(*tops), top) for top in tops)
        table["neighbor_of"] = np.where(first & second, "both", np.where(first, *labels))
    table = table.assign(numerator_similarity=above, denominator_similarity=below)
    table = table.sort_values("ratio", ascending=False, ignore_index=True)
    return Result("ratio", table, [], notes, resampling.level, f"{by}: {' / '.join(labels)}")


def _p_values_of_neighbors(
    test: RatioTest, sample: Sample, chosen: Indices, n: int, among: Indices | None
) -> Floats:
    [near] = sample.space.nearest_ids(test.centre[None], max(_RIVALS, 4 * n), among)
    rivals = np.union1d(near, chosen)
    return test.p_values(unit(sample.space.vectors[rivals]), np.searchsorted(rivals, chosen), n)


def _two_groups(sample: Sample, by: str, numerator: object) -> list[Group]:
    groups = sample.groups([by])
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
