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
from alcembed.corpus.encoded import LINE_END, UNKNOWN
from alcembed.errors import AlcembedError, require_at_least
from alcembed.model.folder import Matrix
from alcembed.runtime.parallel import available_cores
from alcembed.settings import AlcSettings, Weighting
from alcembed.settings_check import validated

HELD_OUT = 1000


def refit(
    corpus: Corpus, shipped: Matrix, window: int, weighting: Weighting, seed: int
) -> tuple[Matrix, Result]:
    """The local A, and both matrices' quality on words that a second local fit leaves out."""
    validated(AlcSettings, {"window": window, "weighting": weighting}, "refit")
    require_at_least(0, seed=seed)
    known = corpus.word_ids >= 0
    # Types that share a row of the model are one word.
    local_ids = np.full(len(known), UNKNOWN, np.int32)
    local_ids[known], rows = pd.factorize(corpus.word_ids[known])
    ids = np.insert(local_ids[corpus.tokens], corpus.bounds[1:], LINE_END)
    vectors = corpus.space.vectors[rows]
    counts = np.bincount(local_ids[known], corpus.counts[known]).astype(np.int64)
    held_out = draw_held_out(counts, HELD_OUT, seed)
    means = context_means(ids, vectors, window, available_cores())
    try:
        equations = Equations.to_fit(vectors, means, counts, weighting)
    except AlcembedError as error:
        raise AlcembedError(
            f"{len(corpus.tokens):,} tokens with {len(counts):,} known words cannot determine an A "
            f"of {len(shipped)} dimensions. Keep the model's own A, or add text."
        ) from error
    others = equations.without(vectors[held_out], means[held_out], counts[held_out], weighting)
    before, local = (
        judge(a, held_out, means[held_out], vectors) for a in (shipped, others.solve())
    )
    table = pd.DataFrame([_row("shipped", before), _row("local", local)])
    return equations.solve(), Result("refit", table, notes=_doubts(before, local))


def refit_positional(corpus: Corpus, window: int, seed: int) -> PositionalEstimator:
    """`window` is that of the words' profiles. A word that the corpus lacks gets one too."""
    vectors, folder = corpus.space.vectors, corpus.space.folder
    ids = np.insert(corpus.word_ids.astype(np.int32)[corpus.tokens], corpus.bounds[1:], LINE_END)
    counts = np.bincount(ids[ids >= 0], minlength=len(vectors))
    means = filled_in(context_means(ids, vectors, window, available_cores()), counts, vectors)
    kind = folder.record["kind"] if folder else None
    return fit_positional(ids, counts, vectors, profiles_of(means, counts), kind, seed)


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


def _doubts(shipped: Quality, local: Quality) -> list[str]:
    """An A from little text gains cosine by sending every word towards the mean vector."""
    if local.mean_cosine < shipped.mean_cosine:
        doubt = f"a mean cosine of {local.mean_cosine:.3f} against {shipped.mean_cosine:.3f}"
    elif local.self_retrieval < shipped.self_retrieval:
        doubt = f"{local.self_retrieval:.1%} recognisable against {shipped.self_retrieval:.1%}"
    elif local.margin <= 0:
        doubt = "no better than the mean of all vectors"
    else:
        return []
    return [f"The local A does not improve on the shipped one for held-out words: {doubt}."]
