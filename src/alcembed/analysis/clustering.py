"""Which hits an analysis treats as dependent, and the line that tells the reader why."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from alcembed.analysis.search.covariates import DOCUMENT, Names, as_list
from alcembed.analysis.search.sample import Sample
from alcembed.analysis.search.units import Assignment, widest
from alcembed.analysis.statistics.clustered import Clusters
from alcembed.analysis.statistics.partitions import count, crossed, numbered, strays
from alcembed.errors import AlcembedError
from alcembed.model.folder import Vectors
from alcembed.model.nearest import Indices

AUTO = "auto"
MAX_WAYS = 4
NO_BACKGROUND = (
    "The documents have too little text outside the contexts to show each group's general style."
)


@dataclass(frozen=True, eq=False)
class Clustering:
    """`clusters` are of the hits. `of_documents` numbers all documents by the units, crossed."""

    names: list[str]
    clusters: Clusters
    of_documents: Indices
    line: str

    @classmethod
    def choose(
        cls, sample: Sample, cluster: Names, covariates: dict[str, bool], copies: bool = True
    ) -> Self:
        """`covariates` are those that the analysis compares, with True for the numbers."""
        if cluster == AUTO:
            return cls._found(sample, covariates, copies)
        names, table = as_list(cluster), sample.contexts.corpus.covariates
        if len(names) > MAX_WAYS:
            raise AlcembedError(f"Cluster by up to {MAX_WAYS} columns, not {len(names)}.")
        if not names:
            line = f"Not clustered, as asked: all {len(sample):,} hits count as independent."
            return cls(
                ["hit"], Clusters([np.arange(len(sample))], []), sample.units.documents, line
            )
        ways = [pd.factorize(sample.values(name))[0] for name in names]
        columns = (pd.factorize(table.column(name))[0] + 1 for name in names)
        line = f"Clustered by {_counted(names, ways)}, as asked."
        return cls(names, Clusters(ways, []), crossed(*columns), line)

    @classmethod
    def _found(cls, sample: Sample, covariates: dict[str, bool], with_copies: bool) -> Self:
        documents, units = sample.contexts.documents, sample.units
        found = [one for name, number in covariates.items() for one in units.of(name, number)]
        chosen = widest(found)
        names = [one.unit for one in chosen] or [DOCUMENT]
        columns = [one.codes for one in chosen] or [units.documents]
        ways = [numbered(codes[documents]) for codes in columns]
        contexts, texts = sample.copies
        copies = [texts, contexts] if with_copies and count(contexts) < len(sample) else []
        if copies and not chosen and not strays(ways[0], texts):
            ways = [texts]
        line = f"Clustered by {_counted(names, ways)}, {_reason(chosen, found, list(covariates))}."
        if copies:
            whole = len(np.unique(documents)) - count(texts)
            repeated = len(sample) - count(contexts)
            line += f" The copies count with their originals: {repeated:,} of the hits"
            line += f", {whole:,} of the documents." if whole else "."
        return cls(names, Clusters(ways, copies), crossed(*columns), line)

    @property
    def unit(self) -> str:
        return " or ".join(self.names)

    def too_few(self, subject: str) -> str:
        """Why there is no test, and what the user can do."""
        own = self.names in ([DOCUMENT], ["hit"])
        return (
            f"No p-value or interval for {subject}: a group has too few clusters ({self.unit}) to "
            "tell a difference from chance. It takes about five in each. Merge groups or add text"
            + ("." if own else ". To speak of just these few, cluster by a smaller unit.")
        )

    def net_of_background(self, sample: Sample, covariates: list[str]) -> Vectors | None:
        """Each hit's embedding, less that of the other text with its cluster and covariates."""
        contexts = sample.contexts
        if contexts.background is None:
            return None
        columns = [pd.factorize(contexts.corpus.covariates.column(n))[0] + 1 for n in covariates]
        groups = crossed(np.zeros_like(self.of_documents), *columns)
        units = crossed(self.of_documents, groups)
        if (
            pooled := contexts.background.embeddings(
                sample.estimator, contexts.documents, units, groups
            )
        ) is None:
            return None
        net = pooled[0][pooled[1]]
        return np.subtract(sample.embeddings, net, out=net)

    def specific(self, sample: Sample, covariates: list[str]) -> Sample:
        """The sample net of its background, for an analysis that has asked for just that.

        Our own models know the embedding of their average text, which takes the background's place.
        Without it, a bare difference is nearest to rare words.
        """
        if (net := self.net_of_background(sample, covariates)) is None:
            raise AlcembedError(f"{NO_BACKGROUND} Search whole texts for a word, or drop specific.")
        if folder := sample.space.folder:
            shares = folder.vocabulary.counts / folder.vocabulary.counts.sum()
            net += sample.estimator.embed_text(csr_array(shares[None], dtype=np.float32))
        return replace(sample, embeddings=net)


def _counted(names: list[str], ways: list[Indices]) -> str:
    return " and ".join(f"{name} ({count(way):,})" for name, way in zip(names, ways, strict=True))


def _reason(chosen: list[Assignment], found: list[Assignment], covariates: list[str]) -> str:
    if not covariates:
        return "because no groups are compared"
    if not chosen:
        return f"because no column holds a wider unit with one value of {' or '.join(covariates)}"
    causes = [
        f"{one.covariate} {'never' if one.exact else 'seldom'} changes within one {one.unit}"
        for one in found
        if any(one.unit == other.unit for other in chosen)
    ]
    return f"because {', and '.join(causes)}"
