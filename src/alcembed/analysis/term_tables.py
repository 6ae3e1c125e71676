"""From a fit to a table with a row for each term: of squared norms, or of signed estimates."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from alcembed.analysis import defaults
from alcembed.analysis.estimable import Design
from alcembed.analysis.results.result import Unanswerable
from alcembed.analysis.search.sample import group_of_one
from alcembed.analysis.statistics.clustered import ClusteredFit
from alcembed.analysis.statistics.flips import draw_flips
from alcembed.analysis.statistics.group_means import t_interval
from alcembed.analysis.statistics.jackknife import LoneCluster, jackknife, stata_variances
from alcembed.analysis.statistics.norms import Inference, infer_norm
from alcembed.analysis.statistics.resampling import Resampling
from alcembed.analysis.statistics.signed import infer_signed


def term_table(
    fit: ClusteredFit, design: Design, resampling: Resampling, signed: bool = False
) -> pd.DataFrame:
    """A term that rests on too few clusters has no test or interval."""
    rng, rows, infer = resampling.generator(), [], infer_signed if signed else infer_norm
    for term, noise in zip(design.reported, fit.noises(design.reported), strict=True):
        flips = draw_flips(noise, resampling.permutations or defaults.PERMUTATIONS, rng)
        inference = infer(noise, flips, resampling.level) if flips else Inference()
        norms = {
            "squared_norm": noise.squared_norm,
            "squared_norm_debiased": noise.debiased,
        }
        rows.append(
            {
                "term": design.terms[term],
                **({"estimate": noise.coefficient[0]} if signed else norms),
                **inference._asdict(),
                "p_value": inference.p_value if resampling.permutations else np.nan,
                "r_squared": np.clip(noise.explained, 0, 1),
                "is_tested": flips is not None,
            }
        )
    return pd.DataFrame(rows)


def as_stata(
    fit: ClusteredFit, design: Design, unit: str, level: float, signed: bool
) -> dict[str, Any]:
    """The columns that conText gives for norms, or Stata's t test for signed estimates."""
    [way], terms = fit.plan.ways, design.reported
    if way.clusters < 4 or len(way.of_rows) - np.bincount(way.of_rows).max() <= len(design.terms):
        raise Unanswerable(f"{way.clusters} clusters are too few for this formula. Add text.")
    if signed:
        estimate, std_error = fit.coefficients[terms, 0], np.sqrt(stata_variances(fit)[terms])
        own = {"p_value": 2 * special.stdtr(way.clusters - 1, -np.abs(estimate) / std_error)}
    else:
        try:
            found = jackknife(fit)
        except LoneCluster as lone:
            raise Unanswerable(group_of_one(design.terms[lone.term], unit)) from lone
        estimate, std_error = found.debiased[terms], found.std_error[terms]
        own = {"squared_norm_debiased": estimate}
    low, high = t_interval(estimate, std_error, way.clusters - 1, level)
    return own | {"std_error": std_error, "ci_low": low, "ci_high": high}
