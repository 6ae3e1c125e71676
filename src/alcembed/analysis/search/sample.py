"""Embedded contexts with their covariates: what every analysis starts from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from alcembed.analysis.search.contexts import Contexts
from alcembed.analysis.search.covariates import require_one_spelling
from alcembed.errors import AlcembedError
from alcembed.model.folder import Vectors
from alcembed.model.nearest import Indices
from alcembed.model.space import WordSpace

MAX_GROUPS = 5000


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
    """`embed_text` takes the mean word vectors of texts to the embeddings of contexts in them."""

    contexts: Contexts
    embeddings: Vectors
    embed_text: Callable[[Vectors], Vectors]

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

    def clusters(self, cluster: str | None) -> Indices:
        return np.arange(len(self)) if cluster is None else pd.factorize(self.values(cluster))[0]

    def groups(self, by: list[str]) -> list[Group]:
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


def group_of_one(label: str, cluster: str | None) -> str:
    return f"{label} has only one {cluster or 'hit'}, too few to tell it from chance."
