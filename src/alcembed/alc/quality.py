"""How well a transform rebuilds the vectors of words from their contexts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from alcembed.alc.equations import Means
from alcembed.alc.intervals import Interval, mean_interval, share_interval
from alcembed.errors import AlcembedError
from alcembed.model.folder import Matrix, Vectors
from alcembed.model.nearest import COSINES_A_BLOCK, cosines, unit

# Percentiles of the words, from the rarest to the most frequent.
ABOVE_MEDIAN = (50, 100)
LOWER_QUARTILE = (20, 30)
# The fit without the held-out words should be nearly the fit with them.
MOST_HELD_OUT = 1 / 20
FEWEST_HELD_OUT = 2
# Cosines this close may differ by rounding alone.
_TIE = 1e-6

WordIds = NDArray[np.int64]


@dataclass(frozen=True)
class Quality:
    """Mean cosines with the trained vectors, of ALC and of two baselines that need no transform.

    `margin` is ALC's lead over the mean of all vectors, which knows nothing of the word.
    `self_retrieval` is the share of words whose ALC embedding is nearest to their own vector.
    """

    words: int
    mean_cosine: float
    interval: Interval
    context_mean_cosine: float
    mean_vector_cosine: float
    margin: float
    margin_interval: Interval
    self_retrieval: float
    self_retrieval_interval: Interval


def draw_held_out(
    counts: NDArray[np.integer], size: int, seed: int, band: tuple[int, int] = ABOVE_MEDIAN
) -> WordIds:
    """Random words from a band of frequency. Words with a count of zero are in no band."""
    ranked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    if len(ranked) < FEWEST_HELD_OUT:
        raise AlcembedError("The text has too few known words to hold any out. Use more text.")
    size = max(min(size, int(len(ranked) * MOST_HELD_OUT)), FEWEST_HELD_OUT)
    stop, start = (len(ranked) * (100 - percentile) // 100 for percentile in band)
    # The band of a tiny vocabulary is widened until it has enough words.
    start = min(start, len(ranked) - size)
    pool = ranked[start : max(stop, start + size)]
    return np.sort(np.random.default_rng(seed).choice(pool, size, replace=False))


def embed(means: Means, transform: Matrix) -> NDArray[np.float64]:
    # A damaged transform gives rows that are not finite, which then score zero.
    with np.errstate(all="ignore"):
        return means @ transform.T


def judge(transform: Matrix, words: WordIds, word_means: Means, vectors: Vectors) -> Quality:
    """The quality of a transform on `words`, whose context means are the rows of `word_means`."""
    embeddings, trained = embed(word_means, transform), vectors[words]
    found = cosines(embeddings, trained)
    baseline = cosines(vectors.mean(axis=0, dtype=np.float64), trained)
    retrieved = int(np.sum(retrieves(embeddings, words, vectors)))
    return Quality(
        words=len(words),
        mean_cosine=float(found.mean()),
        interval=mean_interval(found),
        context_mean_cosine=float(cosines(word_means, trained).mean()),
        mean_vector_cosine=float(baseline.mean()),
        margin=float((found - baseline).mean()),
        margin_interval=mean_interval(found - baseline),
        self_retrieval=retrieved / len(words),
        self_retrieval_interval=share_interval(retrieved, len(words)),
    )


def retrieves(embeddings: Means, words: WordIds, vectors: Vectors) -> NDArray[np.bool_]:
    """Whether each word's own vector is the nearest to its embedding. A tie goes against it.

    A word leaves the search once it is beaten, which spares much of the work.
    """
    directions = unit(embeddings).astype(np.float32)
    bars = cosines(directions, vectors[words]) - _TIE
    unbeaten = np.count_nonzero(directions, axis=1) > 0
    step = max(COSINES_A_BLOCK // max(len(words), 1), 1)
    for first in range(0, len(vectors), step):
        scores = directions[unbeaten] @ unit(vectors[first : first + step]).T
        places = words[unbeaten] - first
        here = np.flatnonzero((places >= 0) & (places < step))
        scores[here, places[here]] = -np.inf
        unbeaten[unbeaten] = scores.max(axis=1) < bars[unbeaten]
    return unbeaten


def own_ranks(embeddings: Means, words: WordIds, directions: Vectors) -> NDArray[np.int64]:
    """Each word's place among the `directions` nearest to its embedding. A tie goes against it."""
    scores = unit(embeddings).astype(np.float32) @ directions.T
    return np.sum(scores >= scores[np.arange(len(words)), words, None], axis=1)
