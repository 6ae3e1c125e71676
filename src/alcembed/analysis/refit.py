"""Fitting A on the user's own corpus, and comparing it with the one that came with the model."""

import numpy as np
import pandas as pd

from alcembed.alc.fit import context_means, solve_transform
from alcembed.analysis.corpus import Corpus
from alcembed.analysis.results import Result
from alcembed.analysis.space import require_at_least
from alcembed.corpus.encoded import LINE_END, UNKNOWN
from alcembed.errors import AlcembedError
from alcembed.formats.model_folder import Matrix
from alcembed.parallel import available_cores
from alcembed.settings import Weighting
from alcembed.validation.quality import draw_held_out, held_out_quality, judge

HELD_OUT = 1000
MAX_WINDOW = 100


def refit(
    corpus: Corpus, shipped: Matrix, window: int, weighting: Weighting, seed: int
) -> tuple[Matrix, Result]:
    """The local A, and both matrices' quality on words that a second local fit leaves out."""
    require_at_least(1, window=window)
    require_at_least(0, seed=seed)
    if weighting != "log":
        require_at_least(1, **{"weighting, unless 'log',": weighting})
    if window > MAX_WINDOW:
        raise AlcembedError(f"A is fitted with a window of up to {MAX_WINDOW}.")
    known = corpus.word_ids >= 0
    local_ids = np.where(known, known.cumsum() - 1, UNKNOWN).astype(np.int32)
    ids = np.insert(local_ids[corpus.tokens], corpus.bounds[1:], LINE_END)
    vectors, counts = corpus.space.vectors[corpus.word_ids[known]], corpus.counts[known]
    held_out = draw_held_out(counts, HELD_OUT, seed)
    means = context_means(ids, vectors, window, available_cores())
    try:
        transform = solve_transform(vectors, means, counts, weighting)
        local = held_out_quality(vectors, means, counts.astype(np.int64), weighting, held_out)
    except AlcembedError as error:
        raise AlcembedError(
            f"{len(corpus.tokens):,} tokens with {len(counts):,} known words cannot determine an A "
            f"of {len(shipped)} dimensions. Keep the model's own A, or add text."
        ) from error
    before = judge(shipped, held_out, means[held_out], vectors)
    table = pd.DataFrame(
        [
            (name, found.words, found.mean_cosine, *found.interval, found.self_retrieval)
            for name, found in (("shipped", before), ("local", local))
        ],
        columns=["transform", "words", "mean_cosine", "ci_low", "ci_high", "self_retrieval"],
    )
    notes = []
    if local.mean_cosine < before.mean_cosine:
        notes.append(
            f"The local A rebuilds held-out words worse than the shipped one (mean cosine "
            f"{local.mean_cosine:.3f} against {before.mean_cosine:.3f}). Keep the shipped one."
        )
    return transform, Result("refit", table, notes=notes)
