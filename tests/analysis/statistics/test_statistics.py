"""The fast estimators against plain ones, and a quick version of the calibration."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from alcembed.analysis.statistics import flips
from alcembed.analysis.statistics import jackknife as jackknife_module
from alcembed.analysis.statistics.clustered import ClusteredFit
from alcembed.analysis.statistics.flips import NullScores, flipped_sums, p_value
from alcembed.analysis.statistics.group_means import GroupMean
from alcembed.analysis.statistics.jackknife import jackknife
from alcembed.analysis.statistics.partitions import numbered
from alcembed.analysis.statistics.plan import Clusters, FitPlan
from alcembed.analysis.statistics.ratios import RatioTest
from alcembed.model.nearest import unit
from scripts.benchmarks.calibration import SCENARIOS, cosine_run, regression_run


def fitted(design, outcomes, clusters, by_cluster=False):
    return ClusteredFit(FitPlan(design, Clusters([clusters], []), by_cluster), outcomes.copy())


def make_data(count=14, dim=6):
    rng = np.random.default_rng(3)
    clusters = rng.permutation(np.repeat(np.arange(count), rng.integers(1, 7, count)))
    years = 2015 + rng.integers(5, size=len(clusters))
    design = np.c_[np.ones(len(clusters)), clusters % 2, years]
    outcomes = rng.normal(size=(len(clusters), dim)) + rng.normal(size=(count, dim))[clusters]
    return design, outcomes, clusters


def plain_debiased(design, outcomes, clusters, weights, covariance):
    """With dense matrices. Without a covariance of the errors, the factor is Stata's."""
    loadings = np.linalg.pinv(design * np.sqrt(weights)[:, None]) * np.sqrt(weights)
    to_residuals = np.eye(len(design)) - design @ loadings
    scores = [loadings * (clusters == one) @ to_residuals for one in np.unique(clusters)]
    variance = sum(np.square(score @ outcomes).sum(axis=1) for score in scores)
    if covariance is None:
        rows, terms = design.shape
        factor = len(scores) / (len(scores) - 1) * (rows - 1) / (rows - terms)
    else:
        expected = sum(np.diag(score @ covariance @ score.T) for score in scores)
        factor = np.diag(loadings @ covariance @ loadings.T) / expected
    return np.square(loadings @ outcomes).sum(axis=1) - factor * variance


@pytest.mark.parametrize("by_cluster", [False, True])
@pytest.mark.parametrize(("count", "dim"), [(14, 6), (70, 6), (14, 200), (70, 1200)])
def test_the_downdated_jackknife_equals_refitting(by_cluster, count, dim, monkeypatch):
    monkeypatch.setattr(jackknife_module, "_NUMBERS_A_BLOCK", 100)
    design, outcomes, clusters = make_data(count, dim)
    if dim > 6:  # With one row of covariates a cluster, the method by pairs is the cheaper.
        design[:, 2] = clusters % 5
        monkeypatch.setattr(jackknife_module, "_blocks", None)
    fit = fitted(design, outcomes, clusters, by_cluster)

    def refitted(kept):
        return plain_debiased(
            design[kept], outcomes[kept], clusters[kept], fit.plan.hit_weights[kept], None
        )

    norms = jackknife(fit)
    assert_allclose(norms.debiased, refitted(clusters >= 0), rtol=1e-6)
    assert_allclose(norms.deletions, [refitted(clusters != i) for i in range(count)], rtol=1e-6)


@pytest.mark.parametrize("by_cluster", [False, True])
def test_the_design_factor_equals_that_of_dense_matrices(by_cluster):
    design, outcomes, clusters = make_data()
    fit = fitted(design, outcomes, clusters, by_cluster)
    [model], same = fit.models, clusters[:, None] == clusters
    covariance = model.correlation * same + (1 - model.correlation) * np.eye(len(same))
    covariance *= model.scales[clusters]
    expected = plain_debiased(design, outcomes, clusters, fit.plan.hit_weights, covariance)
    assert_allclose([noise.debiased for noise in fit.noises(range(3))], expected, rtol=1e-6)


