"""A picture of each kind of result."""

import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from alcembed.analysis.results import scatter
from alcembed.analysis.results.canvas import Canvas
from alcembed.analysis.results.coefficients import coefficients
from alcembed.analysis.results.marks import SIGNIFICANT, dots, null_line
from alcembed.analysis.results.series import across_groups
from alcembed.analysis.results.table import Table
from alcembed.analysis.results.typesetting import shared_counts
from alcembed.documents.printed import one_line
from alcembed.errors import AlcembedError


def draw(result: Table, canvas: Canvas) -> Figure:
    painters: dict[str, Callable[[Any, Canvas], None]] = {
        "neighbors": _neighbors,
        "similarity": _similarity,
        "ratio": _ratio,
        "nearest_contexts": _nearest_contexts,
        "senses": scatter.senses,
        "scan": scatter.scan,
        **dict.fromkeys(("regression", "robustness", "test", "rank"), coefficients),
        "refit": _refit,
    }
    if result.analysis not in painters:
        raise AlcembedError(f"A table of {result.analysis} has no plot. Print it or save it.")
    with canvas.painting():
        painters[result.analysis](result, canvas)
    return canvas.figure


def _ranked(
    result: Table, canvas: Canvas, names: pd.Series, width: float, row_height: float
) -> None:
    """A panel of dots for each group, or a colour for each if they share the axes."""
    table, by = result.table, result.by
    keys = table[by].to_numpy(object)
    groups = pd.Series([", ".join(map(canvas.labels.value, key)) for key in keys], table.index)
    if canvas.counts and "hits" in table:
        hits = table["hits"].map("{:,} hits".format)
        groups = groups + " (" + hits + ")" if by else hits
    for axes, part in canvas.panels(table, by, width, row_height, sharex=True):
        own = groups[part.index]
        shown = names[part.index]
        if own.nunique() > 1:
            shown = shown.where(own.duplicated(), own + ":  " + shown)
        else:
            canvas.name_panel(axes, own.iloc[0])
        dots(axes, part, shown, _estimate(part, "similarity"), own)


def _neighbors(result: Table, canvas: Canvas) -> None:
    _ranked(result, canvas, result["word"].map(canvas.labels.value), 3.2, 0.24)
    canvas.name(_caption(result, "Cosine similarity"))


def _nearest_contexts(result: Table, canvas: Canvas) -> None:
    before = result["before"].str.replace(r"(?s)^.*\s(\S.{35,})$", r"… \1", regex=True)
    passages = (before + result["keyword"] + result["after"]).map(one_line)
    lines = passages.map(lambda text: textwrap.fill(text, 60, max_lines=2, placeholder=" …"))
    _ranked(result, canvas, lines, 8, 0.4)
    for axes in canvas.axes:
        axes.tick_params(axis="y", labelsize="small")
    canvas.name("Cosine similarity with the group's embedding")


def _similarity(result: Table, canvas: Canvas) -> None:
    if not result.by:
        return _neighbors(result, canvas)
    value, caption = _estimate(result.table, "similarity"), _caption(result, "Cosine similarity")
    across_groups(canvas, result.table, result.by, "word", value, caption)


def _ratio(result: Table, canvas: Canvas) -> None:
    table, labels, title = result.table, canvas.labels, canvas.labels.title(result.title)
    value, caption = _estimate(table, "ratio"), _caption(result, "Cosine ratio")
    if result.by:
        return across_groups(canvas, table, result.by, "word", value, caption, 1, title)
    [(axes, table)] = canvas.panels(table.dropna(subset="ratio"), [], width=6.4)
    stars = np.where(table.get("p_value", pd.Series(1, table.index)) < SIGNIFICANT, " *", "")
    kinds = table.get("neighbor_of", pd.Series("", table.index)).map(labels.value)
    handles = dots(axes, table, table["word"].map(labels.value) + stars, value, kinds)
    null_line(axes.axvline, 1)
    if canvas.counts and (counts := shared_counts(table)):
        title += f" ({counts})"
    canvas.name(caption + f"; *\xa0p\xa0<\xa0{SIGNIFICANT}" * ("p_value" in table), title=title)
    if "neighbor_of" in table:
        canvas.legend(handles, "Neighbour of")


def _refit(result: Table, canvas: Canvas) -> None:
    [(axes, table)] = canvas.panels(result.table, [], width=6.4, row_height=0.45)
    dots(axes, table, (table["transform"] + " A").replace("none A", "no A"), "mean_cosine")
    null_line(axes.axvline, table["baseline"].iloc[0])
    canvas.name(
        "Mean cosine of held-out words with their vectors, 95% interval",
        title="Dashed: the mean of all vectors, which ignores the contexts",
    )


def _estimate(table: pd.DataFrame, name: str) -> str:
    """The column that the table's intervals belong to."""
    return f"{name}_debiased" if f"{name}_debiased" in table else name


def _caption(result: Table, name: str) -> str:
    if "ci_low" not in result.table:
        return name
    debiased = result.table.filter(like="_debiased")
    hollow = " (hollow: not debiased)" if debiased.isna().any(axis=None) else ""
    return f"{name}, debiased, {100 * result.level:g}% interval{hollow}"
