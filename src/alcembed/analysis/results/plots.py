"""A picture of each kind of result."""

import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from alcembed.analysis.results.panels import dots, legend, new_panels, style
from alcembed.analysis.results.series import across_groups
from alcembed.analysis.results.table import Table
from alcembed.plotting import MUTED, WordFigure, new_figure

SIGNIFICANT = 0.05
_MEASURE = "measure"
_SPECIFIC = "Specific to the word"


def draw(result: Table) -> WordFigure:
    painters: dict[str, Callable[[Any], WordFigure]] = {
        "neighbors": _neighbors,
        "similarity": _similarity,
        "ratio": _ratio,
        "nearest_contexts": _nearest_contexts,
        "senses": _senses,
        "regression": _regression,
        "refit": _refit,
    }
    return painters[result.analysis](result)


def _neighbors(result: Table) -> WordFigure:
    figure, panels = new_panels(result.table, result.by, width=3.2, sharex=True)
    for axes, part in panels:
        dots(axes, part, part["word"], _estimate(part, "similarity"))
    figure.supxlabel(_caption(result, "Cosine similarity"), fontsize="medium")
    return figure


def _nearest_contexts(result: Table) -> WordFigure:
    figure, panels = new_panels(result.table, result.by, width=8, row_height=0.4, sharex=True)
    for axes, part in panels:
        labels = [textwrap.fill(text, 70, max_lines=2, placeholder=" …") for text in part.context]
        dots(axes, part, labels, "similarity")
        axes.tick_params(axis="y", labelsize="small")
    figure.supxlabel("Cosine similarity with the group's embedding", fontsize="medium")
    return figure


def _similarity(result: Table) -> WordFigure:
    if not result.by:
        return _neighbors(result)
    value = _estimate(result.table, "similarity")
    return across_groups(
        result.table, result.by, "word", value, _caption(result, "Cosine similarity")
    )


def _regression(result: Table) -> WordFigure:
    caption = f"Squared norm of the coefficient, debiased, {result.level:.0%} interval"
    table, value = _both_measures(result.table), "squared_norm_debiased"
    if result.by:
        figure = across_groups(table, [*result.by, _MEASURE], "term", value, caption)
        for axes in figure.axes:
            axes.axhline(0, color=MUTED, linestyle="--", linewidth=1)
        return figure
    figure, [(axes, table)] = new_panels(table, [], width=8, row_height=0.3)
    labels = table["term"].mask(table[_MEASURE] == _SPECIFIC, "")
    handles = dots(axes, table, labels, value, table[_MEASURE])
    axes.axvline(0, color=MUTED, linestyle="--", linewidth=1)
    axes.set_xlabel(caption)
    right = axes.secondary_yaxis("right")
    right.set_yticks(range(len(table)), list(map(_p_label, table["p_value"])))
    right.tick_params(length=0)
    right.spines["right"].set_visible(False)
    if len(handles) > 1:
        legend(figure, handles, "")
    return figure


def _both_measures(table: pd.DataFrame) -> pd.DataFrame:
    """Under each row, one with the specific figures in the same columns."""
    own = {name: table[f"specific_{name}"] for name in ("ci_low", "ci_high", "p_value")}
    specific = table.assign(squared_norm_debiased=table["specific_norm"], **own)
    parts = [table.assign(**{_MEASURE: "All of the difference"})]
    parts.append(specific.assign(**{_MEASURE: _SPECIFIC}).dropna(subset="specific_norm"))
    return (
        pd.concat(parts)
        .sort_index(kind="stable")
        .reset_index(drop=True)
        .drop(columns="squared_norm")
    )


def _p_label(p: float) -> str:
    return "" if np.isnan(p) else f"p = {p:.3f}" if p >= 0.001 else "p < 0.001"


def _ratio(result: Table) -> WordFigure:
    table = result.table
    value = _estimate(table, "ratio")
    figure, [(axes, table)] = new_panels(table.dropna(subset="ratio"), [], width=6.4)
    stars = np.where(table.get("p_value", pd.Series(1, table.index)) < SIGNIFICANT, " *", "")
    kinds = table.get("neighbor_of", pd.Series("", table.index))
    handles = dots(axes, table, table["word"] + stars, value, kinds)
    axes.axvline(1, color=MUTED, linestyle="--", linewidth=1)
    axes.set_title(result.title)
    starred = f"; * p < {SIGNIFICANT}" if "p_value" in table else ""
    axes.set_xlabel(_caption(result, "Cosine ratio") + starred)
    if "neighbor_of" in table:
        legend(figure, handles, "Neighbour of")
    return figure


def _senses(result: Any) -> WordFigure:
    figure, axes = new_figure(7.5, 5)
    handles = {}
    size = float(np.clip(8000 / len(result.instances), 2, 20))
    for i, (sense, part) in enumerate(result.instances.groupby("sense")):
        words = result.table.loc[result.table["sense"] == sense, "word"].head(5)
        points = axes.scatter(part.pc1, part.pc2, size, alpha=0.6, linewidths=0, **style(i))
        points.set_rasterized(len(part) > 2000)
        handles[f"{sense} ({len(part):,} hits)\n" + "\n".join(words)] = points
    axes.set(xlabel="First principal component", ylabel="Second principal component")
    for marker in legend(figure, handles, "Sense").legend_handles:
        marker.set(sizes=[40], alpha=1)
    return figure


def _refit(result: Table) -> WordFigure:
    figure, [(axes, table)] = new_panels(result.table, [], width=6.4, row_height=0.45)
    dots(axes, table, table["transform"] + " A", "mean_cosine")
    axes.axvline(table["baseline"].iloc[0], color=MUTED, linestyle="--", linewidth=1)
    axes.set_title("Dashed: the mean of all vectors, which ignores the contexts", fontsize="medium")
    axes.set_xlabel("Mean cosine of held-out words with their vectors, 95% interval")
    return figure


def _estimate(table: pd.DataFrame, name: str) -> str:
    """The column that the table's intervals belong to."""
    return f"{name}_debiased" if f"{name}_debiased" in table else name


def _caption(result: Table, name: str) -> str:
    if "ci_low" not in result.table:
        return name
    debiased = result.table.filter(like="_debiased")
    hollow = "\n(hollow: not debiased)" if debiased.isna().any(axis=None) else ""
    return f"{name}, debiased, {result.level:.0%} interval{hollow}"
