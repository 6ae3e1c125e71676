"""Embedding regression: how far a covariate moves the embedding, and whether that is chance."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from alcembed.analysis import defaults
from alcembed.analysis.clustering import NO_BACKGROUND, Clustering
from alcembed.analysis.comparison import rolling_remarks
from alcembed.analysis.design import Design, ModelFormula
from alcembed.analysis.results.result import Regression, Unanswerable, for_each_group, stacked
from alcembed.analysis.search.covariates import Names
from alcembed.analysis.search.sample import Group, Sample, group_of_one, some_of
from alcembed.analysis.statistics.clustered import ClusteredFit
from alcembed.analysis.statistics.flips import draw_flips
from alcembed.analysis.statistics.jackknife import LoneCluster, jackknife
from alcembed.analysis.statistics.means import t_interval
from alcembed.analysis.statistics.norms import NormInference, infer_norm
from alcembed.analysis.statistics.resampling import Resampling
from alcembed.errors import AlcembedError

_SPECIFIC = {
    "squared_norm_debiased": "specific_norm",
    "ci_low": "specific_ci_low",
    "ci_high": "specific_ci_high",
    "p_value": "specific_p_value",
}


@dataclass(frozen=True)
class RegressionOptions:
    cluster: Names
    weights: str
    correction: str | None
    specific: bool
    rolling: int

    def __post_init__(self) -> None:
        if self.weights not in ("hit", "cluster"):
            raise AlcembedError(f"weights is 'hit' or 'cluster', not {self.weights!r}.")
        if self.correction not in (None, "design", "stata"):
            raise AlcembedError(f"correction is 'design' or 'stata', not {self.correction!r}.")

    @property
    def as_context(self) -> bool:
        """Whether the variance, the standard error and the interval are conText's."""
        return (self.correction or ("design" if self.cluster else "stata")) == "stata"


def regress(
    sample: Sample,
    formula: str,
    by: list[str],
    options: RegressionOptions,
    resampling: Resampling,
) -> Regression:
    model, groups = ModelFormula(formula, sample), sample.groups(by, options.rolling)
    clustering = Clustering.choose(sample, options.cluster, model.numbers, not options.as_context)
    if options.as_context and len(clustering.clusters.ways) > 1:
        raise AlcembedError(f"Stata's factor needs one way of clustering: {clustering.unit}.")
    notes, gaps, untested = list[str](), list[str](), list[str]()
    net = clustering.net_of_background(sample, [*model.numbers, *by]) if options.specific else None
    remarks = [clustering.line, *model.remarks, *rolling_remarks(options.rolling)]
    if options.specific and net is None and sample.contexts.background:
        remarks.append(f"No specific norm. {NO_BACKGROUND}")

    def estimate(group: Group) -> tuple[pd.DataFrame, pd.DataFrame]:
        design, clusters = model.design(group), clustering.clusters.take(group.rows)
        where = f" ({group.label})" if by else ""
        gaps.extend(term + where for term in design.lost)

        def fitted(outcomes: np.ndarray) -> tuple[pd.DataFrame, pd.DataFrame]:
            rows = outcomes[group.rows] if by else outcomes
            fit = ClusteredFit(design.matrix, rows, clusters, options.weights == "cluster")
            table = norms_table(fit, design, resampling)
            if options.as_context:
                table = table.assign(**_as_context(fit, design, clustering, resampling.level))
            return table, _coefficients(fit, design)

        table, coefficients = fitted(sample.embeddings)
        untested.extend(table["term"][~table.pop("is_tested")] + where)
        table = table.assign(hits=len(group.rows), clusters=clusters.count)
        specific = pd.DataFrame() if net is None else fitted(net)[0]
        added = specific.reindex(index=table.index, columns=list(_SPECIFIC))
        return table.join(added.rename(columns=_SPECIFIC).astype(float)), coefficients

    answers = for_each_group(groups, estimate, notes)
    if gaps:
        notes.append(
            f"No row for {some_of(gaps)}: the group lacks the reference level, or cannot tell the "
            "term from another. Choose a reference as in C(party, contr.treatment('PP'))."
        )
    if untested:
        advice = " If it is the reference level, choose another." * (len(untested) > 1)
        notes.append(clustering.too_few(some_of(untested)) + advice)
    return Regression(
        "regression",
        stacked([(group, table) for group, (table, _) in answers]),
        by,
        notes,
        resampling.level,
        remarks=remarks,
        terms=model.parts,
        coefficients=stacked([(group, coefficients) for group, (_, coefficients) in answers]),
    )


def norms_table(fit: ClusteredFit, design: Design, resampling: Resampling) -> pd.DataFrame:
    """A row for each reported term. One that rests on too few clusters has no test or interval."""
    if fit.residual_squares.sum() <= 1e-12 * np.square(fit.coordinates).sum():
        raise Unanswerable("The contexts are copies of each other, which leaves nothing to test.")
    rng, rows = resampling.generator(), []
    for term in design.reported:
        noise = fit.noise(term)
        flips = draw_flips(fit, noise, resampling.permutations or defaults.PERMUTATIONS, rng)
        inference = infer_norm(noise, flips, resampling.level) if flips else NormInference()
        explained = noise.debiased / (noise.loadings @ noise.loadings)
        rows.append(
            {
                "term": design.terms[term],
                "squared_norm": noise.coefficient @ noise.coefficient,
                "squared_norm_debiased": noise.debiased,
                **inference._asdict(),
                "p_value": inference.p_value if resampling.permutations else np.nan,
                "r_squared": np.clip(explained / fit.total_squares, 0, 1),
                "is_tested": flips is not None,
            }
        )
    return pd.DataFrame(rows)


def _as_context(
    fit: ClusteredFit, design: Design, clustering: Clustering, level: float
) -> dict[str, np.ndarray]:
    [model] = fit.models
    if model.clusters < 4 or len(fit.basis) - np.bincount(model.codes).max() <= len(design.terms):
        raise Unanswerable(f"{model.clusters} clusters are too few for this formula. Add text.")
    try:
        found = jackknife(fit, model.codes)
    except LoneCluster as lone:
        raise Unanswerable(group_of_one(design.terms[lone.term], clustering.unit)) from lone
    debiased, std_error = found.debiased[design.reported], found.std_error[design.reported]
    low, high = t_interval(debiased, std_error, model.clusters - 1, level)
    names = ("squared_norm_debiased", "std_error", "ci_low", "ci_high")
    return dict(zip(names, (debiased, std_error, low, high), strict=True))


def _coefficients(fit: ClusteredFit, design: Design) -> pd.DataFrame:
    table = pd.DataFrame(fit.coefficients).rename(columns="x{}".format)
    table = pd.concat([pd.DataFrame({"term": design.terms}), table], axis=1)
    return table[~table["term"].isin(design.lost)]
