"""Cosines of each group's embedding: with its nearest words, or with chosen words."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from alcembed.analysis.comparison import Comparison
from alcembed.analysis.results.result import Result, stacked
from alcembed.analysis.search.sample import Sample, some_of
from alcembed.analysis.statistics.flips import flipped_sums
from alcembed.analysis.statistics.group_means import GroupMean, t_interval
from alcembed.analysis.statistics.resampling import Resampling
from alcembed.errors import AlcembedError
from alcembed.model.nearest import Floats, Indices, unit
from alcembed.model.stems import nearest_stems

Candidates = str | Iterable[str] | None

# A word further than this from the mean of all hits is no group's neighbour.
_STEMS = 2000


def candidate_ids(sample: Sample, candidates: Candidates) -> Indices | None:
    """The model's rows of the words that may be neighbours. None stands for all."""
    if candidates is None:
        return None
    if not isinstance(candidates, str):
        ids = sample.space.rows_of(list(candidates))
    elif candidates == "contexts":
        ids = sample.contexts.known().words
    elif candidates == "corpus":
        ids = sample.contexts.corpus.word_ids
    else:
        raise AlcembedError(f"candidates is 'contexts', 'corpus' or a list, not {candidates!r}.")
    if not (ids >= 0).any():
        raise AlcembedError("The model knows none of the candidates.")
    return np.unique(ids[ids >= 0])


def one_for_each_stem(sample: Sample, candidates: Candidates) -> list[str]:
    """The form nearest to all hits together, so that the choice favours no group."""
    mean, among = sample.embeddings.mean(axis=0), candidate_ids(sample, candidates)
    return [sample.space.words[i] for i in nearest_stems(sample.space, mean, _STEMS, among)]


def neighbors(
    compared: Comparison, n: int, candidates: Candidates, stem: bool, resampling: Resampling
) -> Result:
    sample, space = compared.sample, compared.sample.space
    means = np.array([sample.mean(group) for group in compared.groups])
    among = candidate_ids(sample, candidates)
    stems = [nearest_stems(space, mean, n, among) for mean in means] if stem else []
    found = stems or space.nearest_ids(means, n, among)
    words = [{space.words[i]: space.vectors[i] for i in ids} for ids in found]
    result = _cosines("neighbors", compared, words, resampling, [])
    if stem:
        result.table["other_forms"] = [", ".join(forms) for own in stems for forms in own.values()]
    return result


def similarity(
    compared: Comparison, vectors: dict[str, Floats], resampling: Resampling, notes: list[str]
) -> Result:
    return _cosines("similarity", compared, [vectors] * len(compared.groups), resampling, notes)


def _cosines(
    analysis: str,
    compared: Comparison,
    words: list[dict[str, Floats]],
    resampling: Resampling,
    notes: list[str],
) -> Result:
    """`words` are those of each group. A group that is too small keeps its plain cosines."""
    sample, clustering, tables, bare = compared.sample, compared.clustering, [], []
    for group, own in zip(compared.groups, words, strict=True):
        directions = unit(np.array(list(own.values()), dtype=np.float64))
        columns: dict[str, Any] = (
            {"rank": range(1, len(own) + 1)} if analysis == "neighbors" else {}
        )
        columns |= {"word": list(own), "similarity": directions @ unit(sample.mean(group))}
        clusters = clustering.clusters.take(group.rows)
        if resampling.bootstraps:
            mean = GroupMean(sample.embeddings[group.rows], clusters)
            columns |= cosine_intervals(mean, directions, resampling)
            bare += [] if mean.squared_length > 0 else [group.label]
        counts = {"hits": len(group.rows), "clusters": clusters.count}
        tables.append((group, pd.DataFrame(columns | counts)))
    if bare:
        notes.append(
            f"No interval for {len(bare):,} of {len(tables):,} groups, which have only one "
            f"{clustering.unit} or are no more than noise: {some_of(bare)}. Their plain cosines "
            "are too low by chance. Merge groups, or pool periods with rolling."
        )
    remarks = compared.remarks
    return Result(analysis, stacked(tables), compared.by, notes, resampling.level, remarks=remarks)


def cosine_intervals(
    mean: GroupMean, directions: Floats, resampling: Resampling
) -> dict[str, Floats]:
    scores = mean.noise.scores(mean.noise.residuals)
    noise = flipped_sums(scores, resampling.bootstraps, resampling.generator())
    debiased = mean.debiased_cosines(directions)
    std_error = mean.debiased_cosines(directions, noise).std(axis=0)
    low, high = t_interval(debiased, std_error, mean.noise.degrees_of_freedom, resampling.level)
    return {
        "similarity_debiased": debiased,
        "std_error": std_error,
        "ci_low": low.clip(-1),
        "ci_high": high.clip(max=1),
    }
