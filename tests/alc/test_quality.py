import numpy as np
import pytest

from alcembed.alc.equations import Equations
from alcembed.alc.quality import LOWER_QUARTILE, draw_held_out, judge, own_ranks, retrieves
from alcembed.errors import AlcembedError
from alcembed.model.nearest import unit

COUNTS = np.random.default_rng(0).permutation(np.r_[np.arange(1, 2001), np.zeros(500, int)])


def test_words_come_from_their_band_and_from_the_seed():
    common, rare = draw_held_out(COUNTS, 80, 1), draw_held_out(COUNTS, 80, 1, LOWER_QUARTILE)
    assert len(set(common)) == len(set(rare)) == 80
    assert COUNTS[common].min() > 1000
    assert COUNTS[rare].min() > 400 and COUNTS[rare].max() <= 600
    assert common.tolist() == draw_held_out(COUNTS, 80, 1).tolist()
    assert common.tolist() != draw_held_out(COUNTS, 80, 2).tolist()


def test_a_small_vocabulary_keeps_most_words_in_the_fit():
    assert len(draw_held_out(COUNTS, 1000, 1)) == 100
    for words in range(2, 45):
        assert len(set(draw_held_out(np.ones(words, int), 1000, 1, LOWER_QUARTILE))) == 2
    with pytest.raises(AlcembedError, match="too few"):
        draw_held_out(np.array([5, 0]), 1000, 1)


def test_the_figures_of_a_case_worked_by_hand():
    vectors = np.array([[1, 0], [0, 1]], np.float32)
    swap, means = np.array([[0.0, 1], [1, 0]]), np.array([[0.0, 2], [3, 4]])
    quality = judge(swap, np.array([0, 1]), means, vectors)
    assert quality.mean_cosine == pytest.approx((1 + 0.6) / 2)
    assert quality.context_mean_cosine == pytest.approx((0 + 0.8) / 2)
    assert quality.mean_vector_cosine == pytest.approx(0.5**0.5)
    assert quality.margin == pytest.approx(0.8 - 0.5**0.5)
    assert quality.self_retrieval == 0.5


def test_held_out_words_are_not_fitted():
    rng = np.random.default_rng(0)
    vectors, noise = rng.normal(size=(2, 400, 200)).astype(np.float32)
    counts = np.arange(402, 2, -1)
    assert abs(held_out_quality(vectors, noise, counts).mean_cosine) < 0.1
    assert held_out_quality(vectors, vectors[:, ::-1], counts).mean_cosine > 0.999


def held_out_quality(vectors, means, counts):
    words = draw_held_out(counts, size=1000, seed=1)
    equations = Equations.to_fit(vectors, means, counts)
    transform = equations.without(vectors[words], means[words], counts[words]).solve()
    return judge(transform, words, means[words], vectors)


def test_retrieval_is_a_rank_of_one_in_any_block_of_the_search():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(9000, 12)).astype(np.float32) * rng.random((9000, 1), np.float32)
    words = np.arange(0, 9000, 9)
    embeddings = unit(vectors[words]) + rng.normal(0, 0.15, (len(words), 12))
    found = retrieves(embeddings, words, vectors)
    assert 0.2 < found.mean() < 0.8
    assert np.array_equal(found, own_ranks(embeddings, words, unit(vectors)) == 1)


def test_words_with_one_vector_retrieve_nothing():
    vectors = np.tile(np.random.default_rng(0).random(300, np.float32), (50, 1))
    assert not retrieves(vectors, np.arange(50), vectors).any()
