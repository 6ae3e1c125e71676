"""Fitting the estimators on the user's own corpus, and comparing its A with the model's."""

import numpy as np
import pandas as pd

from alcembed.alc.equations import Equations
from alcembed.alc.means import context_means
from alcembed.alc.positional import PositionalEstimator
from alcembed.alc.positional_fit import filled_in, fit_positional, profiles_of
from alcembed.alc.quality import Quality, draw_held_out, judge
from alcembed.analysis.results.result import Result
from alcembed.analysis.search.corpus import Corpus
from alcembed.analysis.search.selection import Selection
from alcembed.corpus.encoded import LINE_END, UNKNOWN, Ids
from alcembed.errors import AlcembedError, require_at_least
from alcembed.model.folder import Matrix
from alcembed.model.nearest import Indices
from alcembed.runtime.parallel import available_cores
from alcembed.settings import AlcSettings, Weighting
from alcembed.settings_check import validated

HELD_OUT = 1000


def refit(
    corpus: Corpus,
    shipped: Matrix | None,
    selection: Selection,
    window: int,
    weighting: Weighting,
    seed: int,
) -> tuple[Matrix, Result]:
    """The local A, and both matrices' quality on words that a second local fit leaves out."""
    validated(AlcSettings, {"window": window, "weighting": weighting}, "refit")
    require_at_least(0, seed=seed)
    known = (corpus.word_ids >= 0) & ~selection.masks(corpus)[0]
    # Types that share a row of the model are one word.
    local_ids = np.full(len(known), UNKNOWN, np.int32)
    local_ids[known], rows = pd.factorize(corpus.word_ids[known])
    ids = _lines(corpus, local_ids, selection)
    vectors = corpus.space.vectors[rows]
    counts = np.bincount(local_ids[known], corpus.counts[known]).astype(np.int64)
    held_out = draw_held_out(counts, HELD_OUT, seed)
    means = context_means(ids, vectors, window, available_cores())
    try:
        equations = Equations.to_fit(vectors, means, counts, weighting)
    except AlcembedError as error:
        raise AlcembedError(
            f"{len(corpus.tokens):,} tokens with {len(counts):,} known words cannot determine an A "
            f"of {vectors.shape[1]} dimensions. "
            + ("Add text." if shipped is None else "Keep the model's own A, or add text.")
        ) from error
    others = equations.without(vectors[held_out], means[held_out], counts[held_out], weighting)
    # Vectors without an A can still be averaged, which is what a local A has to beat.
    name, rival = ("none", np.eye(vectors.shape[1])) if shipped is None else ("shipped", shipped)
    before, local = (judge(a, held_out, means[held_out], vectors) for a in (rival, others.solve()))
    table = pd.DataFrame([_row(name, before), _row("local", local)])
    notes = _doubts(before, local, "plain averaging" if shipped is None else "the shipped one")
    return equations.solve(), Result("refit", table, notes=notes)


def refit_positional(
    corpus: Corpus, selection: Selection, window: int, seed: int
) -> PositionalEstimator:
    """`window` is that of the words' profiles. A word that the corpus lacks gets one too."""
    vectors, folder = corpus.space.vectors, corpus.space.folder
    ids = _lines(corpus, corpus.word_ids, selection)
    counts = np.bincount(ids[ids >= 0], minlength=len(vectors))
    means = filled_in(context_means(ids, vectors, window, available_cores()), counts, vectors)
    kind = folder.record["kind"] if folder else None
    return fit_positional(ids, counts, vectors, profiles_of(means, counts), kind, seed)


def _lines(corpus: Corpus, ids: Indices, selection: Selection) -> Ids:
    """The documents in the types' `ids`, with the same words in each window as a search has."""
    left_out, gives_way = selection.masks(corpus)
    places = np.flatnonzero(~gives_way[corpus.tokens])
    kept = np.where(left_out, UNKNOWN, ids).astype(np.int32)[corpus.tokens[places]]
    return np.insert(kept, np.searchsorted(places, corpus.bounds[1:]), LINE_END)


def _row(name: str, quality: Quality) -> dict[str, object]:
    return {
        "transform": name,
        "words": quality.words,
        "mean_cosine": quality.mean_cosine,
        "ci_low": quality.interval[0],
        "ci_high": quality.interval[1],
        "baseline": quality.mean_vector_cosine,
        "self_retrieval": quality.self_retrieval,
    }


def _doubts(shipped: Quality, local: Quality, rival: str) -> list[str]:
    """An A from little text gains cosine by sending every word towards the mean vector."""
    if local.mean_cosine < shipped.mean_cosine:
        doubt = f"a mean cosine of {local.mean_cosine:.3f} against {shipped.mean_cosine:.3f}"
    elif local.self_retrieval < shipped.self_retrieval:
        doubt = f"{local.self_retrieval:.1%} recognisable against {shipped.self_retrieval:.1%}"
    elif local.margin <= 0:
        doubt = "no better than the mean of all vectors"
    else:
        return []
    return [f"The local A does not improve on {rival} for held-out words: {doubt}."]
