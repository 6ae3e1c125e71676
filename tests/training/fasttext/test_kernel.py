from itertools import permutations

import numpy as np
import pytest
from gensim.models.fasttext import ft_ngram_hashes

from alcembed.corpus.encoded import LINE_END
from alcembed.kernels.rows import zero_rows
from alcembed.kernels.simd import HAS_HALVES, for_kernels
from alcembed.model.ngrams import ngram_buckets
from alcembed.settings import FastTextSettings
from alcembed.training.fasttext.batch import SkipGram, make_batch
from alcembed.training.fasttext.damping import MAX_SCORE_CHANGE
from alcembed.training.fasttext.kernel import train_batches
from alcembed.training.fasttext.sampling import EMPTY, Layout, deal_batches, negative_weights
from alcembed.training.fasttext.shared_rows import share_rows
from tests.support.corpora import STEMS

WORDS = [stem + ending for stem in STEMS for ending in ("", "a", "ien")]
CENTER_LIMIT = np.float32(0.6)


@pytest.mark.parametrize(("shortest", "longest"), [(3, 6), (1, 2), (5, 5)])
def test_buckets_equal_gensims(shortest, longest):
    ngrams = ngram_buckets(WORDS, FastTextSettings(min_ngram=shortest, max_ngram=longest))
    assert [each.tolist() for each in np.split(ngrams.items, ngrams.starts[1:-1])] == [
        ft_ngram_hashes(word, shortest, longest, 2_000_000) for word in WORDS
    ]


def shares(moves, steps, repeats, limit):
    """The share of each row's move that keeps it within the limit."""
    change = repeats * (moves**2).sum(axis=1) / np.maximum(np.abs(steps).sum(axis=1), 1e-30)
    return (limit / np.maximum(change, limit))[:, None]


def numpy_twin(inputs, outputs, parts_of, batches, block, weights, rate, setback):
    """With a row for each word and each bucket, as fastText has. Returns the moves shortened."""
    damped = 0
    for words, lines in zip(*batches, strict=True):
        used, blocks = lines != EMPTY, np.arange(len(words)) // block
        hidden = np.array([inputs[parts_of[word]].mean(axis=0) for word in words])
        targets = outputs[words]
        chances = 1 / (1 + np.exp(-np.clip(hidden @ targets.T, -8, 8)))

        steps, each = np.zeros_like(chances), rate * block / (block - 1)
        for center, context in permutations(np.flatnonzero(used), 2):
            if blocks[center] == blocks[context] and lines[center] == lines[context]:
                others = used & (blocks != blocks[center])
                against = weights[words] * (others & (words != words[context]))
                steps[center] -= each * against / max(others.sum(), 1) * chances[center]
                steps[center, context] += each * (1 - chances[center, context])

        repeats, moves = (words[:, None] == words[used]).sum(axis=1), steps.T @ hidden
        target_shares = shares(moves, steps.T, repeats, MAX_SCORE_CHANGE)
        np.add.at(outputs, words, target_shares * moves)
        gradients = steps @ (targets - setback * target_shares * moves)
        center_shares = shares(gradients, steps, repeats, CENTER_LIMIT)
        for word, gradient in zip(words, center_shares * gradients, strict=True):
            np.add.at(inputs, parts_of[word], gradient)
        damped += (center_shares < 1).sum() + (target_shares < 1).sum()
    return damped


@pytest.mark.parametrize(
    ("dim", "window", "buckets", "spread", "setback", "is_damped", "dtype"),
    [
        (5, 2, 50, 0.1, 0, False, np.float32),
        (70, 6, 10**6, 0.5, 0.75, True, np.float32),
        (70, 6, 10**6, 0.5, 0.75, True, np.float16),
    ],
)
def test_kernel_equals_its_numpy_twin(dim, window, buckets, spread, setback, is_damped, dtype):
    if dtype == np.float16 and not HAS_HALVES:
        pytest.skip("this CPU trains in 32 bits only")
    rng, settings = np.random.default_rng(0), FastTextSettings(buckets=buckets, window=window)
    ngrams = ngram_buckets(WORDS, settings)
    shared, parts = share_rows(ngrams)
    bucket_parts = len(WORDS) + np.searchsorted(parts.buckets, ngrams.items)
    parts_of = [[w, *own] for w, own in enumerate(np.split(bucket_parts, ngrams.starts[1:-1]))]
    inputs, outputs = (rng.normal(0, spread, (n, dim)) for n in (len(parts.rows), len(WORDS)))

    def as_shared_rows():
        rows = zero_rows(len(parts.sizes) + len(WORDS), dim)
        np.add.at(rows[:, :dim], parts.rows, inputs)
        rows[len(parts.sizes) :, :dim] = outputs
        return rows

    ids = rng.integers(len(WORDS), size=150, dtype=np.int32)
    ids[[20, 21, 23, 90, 99]] = LINE_END
    keep, layout = np.ones(len(WORDS), dtype=np.float32), Layout.of(settings)
    batches = deal_batches(ids, keep, layout, 8, rng)
    weights = negative_weights(np.arange(1, len(WORDS) + 1), keep, 3)
    before = as_shared_rows()
    stored = before.astype(dtype)
    model = SkipGram(for_kernels(stored), shared, len(parts.sizes), weights, dim, CENTER_LIMIT)

    train_batches(model, batches, 0.05, float(setback), make_batch(model, layout))
    damped = numpy_twin(inputs, outputs, parts_of, batches, layout.block, weights, 0.05, setback)
    assert bool(damped) == is_damped
    expected = as_shared_rows()
    assert np.abs(stored - before).max() > 0.05
    if dtype == np.float32:
        np.testing.assert_allclose(stored, expected, atol=5e-4)
    else:
        # Rounding is small beside the moves, and neither lengthens nor shortens them.
        moves, errors = (expected - before).ravel(), (stored - expected).ravel()
        assert np.linalg.norm(errors) < 0.01 * np.linalg.norm(moves)
        assert abs(errors @ moves) < 5e-4 * (moves @ moves)


def test_parts_of_the_same_words_share_a_row():
    rows, parts = share_rows(ngram_buckets(["abc", "abd"], FastTextSettings()))
    # Each word has itself and five n-grams of its own, and both have `<ab`.
    assert parts.sizes.tolist() == [6, 1, 6]
    assert rows.rows.tolist() == [0, 1, 2, 1]
