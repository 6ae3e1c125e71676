"""Embedded contexts with their covariates: what every analysis starts from."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from alcembed.alc.estimators import Estimator
from alcembed.analysis.search.contexts import Contexts
from alcembed.analysis.search.copies import copied_contexts, copied_documents
from alcembed.analysis.search.corpus import Corpus
from alcembed.analysis.search.covariates import is_value, require_one_spelling
from alcembed.analysis.search.every_word import matched_words
from alcembed.analysis.search.group_languages import familiar_words, require_one_language
from alcembed.analysis.search.timeline import Timeline
from alcembed.analysis.search.units import Units
from alcembed.documents.formats import name_key
from alcembed.errors import AlcembedError, require_at_least
from alcembed.model.folder import Vectors
from alcembed.model.nearest import Indices
from alcembed.model.space import WordSpace

MATCH = "match"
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
    """`columns` are covariates with a value for each hit.

    `chosen` is a mask of the documents that the user has kept. With `is_masked`, they chose by hit.
    """

    contexts: Contexts
    embeddings: Vectors
    estimator: Estimator
    columns: dict[str, pd.Series] = field(default_factory=dict)
    chosen: np.ndarray | None = None
    is_masked: bool = False

    @classmethod
    def of_documents(cls, corpus: Corpus, estimator: Estimator) -> Self:
        """A row for each document, with its covariates and no embedding."""
        return cls(Contexts.empty(corpus), np.empty((len(corpus), 0), np.float32), estimator)

    def __len__(self) -> int:
        return len(self.contexts)

    @property
    def space(self) -> WordSpace:
        return self.contexts.corpus.space

    @property
    def chosen_documents(self) -> np.ndarray:
        return np.ones(len(self.contexts.corpus), bool) if self.chosen is None else self.chosen

    def select(self, kept: np.ndarray) -> Self:
        if kept.all():
            return self
        columns = {name: own[kept].reset_index(drop=True) for name, own in self.columns.items()}
        contexts = self.contexts.select(kept)
        return replace(self, contexts=contexts, embeddings=self.embeddings[kept], columns=columns)

    def among(self, documents: np.ndarray) -> Self:
        kept = self.select(documents[self.contexts.documents])
        return replace(kept, chosen=self.chosen_documents & documents)

    def where(self, name: str, *wanted: Any) -> Self:
        """The hits that have a value for the covariate: any, the wanted one, or one of a list."""
        by_hit = self._of_hits(name)
        column = self.contexts.corpus.covariates.column(name) if by_hit is None else by_hit
        kept = (_has(column, *wanted) if wanted else column.notna()).to_numpy(bool)
        return self.among(kept) if by_hit is None else self.select(kept)

    def varies_by_hit(self, name: str) -> bool:
        return self._of_hits(name) is not None

    def _of_hits(self, name: str) -> pd.Series | None:
        """A column of the documents that is called `match` goes before what the pattern matched."""
        key, names = name_key(name), self.contexts.corpus.covariates.names
        if own := [values for other, values in self.columns.items() if name_key(other) == key]:
            return own[-1].rename(name)
        if key == MATCH and self.contexts.background and MATCH not in map(name_key, names):
            return self._matches.rename(name)
        return None

    @cached_property
    def _matches(self) -> pd.Series:
        return matched_words(self.contexts.corpus, self.contexts.forms(np.arange(len(self))))

    def column(self, name: str) -> pd.Series:
        """A covariate's value for each context, which may be missing."""
        if (own := self._of_hits(name)) is not None:
            return own
        column = self.contexts.corpus.covariates.column(name)
        return column.take(self.contexts.documents).reset_index(drop=True)

    def values(self, name: str) -> pd.Series:
        """A covariate's value for each context, none of which may lack one."""
        if (own := self._of_hits(name)) is None:
            return self.contexts.corpus.covariates.complete(name, self.contexts.documents)
        if missing := own.isna().sum():
            raise AlcembedError(f"{missing:,} hits have no {name}. Use hits.dropna({name!r}).")
        return own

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


def _has(column: pd.Series, wanted: Any) -> pd.Series:
    present, matching = column.dropna().unique(), []
    for one in wanted if pd.api.types.is_list_like(wanted) else [wanted]:
        if not (found := [value for value in present if is_value(value, one)]):
            listed = ", ".join(sorted(map(str, present))[:25])
            raise AlcembedError(f"No document has {column.name} = {one}, only: {listed}.")
        matching += found
    return column.isin(matching)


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
