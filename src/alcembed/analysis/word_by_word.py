"""One regression for each of many words, with all that they have in common done once."""

import multiprocessing
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from alcembed.analysis.results.result import Unanswerable
from alcembed.analysis.search.background import Background
from alcembed.analysis.search.contexts import Contexts
from alcembed.analysis.search.copies import copied_contexts, copied_documents
from alcembed.analysis.search.every_word import Target
from alcembed.analysis.search.sample import Group
from alcembed.analysis.search.surroundings import Surroundings
from alcembed.analysis.search.tabulated import Tabulated
from alcembed.analysis.specification import Planned, Specification
from alcembed.analysis.statistics.discoveries import FEW_SIGNS
from alcembed.analysis.statistics.flips import NullScores, reaching
from alcembed.analysis.statistics.jackknife import stata_variances
from alcembed.analysis.statistics.least_squares import squares
from alcembed.analysis.statistics.partitions import numbered
from alcembed.analysis.statistics.resampling import Resampling
from alcembed.model.folder import Vectors
from alcembed.model.nearest import Indices
from alcembed.runtime.parallel import available_cores
from alcembed.runtime.workers import process_map

COLUMNS = [
    *("word", "term", "hits", "clusters"),
    *("squared_norm_debiased", "p_value", "unreached"),
    *("specific_norm", "specific_p_value", "specific_unreached"),
]
_HITS_A_BATCH = 20_000
# A word with more takes over 0.7 GB, so it runs alone and is embedded twice instead of copied.
_MOST_HITS_SIDE_BY_SIDE = 250_000
_MOST_WORKERS = 8

Row = tuple[Any, ...]
# Forked workers find their work here, without its being pickled.
_running: dict[int, "WordByWord"] = {}


class WordByWord:
    """The `specification` is of the chosen documents, each as one row."""

    def __init__(
        self, specification: Specification, around: Surroundings, resampling: Resampling
    ) -> None:
        self._specification, self._around, self._resampling = specification, around, resampling
        sample, corpus = specification.sample, around.corpus
        self._rows = np.full(len(corpus), -1)
        self._rows[sample.contexts.documents] = np.arange(len(sample))
        self._estimator, self._pools = Tabulated.of(sample.estimator, corpus), None
        if specification.options.specific:
            self._pools = specification.clustering.pools(
                sample, specification.covariates, around.left_out, self._estimator
            )
            self._pools.embed_all()

    def run(self, targets: list[Target]) -> tuple[pd.DataFrame, dict[str, str]]:
        """A table with `COLUMNS`, and the reason for each word that has no row.

        The `unreached` columns hold the scores of the tests that no draw has reached.
        """
        self._targets = sorted(targets, key=lambda target: -len(target.starts))
        sizes = np.array([len(target.starts) for target in self._targets], int)
        large = int(np.sum(sizes > _MOST_HITS_SIDE_BY_SIDE))
        batches = np.cumsum(sizes + 200) // _HITS_A_BATCH
        cuts = [*range(large), *np.flatnonzero(np.diff(batches, prepend=-1)), large, len(sizes)]
        ranges = list(pairwise(sorted(set(cuts))))
        answers = [self.batch(own) for own in ranges[:large]]
        # Elsewhere a worker would have to import the user's script, and be sent the corpus.
        forks = sys.platform == "linux" and not multiprocessing.current_process().daemon
        workers = min(available_cores(), _MOST_WORKERS, len(ranges) // 4) if forks else 1
        _running[id(self)] = self
        try:
            with threadpool_limits(1), process_map(max(workers, 1)) as mapped:
                answers += mapped(partial(_batch_of, id(self)), ranges[large:])
        finally:
            del _running[id(self)]
        table = pd.DataFrame([row for rows, _ in answers for row in rows], columns=COLUMNS)
        return table, {word: why for _, refusals in answers for word, why in refusals.items()}

    def batch(self, places: tuple[int, int]) -> tuple[list[Row], dict[str, str]]:
        targets, corpus = self._targets[slice(*places)], self._around.corpus
        spans = [target.spans for target in targets]
        backgrounds = [Background.of(self._around, s, corpus.document_of(s[:, 0])) for s in spans]
        chosen = [own.spans[self._rows[own.documents] >= 0] for own in backgrounds]
        found = Contexts.of(self._around, np.concatenate(chosen), backgrounds[0])
        words = np.repeat(np.arange(len(targets)), list(map(len, chosen)))
        bounds = np.searchsorted(words[usable := found.has_known_word()], range(len(targets) + 1))
        found, rows, refusals = found.select(usable), [], {}
        specification = self._specification
        is_copied = (
            len(found)
            and specification.clustering.counts_copies
            and not specification.options.as_context
        )
        copies = copied_contexts(found, found.documents) if is_copied else None
        is_large = len(targets) == 1 and len(found) > _MOST_HITS_SIDE_BY_SIDE
        embeddings = None if is_large or not len(found) else found.embed(self._estimator)

        def embedded(hits: Indices) -> Vectors:
            if embeddings is not None:
                return embeddings[hits]
            return found.select(np.bincount(hits, None, len(found)) > 0).embed(self._estimator)

        for target, background, (start, stop) in zip(
            targets, backgrounds, pairwise(bounds), strict=True
        ):
            hits = np.arange(start, stop)
            try:
                own = self._regress(
                    target.name, hits, found.documents, copies, background, embedded
                )
                rows += list(own)
            except Unanswerable as refusal:
                refusals[target.name] = str(refusal)
        return rows, refusals

    def _regress(
        self,
        word: str,
        hits: Indices,
        documents: Indices,
        copies: Indices | None,
        background: Background,
        embedded: Callable[[Indices], Vectors],
    ) -> Iterator[Row]:
        if not len(hits):
            raise Unanswerable("No context has a word that the model knows.")
        group, clustering = (
            Group({"word": word}, self._rows[documents[hits]]),
            self._specification.clustering,
        )
        clusters = clustering.of_hits_in(group.rows)
        if copies is not None:
            contexts = numbered(copies[hits])
            clusters = clustering.with_copies(
                clusters, contexts, copied_documents(group.rows, contexts)
            )
        planned = self._specification.planned(group, clusters)
        hits, design = hits[planned.kept], planned.design
        plain = self._tests(planned, embedded(hits))
        specific = [(np.nan, np.nan, None)] * len(plain)
        if self._pools and self._pools.subtract(net := embedded(hits), documents[hits], background):
            specific = self._tests(planned, net)
        for term, own, of_net in zip(design.reported, plain, specific, strict=True):
            yield word, design.terms[term], len(hits), planned.clusters, *own, *of_net

    def _tests(self, planned: Planned, embeddings: Vectors) -> list[Row]:
        fit, terms, draws = (
            planned.fit(embeddings),
            planned.design.reported,
            self._resampling.permutations,
        )
        noises, rng, rows = fit.noises(terms), self._resampling.generator(), list[Row]()
        norms = np.array([noise.debiased for noise in noises])
        if self._specification.options.as_context:
            norms = (squares(fit.coefficients) - stata_variances(fit))[terms]
        for norm, noise in zip(norms, noises, strict=True):
            if not draws or (scores := NullScores.of(noise)) is None:
                rows.append((norm, np.nan, None))
                continue
            reached = reaching(noise.squared_norm, scores.squared_norms(draws, rng))
            unreached = None if reached else scores.bundled(FEW_SIGNS)
            rows.append((norm, (1 + reached) / (1 + draws), unreached))
        return rows


def _batch_of(key: int, places: tuple[int, int]) -> tuple[list[Row], dict[str, str]]:
    return _running[key].batch(places)