def test_several_ways_count_each_dependent_pair_once():
    design, outcomes, speakers = make_data(70, 600)
    rng = np.random.default_rng(0)
    days, pairs = (rng.permutation(len(design)) % size for size in (20, len(design) // 2))
    design[:, 2] = days % 2 + speakers // 2 % 2
    outcomes += rng.normal(size=(20, 600))[days]
    fit = ClusteredFit(FitPlan(design, Clusters([speakers, days, pairs], [])), outcomes)
    [noise], points, residuals = fit.noises([2]), fit.plan.solver.points, fit.residuals.rows
    loadings, lead = points @ noise.contrast, noise.model.way.of_rows
    dependent = np.any([way[:, None] == way for way in (speakers, days, pairs)], axis=0)
    across = dependent & (lead[:, None] != lead)
    products = np.outer(loadings, loadings)
    lost = np.sum(products * across * (points @ points.T)) / np.trace(products)
    sandwich = np.sum(products * dependent * (residuals @ residuals.T))
    assert noise.added > 0
    assert noise.variance == pytest.approx(
        sandwich / (noise.model.shrinkage(noise.contrast[None])[0] - lost)
    )


def test_the_correlation_within_clusters_is_recovered():
    assert fitted(*make_data(dim=2000)).models[0].correlation == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize(("term", "most"), [(1, 100), (2, 100), (1, 8)])
def test_null_scores_sum_to_the_coefficient_and_are_uncorrelated(term, most, monkeypatch):
    monkeypatch.setattr(flips, "_MOST_FLIPPED", most)
    design, outcomes, clusters = make_data(dim=20_000)
    outcomes += 5 * design[:, [0]] + 3 * design[:, [3 - term]]
    [noise] = fitted(design, outcomes, clusters).noises([term])
    parts = flips._rotated_scores(noise)
    scores = parts[:, :-1] + np.outer(parts[:, -1], noise.coefficient)
    assert_allclose(scores.sum(axis=0), noise.coefficient, atol=1e-7)
    assert np.abs(np.corrcoef(scores) - np.eye(len(scores))).max() < 0.04


def test_flips_are_signs():
    sums = flipped_sums(np.eye(11), 2000, np.random.default_rng(0))
    assert set(sums.ravel()) == {-1, 1}
    assert np.abs(np.cov(sums.T) - np.eye(11)).max() < 0.1


def test_p_counts_ties_and_is_never_zero():
    assert p_value(5, np.array([1, 5, 7.0])) == 3 / 4
    assert p_value(9, np.array([1, 5, 7.0])) == 1 / 4


def simulate(run, name, runs):
    rng = np.random.default_rng(5)
    rows = list(filter(None, (run(SCENARIOS[name], rng) for _ in range(runs))))
    return {key: np.array([row[key] for row in rows], float) for key in rows[0]}


@pytest.mark.parametrize(
    "name",
    ["60 speakers by 30 days, their product", "60 unequal, 12 against 48", "12 unequal clusters"],
)
def test_the_regression_is_calibrated(name):
    found = simulate(regression_run, name, 150)
    assert 0.01 < found["Rejects"].mean() < 0.1
    assert min(found[f"Interval covers {truth}"].mean() for truth in (1, 10)) > 0.9
    for truth in (0, 10):
        estimates = found[f"Debiased, truth {truth}"]
        assert abs(estimates.mean() - truth) < 4 * estimates.std() / np.sqrt(len(estimates))


def test_cosines_and_ratios_are_calibrated():
    found = simulate(cosine_run, "60 unequal, 12 against 48", 150)
    assert 0.03 < found["Neighbours"].mean() < 0.07
    assert found["Cosine interval covers"].mean() > 0.92
    assert found["Ratio interval covers"].mean() > 0.92
    assert (
        abs(found["Bias of debiased cosine"].mean()) < 0.007 < -found["Bias of plain cosine"].mean()
    )


@pytest.mark.parametrize("days", [25, 400])
def test_effects_that_span_clusters_leave_the_norm_unbiased(days):
    """Each speaker has two or three rows, so the effects take up much of the days' errors."""
    rng, found = np.random.default_rng(0), []
    for _ in range(25):
        speakers, codes = np.arange(150) % 60, numbered(rng.integers(days, size=150))
        outcomes = rng.normal(size=(150, 100)) + rng.normal(size=(days, 100))[codes]
        outcomes += 5 * rng.normal(size=(60, 100))[speakers]
        plan = FitPlan(codes[:, None] % 2.0, Clusters([codes], []), effects=[speakers])
        [noise] = ClusteredFit(plan, outcomes).noises([0])
        squared = noise.coefficient @ noise.coefficient
        drawn = NullScores.of(noise).squared_norms(99, rng)
        found.append((squared / noise.variance, squared / drawn.mean()))
    assert_allclose(np.mean(found, axis=0), 1, atol=0.1)


def test_bundled_scores_draw_alike():
    [noise] = fitted(*make_data(300, 40)).noises([1])
    scores, rng = NullScores.of(noise), np.random.default_rng(0)
    whole, few = (own.squared_norms(20_000, rng) for own in (scores, scores.bundled(48)))
    assert_allclose(np.quantile(few, [0.5, 0.99]), np.quantile(whole, [0.5, 0.99]), rtol=0.07)


def test_a_ratio_of_few_noisy_clusters_holds_its_level():
    """The noise is most of each mean's length, so debiasing changes the ratio much."""
    rng, rejected = np.random.default_rng(0), []
    for _ in range(150):
        clusters, above = Clusters([np.arange(12)], []), np.arange(12) < 6
        outcomes = 1 + rng.normal(size=(12, 50)) * rng.lognormal(0.7, 0.3, (12, 1))
        words = unit(1 + rng.normal(size=(3, 50)) / 2)
        means = [GroupMean(outcomes[side], clusters.take(side)) for side in (above, ~above)]
        cosines = np.array([mean.debiased_cosines(words) for mean in means])
        [noise] = ClusteredFit(FitPlan(np.c_[np.ones(12), above], clusters), outcomes).noises([1])
        test = RatioTest(noise, NullScores.of(noise).flips(199, rng))
        rejected.append(test.infer(words, np.arange(3), None, cosines, 0.95)["p_value"] <= 0.05)
    assert np.mean(rejected) < 0.07
