"""Cosines of each group's embedding: with its nearest words, chosen words or single contexts."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from alcembed.analysis.results.result import Result, Unanswerable, for_each_group, stacked
from alcembed.analysis.search.sample import Group, Sample, group_of_one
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
        ids = sample.contexts.known()[0]
    elif candidates == "corpus":
        ids = sample.contexts.corpus.word_ids
    else:
        raise AlcembedError(f"candidates is 'contexts', 'corpus' or a list, not {candidates!r}.")
    if not (ids >= 0).any():
        raise AlcembedError("The model knows none of the candidates.")
    return np.unique(ids[ids >= 0])


def neighbors(
    sample: Sample, by: list[str], n: int, candidates: Candidates, resampling: Resampling
) -> Result:
    groups, space = sample.groups(by), sample.space
    means = np.array([sample.mean(group) for group in groups])
    found = space.nearest_ids(means, n, candidate_ids(sample, candidates))
    words = {
        group: {space.words[i]: space.vectors[i] for i in ids}
        for group, ids in zip(groups, found, strict=True)
    }
    notes: list[str] = []
    tables = _cosine_tables(sample, words, resampling, notes)
    for _, table in tables:
        table.insert(0, "rank", np.arange(1, len(table) + 1))
    return Result("neighbors", stacked(tables), by, notes, resampling.level)


def similarity(
    sample: Sample,
    vectors: dict[str, Floats],
    by: list[str],
    resampling: Resampling,
    notes: list[str],
) -> Result:
    tables = _cosine_tables(sample, dict.fromkeys(sample.groups(by), vectors), resampling, notes)
    return Result("similarity", stacked(tables), by, notes, resampling.level)


def _cosine_tables(
    sample: Sample, words: dict[Group, dict[str, Floats]], resampling: Resampling, notes: list[str]
) -> list[tuple[Group, pd.DataFrame]]:
    cluster = resampling.cluster if resampling.bootstraps else None
    clusters = sample.clusters(cluster)

    def table(group: Group) -> pd.DataFrame:
        if np.ptp(clusters[group.rows]) == 0:
            remedy = " For cosines without intervals, ask for 0 bootstraps." if cluster else ""
            raise Unanswerable(group_of_one("The group", cluster) + remedy)
        directions = unit(np.array(list(words[group].values()), dtype=np.float64))
        columns = {"word": list(words[group]), "similarity": directions @ unit(sample.mean(group))}
        if resampling.bootstraps:
            mean = GroupMean(sample.embeddings[group.rows], clusters[group.rows])
            if mean.squared_length <= 0:
                notes.append(f"{group.label} is no more than noise, and has no interval.")
            columns |= cosine_intervals(mean, directions, resampling)
        return pd.DataFrame({**columns, "hits": len(group.rows)})

    return for_each_group(list(words), table, notes)


def cosine_intervals(
    mean: GroupMean, directions: Floats, resampling: Resampling
) -> dict[str, Floats]:
    noise = flipped_sums(mean.scores, resampling.bootstraps, resampling.generator())
    debiased = mean.debiased_cosines(directions)
    std_error = mean.debiased_cosines(directions, noise).std(axis=0)
    low, high = t_interval(debiased, std_error, mean.degrees_of_freedom, resampling.level)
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
