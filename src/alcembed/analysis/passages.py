"""Hits to read and to quote: the first ones, or those most typical of each group."""

import numpy as np
import pandas as pd

from alcembed.analysis.results.result import Result, Unanswerable, for_each_group, stacked
from alcembed.analysis.search.quotes import quotes
from alcembed.analysis.search.sample import Group, Sample, group_of_one
from alcembed.errors import require_at_least
from alcembed.model.nearest import largest, lengths_of, unit


def first_quotes(sample: Sample, by: list[str], n: int | None, width: int) -> Result:
    """The first `n` hits of each group, or all."""
    require_at_least(1, n=1 if n is None else n)
    groups = [Group(group.key, group.rows[:n]) for group in sample.groups(by)]
    documents = sample.contexts.documents + 1
    table = stacked([(g, pd.DataFrame({"source_document": documents[g.rows]})) for g in groups])
    rows = np.concatenate([group.rows for group in groups])
    return Result("quotes", table.join(quotes(sample.contexts, rows, width)), by)


def nearest_contexts(
    sample: Sample, by: list[str], n: int, within_group: bool, width: int
) -> Result:
    require_at_least(1, n=n)
    contexts, lengths, shown = sample.contexts, lengths_of(sample.embeddings), []

    def table(group: Group) -> pd.DataFrame:
        if len(group.rows) == 1:
            raise Unanswerable(group_of_one("The group", None))
        among = group.rows if within_group and by else slice(None)
        direction = unit(sample.mean(group)).astype(np.float32)
        cosines = sample.embeddings[among] @ direction / lengths[among]
        top = largest(cosines, n)
        shown.append(rows := group.rows[top] if within_group else top)
        return pd.DataFrame(
            {
                "rank": np.arange(1, len(rows) + 1),
                "similarity": cosines[top].astype(float),
                "source_document": contexts.documents[rows] + 1,
                "in_group": np.isin(rows, group.rows),
                "match": contexts.forms(rows),
                "context": contexts.texts(rows),
                "hits": len(group.rows),
            }
        )

    notes: list[str] = []
    found = stacked(for_each_group(sample.groups(by), table, notes))
    found = found.join(quotes(contexts, np.concatenate(shown), width))
    return Result("nearest_contexts", found, by, notes)
