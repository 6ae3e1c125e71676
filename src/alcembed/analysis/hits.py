"""The contexts of a pattern, and every analysis that can be asked of them."""

import html
import os
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from alcembed.alc.estimators import Estimator
from alcembed.analysis import defaults, passages, ratio, senses, similarity
from alcembed.analysis.comparison import Comparison
from alcembed.analysis.regressions import Regressions
from alcembed.analysis.results.result import Result, Senses, stacked
from alcembed.analysis.search.added_covariates import assigned
from alcembed.analysis.search.chosen_words import Words, word_vectors
from alcembed.analysis.search.contexts import Contexts
from alcembed.analysis.search.corpus import Corpus
from alcembed.analysis.search.covariates import DOCUMENT, Names, as_list
from alcembed.analysis.search.sample import Sample
from alcembed.analysis.search.summary import Summary
from alcembed.analysis.similarity import Candidates
from alcembed.analysis.statistics.resampling import Resampling
from alcembed.documents.formats import name_key
from alcembed.documents.printed import html_block
from alcembed.errors import AlcembedError
from alcembed.model.folder import Vectors
from alcembed.runtime.files import Record


@dataclass(frozen=True, eq=False, repr=False)
class Hits(Regressions):
    """`by` takes covariates or periods (day, week, month, quarter, half, year) of the dates.

    `cluster` is the unit that intervals and tests treat as independent. "auto" finds the one that
    each covariate is assigned to. Or name a column, several, "document", or None for the hit.
    `rolling` pools that many periods around each. `specific` takes out each group's general style.
    """

    @classmethod
    def embed(cls, found: Contexts, summary: Summary, estimator: Estimator) -> Self:
        kept = found.select(found.has_known_word())
        summary = summary.after_dropping(kept, "no context word that the model knows")
        return cls(Sample(kept, kept.embed(estimator), estimator), summary)

    def __len__(self) -> int:
        return len(self.sample)

    def __repr__(self) -> str:
        return repr(self.summary)

    def _repr_html_(self) -> str:
        lines = html.escape(repr(self)).replace("\n", "<br>")
        return html_block(f"<p>{lines}</p>") + self.quotes(n=defaults.CONTEXTS)._repr_html_()

    @property
    def facts(self) -> Record:
        return {"documents": self.sample.contexts.corpus.facts, "hits": self.summary.facts}

    @property
    def embeddings(self) -> Vectors:
        """A row for each row of `table`."""
        return self.sample.embeddings

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each hit: its document's number and covariates, the match and the context."""
        contexts, rows = self.sample.contexts, np.arange(len(self))
        covariates = contexts.corpus.covariates
        own = pd.DataFrame({"match": contexts.forms(rows), "context": contexts.texts(rows)})
        own.insert(0, DOCUMENT, contexts.documents + 1)
        theirs = covariates.frame[covariates.names].take(contexts.documents)
        theirs = theirs.rename(columns={name: f"{name}_covariate" for name in own})
        return own.join(theirs.reset_index(drop=True)).assign(**self.sample.columns)

    def where(self, mask: Any = None, /, **allowed: Any) -> Self:
        """The hits with these values, as in `where(party=["D", "R"], year=2020)`, or of a mask."""
        hits = self
        if mask is not None:
            if (mask := np.asarray(mask)).dtype != bool or mask.shape != (len(self),):
                raise AlcembedError("A mask has True or False for each row of hits.table.")
            hits = hits._of(replace(self.sample.select(mask), is_masked=True), "False in the mask")
        for name, wanted in allowed.items():
            hits = hits._of(hits.sample.where(name, wanted), f"another {name}")
        return hits

    def dropna(self, *names: str) -> Self:
        """The hits that have a value for each of these covariates."""
        if not names:
            raise AlcembedError("Name the covariates that the hits must have.")
        hits = self
        for name in names:
            hits = hits._of(hits.sample.where(name), f"no {name}")
        return hits

    def assign(self, /, **values: Any) -> Self:
        """The hits with more covariates, as in `assign(post="date >= '2020-03-14'")`.

        Each is an expression, a function of the documents' table, or a value a document or a hit.
        """
        hits = self
        for name, value in values.items():
            contexts = hits.sample.contexts
            column = assigned(contexts.corpus.covariates, name, value, contexts.documents)
            own = {k: v for k, v in hits.sample.columns.items() if name_key(k) != name_key(name)}
            if len(column) == len(contexts.corpus):
                hits = hits._in(
                    contexts.corpus.with_covariates(column.to_frame(name), {name: value})
                )
            else:
                own[name] = column
            hits = replace(hits, sample=replace(hits.sample, columns=own))
        return hits

    def join(self, table: pd.DataFrame | str | os.PathLike[str], on: Names, **reading: Any) -> Self:
        """The hits with the columns of a table or file that has a row for each speaker, say."""
        return self._in(self.sample.contexts.corpus.join(table, on, **reading))

    def _in(self, corpus: Corpus) -> Self:
        contexts = replace(self.sample.contexts, corpus=corpus)
        return replace(self, sample=replace(self.sample, contexts=contexts))

    def _of(self, sample: Sample, reason: str) -> Self:
        return type(self)(sample, self.summary.after_choosing(sample.contexts, reason))

    def group_embeddings(self, by: Names = None) -> pd.DataFrame:
        """Each group's mean embedding, with a column for each dimension."""
        groups = self.sample.groups(as_list(by))
        rows = (pd.DataFrame(self.sample.mean(group)[None]).add_prefix("x") for group in groups)
        return stacked(list(zip(groups, rows, strict=True)))

    def neighbors(
        self,
        by: Names = None,
        n: int = defaults.NEIGHBORS,
        *,
        candidates: Candidates = None,
        stem: bool = False,
        specific: bool = False,
        rolling: int = defaults.ROLLING,
        cluster: Names = defaults.CLUSTER,
        bootstraps: int = defaults.BOOTSTRAPS,
        level: float = defaults.LEVEL,
        seed: int = defaults.SEED,
    ) -> Result:
        """Each group's nearest words, among all, those of the "contexts" or "corpus", or a list.

        With `stem`, the nearest form of a word stands for all its forms.
        """
        resampling = Resampling(bootstraps, 0, level, seed)
        compared = Comparison.of(self.sample, by, cluster, specific, rolling)
        return similarity.neighbors(compared, n, candidates, stem, resampling)

    def similarity(
        self,
        words: Words,
        by: Names = None,
        *,
        specific: bool = False,
        rolling: int = defaults.ROLLING,
        cluster: Names = defaults.CLUSTER,
        bootstraps: int = defaults.BOOTSTRAPS,
        level: float = defaults.LEVEL,
        seed: int = defaults.SEED,
    ) -> Result:
        """Each group's cosine with each word, or with the named lists or vectors of a mapping."""
        resampling = Resampling(bootstraps, 0, level, seed)
        notes: list[str] = []
        vectors = word_vectors(self.sample.space, words, notes)
        compared = Comparison.of(self.sample, by, cluster, specific, rolling)
        return similarity.similarity(compared, vectors, resampling, notes)

    def ratio(
        self,
        by: str,
        numerator: object = None,
        n: int = defaults.NEIGHBORS,
        *,
        over: Names = None,
        rolling: int = defaults.ROLLING,
        words: Words | None = None,
        candidates: Candidates = None,
        stem: bool = False,
        specific: bool = False,
        cluster: Names = defaults.CLUSTER,
        bootstraps: int = defaults.BOOTSTRAPS,
        permutations: int = defaults.PERMUTATIONS,
        level: float = defaults.LEVEL,
        seed: int = defaults.SEED,
    ) -> Result:
        """One group's cosine over the other's, for both groups' `n` neighbours or for `words`.

        `over` repeats that in each period, or in each group of another column.
        """
        resampling = Resampling(bootstraps, permutations, level, seed)
        notes: list[str] = []
        vectors = None if words is None else word_vectors(self.sample.space, words, notes)
        compared = Comparison.of(self.sample, [by], cluster, specific, rolling, as_list(over))
        if stem:
            candidates = similarity.one_for_each_stem(compared.sample, candidates)
        return ratio.ratio(compared, numerator, n, candidates, vectors, resampling, notes)

    def quotes(
        self, by: Names = None, n: int | None = None, *, width: int = defaults.QUOTED_WORDS
    ) -> Result:
        """All hits, or each group's first `n`, in their original text with `width` words a side."""
        return passages.first_quotes(self.sample, as_list(by), n, width)

    def nearest_contexts(
        self,
        by: Names = None,
        n: int = defaults.CONTEXTS,
        *,
        within_group: bool = True,
        width: int = defaults.QUOTED_WORDS,
    ) -> Result:
        """The contexts nearest to each group's embedding, from the group's own or from all."""
        return passages.nearest_contexts(self.sample, as_list(by), n, within_group, width)

    def senses(
        self,
        k: int = defaults.SENSES,
        n: int = defaults.NEIGHBORS,
        *,
        candidates: Candidates = None,
        seed: int = defaults.SEED,
    ) -> Senses:
        """Cluster the hits into `k` senses, the largest first, each with its `n` neighbours."""
        return senses.senses(self.sample, self.table, k, n, candidates, seed)
