"""Which words set two groups apart: the ratio of their cosines with each word."""

import numpy as np
import pandas as pd

from alcembed.analysis.comparison import Comparison
from alcembed.analysis.results.result import Result
from alcembed.analysis.search.covariates import is_value
from alcembed.analysis.search.sample import Group, Sample
from alcembed.analysis.similarity import Candidates, candidate_ids
from alcembed.analysis.statistics.clustered import ClusteredFit
from alcembed.analysis.statistics.flips import draw_flips
from alcembed.analysis.statistics.means import GroupMean
from alcembed.analysis.statistics.ratios import RatioTest, divide
from alcembed.analysis.statistics.resampling import Resampling
from alcembed.errors import AlcembedError
from alcembed.model.nearest import Floats, Indices, unit

# Only words near the groups' common mean have a chance of being a neighbour in some draw.
_RIVALS = 1000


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
    means = np.array([sample.mean(group) for group in groups])
    among = candidate_ids(sample, candidates)
    tops = [] if words else list(space.nearest_ids(means, n, among))
    words = words or {space.words[i]: space.vectors[i] for i in np.union1d(*tops)}
    directions = unit(np.array(list(words.values()), dtype=np.float64))
    above, below = unit(means) @ directions.T
    table = pd.DataFrame({"word": list(words), "ratio": divide(above, below)})

    if resampling.bootstraps or resampling.permutations:
        cosines, test = _prepare_test(compared, groups, directions, resampling)
        table["ratio_debiased"] = divide(*cosines)
        table[["ci_low", "ci_high", "p_value"]] = np.nan
        if test is None:
            notes.append(compared.clustering.too_few(by))
        else:
            tested: Indices = np.arange(len(words))
            top = n if tops else None
            if tops:
                directions, tested = _with_rivals(test, sample, np.union1d(*tops), n, among)
            table = table.assign(**test.infer(directions, tested, top, cosines, resampling.level))
        if not resampling.bootstraps:
            table = table.drop(columns=["ratio_debiased", "ci_low", "ci_high"])
        if not resampling.permutations:
            table = table.drop(columns="p_value")
        if np.isnan(cosines).any() and test:
            notes.append("A group is no more than noise, so nothing can be tested.")
    if (undefined := table["ratio"].isna()).any():
        notes.append(
            f"No ratio for {', '.join(table['word'][undefined])}: a cosine is not positive."
        )
    labels = [str(group.key[by]) for group in groups]
    if tops:
        first, second = (np.isin(np.union1d(*tops), top) for top in tops)
        table["neighbor_of"] = np.where(first & second, "both", np.where(first, *labels))
    table = table.assign(numerator_similarity=above, denominator_similarity=below)
    table = table.sort_values("ratio", ascending=False, ignore_index=True)
    title = f"{by}: {' / '.join(labels)}"
    return Result("ratio", table, [], notes, resampling.level, title, compared.remarks)


def _prepare_test(
    compared: Comparison, groups: list[Group], directions: Floats, resampling: Resampling
) -> tuple[Floats, RatioTest | None]:
    """Both groups' debiased cosines, and the test if there are clusters enough for one."""
    embeddings, clusters = compared.sample.embeddings, compared.clustering.clusters
    means = (GroupMean(embeddings[group.rows], clusters.take(group.rows)) for group in groups)
    cosines = np.array([mean.debiased_cosines(directions) for mean in means])
    in_numerator = np.isin(np.arange(len(embeddings)), groups[0].rows)
    fit = ClusteredFit(np.c_[np.ones(len(embeddings)), in_numerator], embeddings, clusters)
    noise, draws = fit.noise(1), resampling.permutations or resampling.bootstraps
    flips = draw_flips(fit, noise, draws, resampling.generator())
    return cosines, RatioTest(noise, flips) if flips else None


def _with_rivals(
    test: RatioTest, sample: Sample, chosen: Indices, n: int, among: Indices | None
) -> tuple[Floats, Indices]:
    """The directions of all words that a draw may choose, and the places of the `chosen` ones."""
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
