"""Embedding regression: how far a covariate moves the embedding, and whether that is chance."""

import numpy as np
import pandas as pd

from alcembed.analysis.clustering import NO_BACKGROUND
from alcembed.analysis.comparison import rolling_remarks
from alcembed.analysis.design import ModelFormula
from alcembed.analysis.estimable import INTERCEPT
from alcembed.analysis.fitted import FitSource, Fitted, outcomes_of
from alcembed.analysis.results.result import for_each_group, stacked
from alcembed.analysis.search.sample import Group, Sample, some_of
from alcembed.analysis.specification import Planned, RegressionOptions, Specification
from alcembed.analysis.statistics.resampling import Resampling
from alcembed.analysis.term_tables import as_stata, term_table
from alcembed.model.folder import Vectors

_SPECIFIC = {
    "squared_norm_debiased": "specific_norm",
    "estimate": "specific_estimate",
    "ci_low": "specific_ci_low",
    "ci_high": "specific_ci_high",
    "p_value": "specific_p_value",
}


def regress(
    sample: Sample,
    formula: str,
    by: list[str],
    rolling: int,
    axis: Vectors | None,
    options: RegressionOptions,
    resampling: Resampling,
    notes: list[str],
) -> Fitted:
    """With an `axis`, the outcome is each hit's place along it."""
    model, groups = ModelFormula(formula, sample), sample.groups(by, rolling)
    specification = Specification(sample, model, by, options)
    clustering, net_of = specification.clustering, specification.net_of_background()
    remarks = [*specification.remarks, *rolling_remarks(rolling)]
    gaps, untested, absorbed, singletons = list[str](), list[str](), list[str](), list[int]()

    def table_of(planned: Planned, embeddings: Vectors | None) -> pd.DataFrame:
        if embeddings is None:
            return pd.DataFrame()
        fit, signed = planned.fit(outcomes_of(embeddings, axis)), axis is not None
        table = term_table(fit, planned.design, resampling, signed)
        if options.as_context:
            own = as_stata(fit, planned.design, clustering.unit, resampling.level, signed)
            table = table.assign(**own)
            table["p_value"] = table["p_value"].where(table["is_tested"])
        return table

    def estimate(group: Group) -> tuple[pd.DataFrame, pd.DataFrame]:
        planned, where = specification.planned(group), f" ({group.label})" if by else ""
        design, rows = planned.design, planned.rows
        table = table_of(planned, sample.embeddings[rows])
        specific = table_of(planned, net_of(rows))
        gaps.extend(term + where for term in design.lost)
        absorbed.extend(term + where for term in design.absorbed if term != INTERCEPT)
        untested.extend(table["term"][~table.pop("is_tested")] + where)
        singletons.append(len(group.rows) - len(rows))
        if options.specific and specific.empty and sample.contexts.background:
            remarks.append(f"No specific figures. {NO_BACKGROUND}")
        added = specific.reindex(index=table.index, columns=[n for n in _SPECIFIC if n in table])
        table = table.assign(hits=len(rows), clusters=planned.clusters)
        table = table.join(added.rename(columns=_SPECIFIC).astype(float))
        return table, _coefficients(specification, planned)

    answers = for_each_group(groups, estimate, notes)
    if sum(singletons):
        names = " or ".join(options.absorbed)
        remarks.append(
            f"Singletons dropped, each the only hit of its {names}: {sum(singletons):,}. "
            "The table's hits and clusters are those that remain."
        )
    if absorbed:
        remarks.append(f"No row for {some_of(absorbed)}, which the fixed effects absorb.")
    if axis is not None:
        spread = np.std(sample.embeddings @ axis)
        remarks.append(
            f"Estimates are shifts along the axis, on which the hits have an SD of {spread:.3g}."
        )
    if gaps:
        notes.append(
            f"No row for {some_of(gaps)}: the group lacks the reference level, or cannot tell the "
            "term from another. Choose a reference as in C(party, contr.treatment('PP'))."
        )
    if untested:
        advice = " If it is the reference level, choose another." * (len(untested) > 1)
        notes.append(clustering.too_few(some_of(untested)) + advice)
    return Fitted(
        "regression",
        stacked([(group, table) for group, (table, _) in answers]),
        by,
        notes,
        resampling.level,
        remarks=list(dict.fromkeys(remarks)),
        terms=model.parts,
        coefficients=stacked([(group, coefficients) for group, (_, coefficients) in answers]),
        source=FitSource(specification, [group for group, _ in answers], axis, resampling),
    )


def _coefficients(specification: Specification, planned: Planned) -> pd.DataFrame:
    terms, design = specification.model.terms, planned.design
    table = pd.DataFrame(specification.coefficients(planned)).rename(columns="x{}".format)
    table = pd.concat([pd.DataFrame({"term": terms}), table], axis=1)
    return table[table["term"].isin({INTERCEPT, *design.terms} - set(design.lost))]
