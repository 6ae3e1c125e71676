"""Which hits an analysis treats as dependent, and the line that tells the reader why."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from alcembed.alc.estimators import Estimator
from alcembed.analysis.search.background import Pools
from alcembed.analysis.search.covariates import DOCUMENT, Names, as_list
from alcembed.analysis.search.sample import Sample
from alcembed.analysis.search.units import Assignment, widest
from alcembed.analysis.statistics.partitions import count, crossed, lies_within, numbered
from alcembed.analysis.statistics.plan import Clusters
from alcembed.errors import AlcembedError
from alcembed.model.folder import Vectors
from alcembed.model.nearest import Indices

AUTO = "auto"
MAX_WAYS = 4
_HIT = "hit"
_FEWEST_EFFECTS = 20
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
    counts_copies: bool = False

    @classmethod
    def choose(
        cls,
        sample: Sample,
        cluster: Names,
        covariates: dict[str, bool],
        copies: bool = True,
        absorbed: Sequence[str] = (),
    ) -> Self:
        """`covariates` are those that the analysis compares, with True for the numbers."""
        if cluster == AUTO:
            found = cls._found(sample, covariates, absorbed)
            return found._with_own_copies(sample) if copies else found
        if len(names := as_list(cluster)) > MAX_WAYS:
            raise AlcembedError(f"Cluster by up to {MAX_WAYS} columns, not {len(names)}.")
        if not names:
            line = "Not clustered, as asked: all hits count as independent."
            return cls([_HIT], Clusters([np.arange(len(sample))], []), sample.units.documents, line)
        ways = [pd.factorize(sample.values(name))[0] for name in names]
        line = f"Clustered by {_counted(names, ways)}, as asked."
        columns = _of_documents(sample, names) or [sample.units.documents]
        return cls(names, Clusters(ways, []), crossed(*columns), line)

    @classmethod
    def _found(cls, sample: Sample, covariates: dict[str, bool], absorbed: Sequence[str]) -> Self:
        documents, units, corpus = sample.contexts.documents, sample.units, sample.contexts.corpus
        found = []
        for name, is_number in covariates.items():
            if sample.varies_by_hit(name):
                found += units.of_values(sample.values(name), documents, is_number)
            else:
                found += units.of(name, is_number)
        reasons = [
            f"{one.covariate} {'never' if one.exact else 'seldom'} changes within one {one.unit}"
            for one in found
        ]
        if not found and all(map(sample.varies_by_hit, covariates)):
            found = units.speeches(len(corpus.tokens) / len(corpus))
            reasons = ["the rows are short, and parts of these"] * len(found)
        for name in absorbed:
            # A fixed effect makes the residuals of the units within it dependent.
            for codes in _of_documents(sample, [name]):
                inner = [one.codes for one in found] or [units.documents]
                if count(codes) >= _FEWEST_EFFECTS and any(
                    lies_within(way, codes) for way in inner
                ):
                    found = [*found, Assignment(name, name, codes, True)]
                    reasons.append(f"each {name} has a fixed effect")
        chosen = widest(found)
        names = [one.unit for one in chosen] or [DOCUMENT]
        columns = [one.codes for one in chosen] or [units.documents]
        ways = [numbered(codes[documents]) for codes in columns]
        reason = ", and ".join(
            why for one, why in zip(found, reasons, strict=True) if one.unit in names
        )
        if not reason:
            varying = f"no column holds a wider unit with one value of {' or '.join(covariates)}"
            reason = varying if covariates else "no groups are compared"
        line = f"Clustered by {_counted(names, ways)}, because {reason}."
        return cls(names, Clusters(ways, []), crossed(*columns), line, True)

    def _with_own_copies(self, sample: Sample) -> Self:
        contexts, texts = sample.copies
        if not (repeated := len(sample) - count(contexts)):
            return self
        clusters = self.with_copies(self.clusters, contexts, texts)
        before, after = (_counted(self.names, own.units) for own in (self.clusters, clusters))
        whole = len(np.unique(sample.contexts.documents)) - count(texts)
        line = self.line.replace(before, after, 1)
        line += f" The copies count with their originals: {repeated:,} of the hits"
        line += f", {whole:,} of the documents." if whole else "."
        return replace(self, clusters=clusters, line=line)

    def with_copies(self, clusters: Clusters, contexts: Indices, texts: Indices) -> Clusters:
        """Copied `contexts` share a number, and so do the hits of copied documents in `texts`."""
        if count(contexts) == len(contexts):
            return clusters
        is_within = self.names == [DOCUMENT] and lies_within(clusters.units[0], texts)
        return Clusters([texts] if is_within else clusters.units, [texts, contexts])

    def of_hits_in(self, rows: Indices) -> Clusters:
        """For a sample of documents: the clusters of hits in these rows."""
        return (
            Clusters([np.arange(len(rows))], [])
            if self.names == [_HIT]
            else self.clusters.take(rows)
        )

    @property
    def unit(self) -> str:
        return " or ".join(self.names)

    def too_few(self, subject: str) -> str:
        """Why there is no test, and what the user can do."""
        own = self.names in ([DOCUMENT], [_HIT])
        return (
            f"No p-value or interval for {subject}: a group has too few clusters ({self.unit}) to "
            "tell a difference from chance. It takes about five in each. Merge groups or add text"
            + ("." if own else ". To speak of just these few, cluster by a smaller unit.")
        )

    def pools(
        self, sample: Sample, covariates: list[str], left_out: np.ndarray, estimator: Estimator
    ) -> Pools:
        """The text of each cluster, apart for each value of the covariates."""
        groups = crossed(np.zeros_like(self.of_documents), *_of_documents(sample, covariates))
        units = crossed(self.of_documents, groups)
        return Pools(sample.contexts.corpus, left_out, estimator, units, groups)

    def net_of_background(
        self, sample: Sample, covariates: list[str], rows: Indices
    ) -> Vectors | None:
        """The hits' embeddings, less that of the other text with their cluster and covariates."""
        if (background := sample.contexts.background) is None:
            return None
        pools = self.pools(sample, covariates, background.left_out, sample.estimator)
        net = sample.embeddings[rows]
        return net if pools.subtract(net, sample.contexts.documents[rows], background) else None

    def specific(self, sample: Sample, covariates: list[str]) -> Sample:
        """The sample net of its background, for an analysis that has asked for just that.

        Our own models know the embedding of their average text, which takes the background's place.
        Without it, a bare difference is nearest to rare words.
        """
        if (net := self.net_of_background(sample, covariates, np.arange(len(sample)))) is None:
            raise AlcembedError(f"{NO_BACKGROUND} Search whole texts for a word, or drop specific.")
        if folder := sample.space.folder:
            shares = folder.vocabulary.counts / folder.vocabulary.counts.sum()
            net += sample.estimator.embed_text(csr_array(shares[None], dtype=np.float32))
        return replace(sample, embeddings=net)


def _counted(names: list[str], ways: list[Indices]) -> str:
    return " and ".join(f"{name} ({count(way):,})" for name, way in zip(names, ways, strict=True))


def _of_documents(sample: Sample, names: list[str]) -> list[Indices]:
    """Numbers for all documents, for each of the columns that has a value a document."""
    table, own = sample.contexts.corpus.covariates, filterfalse(sample.varies_by_hit, names)
    return [numbered(pd.factorize(table.column(name))[0]) for name in own]
