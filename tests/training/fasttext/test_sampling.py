import numpy as np

from alcembed.corpus.encoded import LINE_END, UNKNOWN
from alcembed.training.fasttext.sampling import draw_centers, keep_probabilities, plan_negatives


def test_words_are_kept_at_fasttexts_rate():
    keep = keep_probabilities(np.array([4000, 1]), tokens=100_000, subsample=1e-4)
    np.testing.assert_allclose(keep[0], 0.05 + 0.0025, rtol=1e-6)
    ids = np.tile(np.array([0, 1, UNKNOWN], dtype=np.int32), 100_000)
    kept = np.bincount(draw_centers(ids, keep, 5, np.random.default_rng(0)).words)
    assert abs(kept[0] - 5250) < 250
    assert kept[1] == 100_000


def test_radius_is_uniform_for_thinned_and_unthinned_words():
    ids = np.tile(np.array([0, 1], dtype=np.int32), 100_000)
    keep = np.array([0.3, 7], dtype=np.float32)
    words, firsts, lasts = draw_centers(ids, keep, 4, np.random.default_rng(0))
    places = np.arange(len(words))
    assert np.array_equal((places - firsts)[4:-4], (lasts - places)[4:-4])
    for word in (0, 1):
        radii = (lasts - places)[:-4][words[:-4] == word]
        np.testing.assert_allclose(np.bincount(radii) / len(radii), [0, *[0.25] * 4], atol=0.01)


def test_windows_skip_unknown_words_and_end_with_the_line():
    ids = np.array([0, UNKNOWN, 1, LINE_END, 2, LINE_END, 3, 4], dtype=np.int32)
    centers = draw_centers(ids, np.ones(5, dtype=np.float32), 1, np.random.default_rng(0))
    assert centers.firsts.tolist() == [0, 0, 2, 3, 3]
    assert centers.lasts.tolist() == [1, 1, 2, 4, 4]


def test_any_stretch_of_negatives_weighs_words_by_the_root_of_their_counts():
    counts = np.array([10**10, 10**8, 10**6, 10**6])
    negatives = plan_negatives(counts, np.array([0.01, 1, 7, 7]), per_pair=10)
    stretch = slice(12_345, 17_345)
    weight = np.bincount(negatives.words[stretch], negatives.weights[stretch]) / 5000
    np.testing.assert_allclose(weight, 10 * np.array([100, 10, 1, 1]) / 112, rtol=0.05)
