from itertools import product

import numpy as np
import pytest
from gensim.models.fasttext import ft_ngram_hashes

from alcembed.corpus.encoded import LINE_END
from alcembed.kernels.rows import zero_rows
from alcembed.kernels.simd import HAS_HALVES, for_kernels
from alcembed.model.ngrams import ngram_buckets
from alcembed.settings import FastTextSettings
from alcembed.training.fasttext.batch import BATCH, SkipGram, make_batch
from alcembed.training.fasttext.damping import MAX_SCORE_CHANGE
from alcembed.training.fasttext.kernel import train_centers
from alcembed.training.fasttext.sampling import draw_centers, plan_negatives
from alcembed.training.fasttext.shared_rows import share_rows
from tests.support.corpora import STEMS

WORDS = [stem + ending for stem in STEMS for ending in ("", "a", "ien")]


@pytest.mark.parametrize(("shortest", "longest"), [(3, 6), (1, 2), (5, 5)])
def test_buckets_equal_gensims(shortest, longest):
    ngrams = ngram_buckets(WORDS, FastTextSettings(min_ngram=shortest, max_ngram=longest))
    assert [each.tolist() for each in np.split(ngrams.items, ngrams.starts[1:-1])] == [
        ft_ngram_hashes(word, shortest, longest, 2_000_000) for word in WORDS
    ]


def shares(moves, steps, repeats):
    """The share of each row's move that keeps it within the limit."""
    change = repeats * (moves**2).sum(axis=1) / np.maximum(np.abs(steps).sum(axis=1), 1e-30)
    return MAX_SCORE_CHANGE / np.maximum(change, MAX_SCORE_CHANGE)


def numpy_twin(inputs, outputs, parts_of, centers, negatives, rate, shared):
    """With a row for each word and each bucket, as fastText has. Returns the moves shortened."""
    damped = 0
    for number, start in enumerate(range(0, len(centers.words), BATCH)):
        batch = slice(start, start + BATCH)
        words, drawn = centers.words[batch], slice(number * shared, (number + 1) * shared)
        first, last = centers.firsts[batch].min(), centers.lasts[batch].max()
        targets = np.r_[negatives.words[drawn], centers.words[first : last + 1]]
        hidden = np.array([inputs[parts_of[word]].mean(axis=0) for word in words])
        chances = 1 / (1 + np.exp(-np.clip(hidden @ outputs[targets].T, -8, 8)))

        steps = np.zeros_like(chances)
        for slot, center in enumerate(range(start, start + len(words))):
            for place in {*range(centers.firsts[center], centers.lasts[center] + 1)} - {center}:
                column = shared + place - first
                steps[slot, column] += rate * (1 - chances[slot, column])
                against = negatives.weights[drawn] / shared * (targets[:shared] != targets[column])
                steps[slot, :shared] -= rate * against * chances[slot, :shared]

        target_shares = shares(steps.T @ hidden, steps.T, np.bincount(targets)[targets])
        taken, gradients = steps * target_shares, np.zeros_like(hidden)
        for half in np.split(np.arange(len(words)), [4]):
            for (column, target), slot in product(enumerate(targets), half):
                gradients[slot] += (steps + taken)[slot, column] / 2 * outputs[target]
                outputs[target] += taken[slot, column] * hidden[slot]
        center_shares = shares(gradients, taken, np.bincount(words)[words])
        for word, gradient in zip(words, center_shares[:, None] * gradients, strict=True):
            np.add.at(inputs, parts_of[word], gradient)
        damped += (center_shares < 1).sum() + (target_shares < 1).sum()
    return damped


@pytest.mark.parametrize(
    ("dim", "window", "shared", "buckets", "spread", "is_damped", "dtype"),
    [
        (5, 2, 8, 50, 0.1, False, np.float32),
        (70, 7, 20, 10**6, 0.5, True, np.float32),
        (70, 7, 20, 10**6, 0.5, True, np.float16),
    ],
)
def test_kernel_equals_its_numpy_twin(dim, window, shared, buckets, spread, is_damped, dtype):
    if dtype == np.float16 and not HAS_HALVES:
        pytest.skip("this CPU trains in 32 bits only")
    rng = np.random.default_rng(0)
    ngrams = ngram_buckets(WORDS, FastTextSettings(buckets=buckets))
    rows, parts = share_rows(ngrams)
    bucket_parts = len(WORDS) + np.searchsorted(parts.buckets, ngrams.items)
    parts_of = [[w, *own] for w, own in enumerate(np.split(bucket_parts, ngrams.starts[1:-1]))]
    inputs, outputs = (rng.normal(0, spread, (n, dim)) for n in (len(parts.rows), len(WORDS)))

    def as_shared_rows():
        summed, padded = zero_rows(len(rows.sizes), dim), zero_rows(len(WORDS), dim)
        np.add.at(summed[:, :dim], parts.rows, inputs)
        padded[:, :dim] = outputs
        return summed, padded

    ids = rng.integers(len(WORDS), size=150, dtype=np.int32)
    ids[[20, 21, 23, 90, 99]] = LINE_END
    keep = np.ones(len(WORDS), dtype=np.float32)
    centers = draw_centers(ids, keep, window, rng)
    negatives = plan_negatives(np.arange(1, len(WORDS) + 1), keep, 3)
    before, trained = as_shared_rows()
    stored = before.astype(dtype)
    model = SkipGram(for_kernels(stored), trained, rows, negatives, dim)

    train_centers(model, centers, 0.05, 0, make_batch(model, shared, window))
    damped = numpy_twin(inputs, outputs, parts_of, centers, negatives, 0.05, shared)
    assert bool(damped) == is_damped
    summed, padded = as_shared_rows()
    assert np.abs(stored - before).max() > 0.05
    np.testing.assert_allclose(trained, padded, atol=1e-3 if dtype == np.float16 else 5e-4)
    if dtype == np.float32:
        np.testing.assert_allclose(stored, summed, atol=5e-4)
    else:
        # Rounding is small beside the moves, and neither lengthens nor shortens them.
        moves, errors = (summed - before).ravel(), (stored - summed).ravel()
        assert np.linalg.norm(errors) < 0.01 * np.linalg.norm(moves)
        assert abs(errors @ moves) < 5e-4 * (moves @ moves)


def test_parts_of_the_same_words_share_a_row():
    rows, _ = share_rows(ngram_buckets(["abc", "abd"], FastTextSettings()))
    # Each word has itself and five n-grams of its own, and both have `<ab`.
    assert rows.sizes.tolist() == [6, 1, 6]
    assert rows.rows.tolist() == [0, 1, 2, 1]
