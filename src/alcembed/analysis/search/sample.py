"""Embedded contexts with their covariates: what every analysis starts from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from alcembed.alc.estimators import Estimator
from alcembed.analysis.search.contexts import Contexts
from alcembed.analysis.search.copies import copied_contexts, copied_documents
from alcembed.analysis.search.covariates import require_one_spelling
from alcembed.analysis.search.group_languages import familiar_words, require_one_language
from alcembed.analysis.search.timeline import Timeline
from alcembed.analysis.search.units import Units
from alcembed.errors import AlcembedError, require_at_least
from alcembed.model.folder import Vectors
from alcembed.model.nearest import Indices
from alcembed.model.space import WordSpace

MAX_GROUPS = 5000
_NAMED = 6


@dataclass(frozen=True, eq=False)
class Group:
    """`key` has the group's value of each grouping covariate, and `rows` its contexts."""

    key: dict[str, Any]
    rows: Indices

    @property
    def label(self) -> str:
        return ", ".join(f"{name} = {value}" for name, value in self.key.items()) or "The sample"


@dataclass(frozen=True, eq=False, repr=False)
class Sample:
    contexts: Contexts
    embeddings: Vectors
    estimator: Estimator

    def __len__(self) -> int:
        return len(self.contexts)

    @property
    def space(self) -> WordSpace:
        return self.contexts.corpus.space

    def select(self, kept: np.ndarray) -> Self:
        return replace(self, contexts=self.contexts.select(kept), embeddings=self.embeddings[kept])

    def values(self, name: str) -> pd.Series:
        """A covariate's value for each context."""
        return self.contexts.corpus.covariates.complete(name, self.contexts.documents)

    def labels(self, name: str) -> pd.Series:
        require_one_spelling(values := self.values(name))
        return values

    @cached_property
    def units(self) -> Units:
        return Units(self.contexts.corpus.covariates)

    @cached_property
    def copies(self) -> tuple[Indices, Indices]:
        """Numbers that copied contexts share, and numbers that copied documents share."""
        contexts = copied_contexts(self.contexts, self.units.texts)
        return contexts, copied_documents(self.contexts.documents, contexts)

    @cached_property
    def _familiar(self) -> Indices:
        return familiar_words(self.contexts.corpus)

    def groups(self, by: list[str], rolling: int = 1) -> list[Group]:
        """Groups to compare, which must share a language. Each spans `rolling` periods."""
        require_at_least(1, rolling=rolling)
        groups, corpus = self._split(by), self.contexts.corpus
        if len(groups) > 1 and corpus.covariates.check_language:
            documents = {g.label: np.unique(self.contexts.documents[g.rows]) for g in groups}
            require_one_language(corpus, self._familiar, documents)
        return groups if rolling == 1 else _rolled(groups, by, rolling)

    def _split(self, by: list[str]) -> list[Group]:
        if not by:
            return [Group({}, np.arange(len(self)))]
        frame = pd.DataFrame({name: self.labels(name) for name in by})
        numbers = frame.groupby(list(frame), observed=True).ngroup().to_numpy()
        if numbers.max() >= MAX_GROUPS:
            raise AlcembedError(
                f"{', '.join(by)} makes {numbers.max() + 1:,} groups, and the limit is "
                f"{MAX_GROUPS:,}. Group more coarsely."
            )
        parts = np.split(np.argsort(numbers, kind="stable"), np.bincount(numbers).cumsum()[:-1])
        keys = frame.take([rows[0] for rows in parts]).to_dict("records")
        return [Group(key, rows) for key, rows in zip(keys, parts, strict=True)]

    def mean(self, group: Group) -> np.ndarray:
        return self.embeddings[group.rows].mean(axis=0, dtype=np.float64)


def _rolled(groups: list[Group], by: list[str], periods: int) -> list[Group]:
    """Each group with the hits of its neighbours in time. An even number reaches further back."""
    keys = pd.DataFrame([group.key for group in groups])
    timelines = {name: line for name in by if (line := Timeline.of(keys[name]))}
    if len(timelines) != 1:
        raise AlcembedError("For rolling periods, group by one period, such as month or year.")
    [(name, timeline)] = timelines.items()
    series = keys.assign(**{name: 0}).groupby(by, observed=True).ngroup().to_numpy()
    rolled = []
    for group, step, own in zip(groups, timeline.steps, series, strict=True):
        ahead = timeline.steps - step
        near = np.flatnonzero((series == own) & (-periods <= 2 * ahead) & (2 * ahead < periods))
        rolled.append(Group(group.key, np.sort(np.concatenate([groups[i].rows for i in near]))))
    return rolled


def some_of(labels: list[str]) -> str:
    more = f" and {len(labels) - _NAMED:,} more" if len(labels) > _NAMED else ""
    return "; ".join(labels[:_NAMED]) + more


def group_of_one(label: str, cluster: str | None) -> str:
    return f"{label} has only one {cluster or 'hit'}, too few to tell it from chance."
