import numpy as np
import pytest
from gensim.models.fasttext import ft_ngram_hashes

from alcembed.corpus.encoded import LINE_END
from alcembed.fasttext.kernel import Model, make_workspace, train_centers
from alcembed.fasttext.ngrams import ngram_buckets
from alcembed.fasttext.sampling import draw_centers
from alcembed.fasttext.shared_rows import share_rows
from alcembed.kernels.rows import zero_rows
from alcembed.settings import FastTextSettings
from tests.support.corpora import STEMS

WORDS = [stem + ending for stem in STEMS for ending in ("", "a", "ien")]


@pytest.mark.parametrize(("shortest", "longest"), [(3, 6), (1, 2), (5, 5)])
def test_buckets_equal_gensims(shortest, longest):
    ngrams = ngram_buckets(WORDS, FastTextSettings(min_ngram=shortest, max_ngram=longest))
    assert [each.tolist() for each in np.split(ngrams.items, ngrams.starts[1:-1])] == [
        ft_ngram_hashes(word, shortest, longest, 2_000_000) for word in WORDS
    ]


def numpy_twin(inputs, outputs, parts_of, centers, table, rate, batch, shared, negatives):
    """Pair by pair, with a row for each word and each bucket, as fastText has."""
    for number, start in enumerate(range(0, len(centers.words), batch)):
        drawn = table[(number * shared + np.arange(shared)) % len(table)]
        old_inputs, old_outputs = inputs.copy(), outputs.copy()
        for center in range(start, min(start + batch, len(centers.words))):
            parts = parts_of[centers.words[center]]
            hidden = old_inputs[parts].mean(axis=0)
            for place in range(centers.firsts[center], centers.lasts[center] + 1):
                if place == center:
                    continue
                context = centers.words[place]
                others = [(word, 0, negatives / shared) for word in drawn if word != context]
                for word, label, weight in [(context, 1, 1), *others]:
                    step = rate * weight * (label - 1 / (1 + np.exp(-hidden @ old_outputs[word])))
                    np.add.at(inputs, parts, step * old_outputs[word])
                    outputs[word] += step * hidden


@pytest.mark.parametrize(
    ("dim", "window", "shared", "buckets"), [(5, 2, 8, 50), (70, 7, 20, 10**6)]
)
def test_kernel_equals_its_numpy_twin(dim, window, shared, buckets):
    rng = np.random.default_rng(0)
    ngrams = ngram_buckets(WORDS, FastTextSettings(buckets=buckets))
    rows, parts = share_rows(ngrams)
    bucket_parts = len(WORDS) + np.searchsorted(parts.buckets, ngrams.items)
    parts_of = [[w, *own] for w, own in enumerate(np.split(bucket_parts, ngrams.starts[1:-1]))]
    inputs, outputs = (rng.normal(0, 0.1, (n, dim)) for n in (len(parts.rows), len(WORDS)))

    def as_shared_rows():
        weights = zero_rows(len(rows.sizes) + len(WORDS), dim)
        np.add.at(weights[:, :dim], parts.rows, inputs)
        weights[len(rows.sizes) :, :dim] = outputs
        return weights

    ids = rng.integers(len(WORDS), size=150, dtype=np.int32)
    ids[[20, 21, 23, 90, 99]] = LINE_END
    centers = draw_centers(ids, np.ones(len(WORDS), dtype=np.float32), window, rng)
    table = rng.integers(len(WORDS), size=101, dtype=np.int32)
    model, before = Model(as_shared_rows(), len(rows.sizes), rows, table, 3), as_shared_rows()

    train_centers(model, centers, 0.02, 0, make_workspace(model, 8, shared, window))
    numpy_twin(inputs, outputs, parts_of, centers, table, 0.02, 8, shared, 3)
    assert len(rows.sizes) < len(parts.rows) or buckets == 50
    assert np.abs(model.weights - before).max() > 0.05
    np.testing.assert_allclose(model.weights, as_shared_rows(), atol=2e-4)
