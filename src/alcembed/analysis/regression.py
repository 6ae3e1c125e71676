"""Embedding regression: how far a covariate moves the embedding, and whether that is chance."""

from typing import cast, get_args

import numpy as np
import pandas as pd

from alcembed.analysis.formula import INTERCEPT, Design, ModelFormula
from alcembed.analysis.results.result import Regression, Unanswerable, for_each_group, stacked
from alcembed.analysis.search.sample import Group, Sample, group_of_one
from alcembed.analysis.statistics.flips import flipped_sums, null_scores, p_value, smallest_p
from alcembed.analysis.statistics.jackknife import Correction, LoneCluster, debiased_norms
from alcembed.analysis.statistics.least_squares import ClusteredFit
from alcembed.analysis.statistics.means import t_interval
from alcembed.analysis.statistics.resampling import Resampling
from alcembed.errors import AlcembedError


def regress(
    sample: Sample,
    formula: str,
    by: list[str],
    weights: str,
    correction: str | None,
    resampling: Resampling,
) -> Regression:
    cluster = resampling.cluster
    correction = correction or ("design" if cluster else "stata")
    if weights not in ("hit", "cluster"):
        raise AlcembedError(f"weights is 'hit' or 'cluster', not {weights!r}.")
    if correction not in get_args(Correction):
        raise AlcembedError(f"correction is 'design' or 'stata', not {correction!r}.")
    model, clusters = ModelFormula(formula, sample), sample.clusters(cluster)
    notes: list[str] = []

    def estimate(group: Group) -> tuple[pd.DataFrame, pd.DataFrame]:
        design = model.design(group.rows, clusters[group.rows], cluster)
        outcomes = sample.embeddings[group.rows] if by else sample.embeddings
        fit = ClusteredFit(design.matrix, outcomes, clusters[group.rows], weights == "cluster")
        table, smallest = norms_table(fit, design, cast(Correction, correction), resampling)
        if smallest > 0.05:
            notes.append(
                f"{group.label} has {fit.clusters} clusters, so few that p cannot be "
                f"expected below {smallest:.2g}."
            )
        coefficients = pd.DataFrame(fit.coefficients).rename(columns="x{}".format)
        return table, pd.concat([pd.DataFrame({"term": design.terms}), coefficients], axis=1)

    answers = for_each_group(sample.groups(by), estimate, notes)
    return Regression(
        "regression",
        stacked([(group, table) for group, (table, _) in answers]),
        by,
        notes,
        resampling.level,
        coefficients=stacked([(group, coefficients) for group, (_, coefficients) in answers]),
    )


def norms_table(
    fit: ClusteredFit, design: Design, correction: Correction, resampling: Resampling
) -> tuple[pd.DataFrame, float]:
    """A row for each term but the intercept, and the floor that the clusters set on p."""
    if fit.clusters < 4 or len(fit.basis) - fit.sizes.max() <= len(design.terms):
        raise Unanswerable(
            f"{fit.clusters} clusters are too few for this formula. "
            "Add documents, or cluster by a smaller unit."
        )
    if np.linalg.norm(fit.residuals) <= 1e-6 * np.linalg.norm(fit.coordinates):
        raise Unanswerable("The contexts are copies of each other, which leaves nothing to test.")
    try:
        norms = debiased_norms(fit, correction)
    except LoneCluster as lone:
        raise Unanswerable(group_of_one(design.terms[lone.term], resampling.cluster)) from lone
    low, high = t_interval(norms.debiased, norms.std_error, fit.clusters - 1, resampling.level)
    reported = [i for i, term in enumerate(design.terms) if term != INTERCEPT]
    p_values, floor = np.full(len(design.terms), np.nan), 0.0
    rng = resampling.generator()
    for term in reported if resampling.permutations else []:
        scores = null_scores(fit, term)
        drawn = np.square(flipped_sums(scores, resampling.permutations, rng)).sum(axis=1)
        p_values[term] = p_value(norms.squared[term], drawn)
        floor = max(floor, smallest_p(scores))
    columns = {
        "term": np.array(design.terms),
        "squared_norm": norms.squared,
        "squared_norm_debiased": norms.debiased,
        "std_error": norms.std_error,
        "ci_low": low,
        "ci_high": high,
        "p_value": p_values,
    }
    return pd.DataFrame({name: values[reported] for name, values in columns.items()}), floor
