import numpy as np
import pytest
from scipy import stats

from alcembed.alc.intervals import clustered_share_interval, mean_interval, share_interval


def test_the_mean_has_students_interval():
    values = np.array([0.2, 0.9, 0.4, 0.5])
    assert mean_interval(values) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )


@pytest.mark.parametrize("hits", [0, 3, 10])
def test_a_share_has_the_exact_interval(hits):
    assert share_interval(hits, 10) == pytest.approx(stats.binomtest(hits, 10).proportion_ci())


@pytest.mark.parametrize("raters", [5, 50])
@pytest.mark.parametrize("likeness", [1, 1000])
def test_clustered_intervals_cover_whether_or_not_raters_differ(raters, likeness):
    rng, trials = np.random.default_rng(0), np.full(raters, 8)
    tastes = rng.beta(0.6 * likeness, 0.4 * likeness, (600, raters))
    low, high = np.transpose([clustered_share_interval(rng.binomial(8, p), trials) for p in tastes])
    assert np.mean((low <= 0.6) & (high >= 0.6)) >= 0.935


def test_raters_who_agree_give_a_narrower_interval_than_as_many_single_choices():
    low, high = clustered_share_interval(np.tile([4, 5, 6], 10), np.full(30, 8))
    assert (low, high) == pytest.approx(share_interval(150, 240), abs=0.005)
