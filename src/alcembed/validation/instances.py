"""The contexts of a few chosen words, gathered in one pass over the corpus."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from alcembed.alc.means import ContextSums, indexed_chunks
from alcembed.alc.samples import CHUNK_TOKENS, WindowSample
from alcembed.corpus.encoded import UNKNOWN, EncodedCorpus, Ids
from alcembed.corpus.positions import Integers
from alcembed.model.folder import Matrix, Vectors

SAMPLED_INSTANCES = 100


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
        # Weights of any other type would make SciPy copy all the vectors to match.
        cells = (weights.astype(np.float32), (np.nonzero(known)[0], windows[known]))
        return csr_array(cells, shape=(len(words), len(self.vectors))) @ self.vectors


def gather_contexts(
    corpus: EncodedCorpus, words: Integers, models: Sequence[Vectors], window: int, seed: int
) -> list[Instances]:
    """The contexts of `words` under each set of vectors in `models`."""
    words = np.unique(words)
    sample = WindowSample(words, corpus.vocabulary.counts[words], SAMPLED_INSTANCES, window, seed)
    chosen = np.isin(np.arange(len(corpus.vocabulary)), words)
    sums = [ContextSums(vectors, chosen) for vectors in models]
    for text in indexed_chunks(corpus.ids, chosen, window, CHUNK_TOKENS, show_progress=True):
        sample.add(text)
        for total in sums:
            total.add(text)

    # An analysis skips an instance with no known word near it, so those go last.
    order = np.argsort((sample.near == UNKNOWN).all(axis=2), axis=1, kind="stable")
    samples = np.take_along_axis(sample.near, order[:, :, None], axis=1)
    return [
        Instances(words, vectors, total.means(), samples)
        for total, vectors in zip(sums, models, strict=True)
    ]
