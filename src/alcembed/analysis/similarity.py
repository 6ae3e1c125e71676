"""Cosines of each group's embedding: with its nearest words, chosen words or single contexts."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from alcembed.analysis.comparison import Comparison
from alcembed.analysis.results.result import Result, Unanswerable, for_each_group, stacked
from alcembed.analysis.search.sample import Group, Sample, group_of_one, some_of
from alcembed.analysis.statistics.flips import flipped_sums
from alcembed.analysis.statistics.means import GroupMean, t_interval
from alcembed.analysis.statistics.resampling import Resampling
from alcembed.errors import AlcembedError, require_at_least
from alcembed.model.nearest import Floats, Indices, largest, unit

Candidates = str | Iterable[str] | None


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


def neighbors(
    compared: Comparison, n: int, candidates: Candidates, resampling: Resampling
) -> Result:
    sample, space = compared.sample, compared.sample.space
    means = np.array([sample.mean(group) for group in compared.groups])
    found = space.nearest_ids(means, n, candidate_ids(sample, candidates))
    words = [{space.words[i]: space.vectors[i] for i in ids} for ids in found]
    return _cosines("neighbors", compared, words, resampling, [])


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
        if resampling.bootstraps:
            mean = GroupMean(sample.embeddings[group.rows], clustering.clusters.take(group.rows))
            columns |= cosine_intervals(mean, directions, resampling)
            bare += [] if mean.squared_length > 0 else [group.label]
        tables.append((group, pd.DataFrame({**columns, "hits": len(group.rows)})))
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
    scores = mean.noise.scores(mean.noise.model.fit.residuals)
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


def nearest_contexts(sample: Sample, by: list[str], n: int, within_group: bool) -> Result:
    require_at_least(1, n=n)
    directions, contexts = unit(sample.embeddings), sample.contexts

    def table(group: Group) -> pd.DataFrame:
        if len(group.rows) == 1:
            raise Unanswerable(group_of_one("The group", None))
        among = directions[group.rows] if within_group else directions
        cosines = among @ unit(sample.mean(group)).astype(np.float32)
        top = largest(cosines, n)
        rows = group.rows[top] if within_group else top
        return pd.DataFrame(
            {
                "rank": np.arange(1, len(rows) + 1),
                "similarity": cosines[top].astype(float),
                "source_document": contexts.documents[rows] + 1,
                "in_group": np.isin(rows, group.rows),
                "match": contexts.forms(rows),
                "context": contexts.texts(rows),
            }
        )

    notes: list[str] = []
    tables = for_each_group(sample.groups(by), table, notes)
    return Result("nearest_contexts", stacked(tables), by, notes)
