"""The contexts of a few chosen words, gathered in one pass over the corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from alcembed.corpus.encoded import LINE_END, UNKNOWN, EncodedCorpus, Ids
from alcembed.model.folder import Matrix, Vectors
from alcembed.runtime.progress import progress

CHUNK_TOKENS = 4_000_000
SAMPLED_INSTANCES = 100

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Instances:
    """The contexts of `words`, which are sorted ids, as one set of vectors sees them.

    `means` pools all instances, as the fit of A does. `samples[word, instance]` has the ids near
    one of up to SAMPLED_INSTANCES random instances, with UNKNOWN wherever there is no known word.
    """

    words: Integers
    vectors: Vectors
    means: Matrix
    samples: Ids

    def means_of(self, words: Integers) -> Matrix:
        return self.means[np.searchsorted(self.words, words)]

    def sample_means_of(self, words: Integers, instances: int) -> Vectors:
        """What an analysis would get from only so many instances: the mean of their means."""
        windows = self.samples[np.searchsorted(self.words, words), :instances]
        known = windows != UNKNOWN
        sizes = known.sum(axis=2, keepdims=True)
        used = np.count_nonzero(sizes, axis=1, keepdims=True)
        weights = (known / np.maximum(sizes * used, 1))[known]
        return _add_up(np.nonzero(known)[0], windows[known], weights, len(words), self.vectors)


def gather_contexts(
    corpus: EncodedCorpus, words: Integers, models: Sequence[Vectors], window: int, seed: int
) -> list[Instances]:
    """The contexts of `words` under each set of vectors in `models`."""
    words = np.unique(words)
    wanted = _draw_instances(corpus.vocabulary.counts[words], seed)
    samples = np.full((*wanted.shape, 2 * window), UNKNOWN, dtype=np.int32)
    sums = [np.zeros((len(words), vectors.shape[1])) for vectors in models]
    seen, sizes = np.zeros((2, len(words)), dtype=np.int64)
    for rows, windows in _windows(corpus, words, window):
        here = np.bincount(rows, minlength=len(words))
        due = (wanted >= seen[:, None]) & (wanted < (seen + here)[:, None])
        samples[due] = windows[(wanted + (np.cumsum(here) - here - seen)[:, None])[due]]
        seen += here

        known = windows != UNKNOWN
        owners = rows[np.nonzero(known)[0]]
        sizes += np.bincount(owners, minlength=len(words))
        for total, vectors in zip(sums, models, strict=True):
            total += _add_up(owners, windows[known], np.ones(len(owners)), len(words), vectors)

    # An analysis skips an instance with no known word near it, so those go last.
    order = np.argsort((samples == UNKNOWN).all(axis=2), axis=1, kind="stable")
    samples = np.take_along_axis(samples, order[:, :, None], axis=1)
    return [
        Instances(words, vectors, total / np.maximum(sizes, 1)[:, None], samples)
        for total, vectors in zip(sums, models, strict=True)
    ]


def _draw_instances(counts: Integers, seed: int) -> Integers:
    """For each word, which of its instances to keep, in random order; -1 once it has no more."""
    random = np.random.default_rng(seed)
    wanted = np.full((len(counts), SAMPLED_INSTANCES), -1)
    for row, count in zip(wanted, counts, strict=True):
        row[:count] = random.choice(count, min(count, SAMPLED_INSTANCES), replace=False)
    return wanted


def _windows(corpus: EncodedCorpus, words: Integers, window: int) -> Iterator[tuple[Integers, Ids]]:
    """For each chunk's instances, sorted by word: the word's place in `words`, and the ids near."""
    # UNKNOWN and LINE_END are negative, and so index the two spare places at the end.
    is_chosen = np.zeros(len(corpus.vocabulary) + 2, dtype=bool)
    is_chosen[words] = True
    distances = np.arange(1, window + 1)
    length = len(corpus.ids)
    with progress("held-out contexts", length, "words") as advance:
        for start in range(0, length, CHUNK_TOKENS):
            stop = min(start + CHUNK_TOKENS, length)
            ids = read_with_margin(corpus, start, stop, window)
            positions = np.flatnonzero(is_chosen[ids[window:-window]]) + window
            positions = positions[np.argsort(ids[positions], kind="stable")]
            sides = ids[positions[:, None, None] + np.array([-distances, distances])]
            sides[np.logical_or.accumulate(sides == LINE_END, axis=2)] = UNKNOWN
            yield np.searchsorted(words, ids[positions]), sides.reshape(-1, 2 * window)
            advance(stop - start)


def read_with_margin(corpus: EncodedCorpus, start: int, stop: int, margin: int) -> Ids:
    """The ids of a span and `margin` more on each side, with line ends beyond the corpus."""
    ids = corpus.ids[max(start - margin, 0) : stop + margin]
    before = max(margin - start, 0)
    after = stop - start + 2 * margin - before - len(ids)
    return np.pad(ids, (before, after), constant_values=LINE_END) if before or after else ids


def _add_up(
    rows: Integers, ids: Ids, weights: NDArray[np.floating], height: int, vectors: Vectors
) -> Vectors:
    # Weights of any other type would make SciPy copy all the vectors to match.
    cells = (weights.astype(np.float32), (rows, ids))
    return csr_array(cells, shape=(height, len(vectors))) @ vectors
