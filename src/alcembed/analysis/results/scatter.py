"""Plots of many points: a scan's words, and the hits of each sense."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import ticker

from alcembed.analysis.results.canvas import Canvas
from alcembed.analysis.results.marks import null_line, style
from alcembed.analysis.results.table import Table
from alcembed.plotting import COLORS, MUTED

_MOST_NAMED = 20
_FEWEST_TO_CUT = 200
# More points than this make a slow PDF.
_MOST_AS_SHAPES = 2000


def scan(result: Table, canvas: Canvas) -> None:
    """Each word's effect against its frequency. Rare words scatter widely by chance alone."""
    table, level, measure = result.table, round(1 - result.level, 9), "Squared norm, debiased"
    value, q = "squared_norm_debiased", "q_value"
    if "specific_norm" in table and table["specific_norm"].notna().any():
        value, q, measure = "specific_norm", "specific_q_value", "Specific norm"
    panels = canvas.panels(table.dropna(subset=value), ["term"], width=6.4, height=3.6)
    is_cut = False
    for axes, part in panels:
        found, handles = part[q] <= level, {}
        low, high = canvas.limits or _scale(part[value], found)
        shown = part[value].clip(low, high)
        is_cut |= (shown != part[value]).any()
        for name, rows, color in (
            ("Others", ~found, MUTED),
            (f"q ≤ {level}", found, COLORS[1]),
        ):
            name += f" ({rows.sum():,} words)" * (canvas.counts and len(panels) == 1)
            handles[name] = _points(axes, part["hits"][rows], shown[rows], len(part), color)
        null_line(axes.axhline, 0)
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,.0f}"))
        axes.xaxis.set_minor_formatter(ticker.NullFormatter())
    canvas.limits = None
    canvas.name("Hits", measure + " (outliers at the edge)" * int(is_cut))
    _with_plain_markers(canvas.legend(handles))
    canvas.figure.draw_without_rendering()
    for axes, part in panels:
        named = part[part[q] <= level].nlargest(3 * _MOST_NAMED, value)
        _name_points(axes, named["word"].map(canvas.labels.value), named["hits"], named[value])


def _scale(values: pd.Series, found: pd.Series) -> tuple[float, float]:
    """Room for every discovery, but not for the few words that rest on a handful of clusters."""
    kept = values[found | values.between(*values.quantile([0.002, 0.998]))]
    return (kept.min(), kept.max()) if len(values) > _FEWEST_TO_CUT else (-np.inf, np.inf)


def _name_points(axes: Any, names: pd.Series, x: pd.Series, y: pd.Series) -> None:
    """In their order, passing over those that would cover another."""
    boxes: list[Any] = []
    for name, *place in zip(names, x, y, strict=True):
        label = axes.annotate(name, place, (3, 1), textcoords="offset points", fontsize="small")
        label.set(parse_math=False, in_layout=False)
        box = label.get_window_extent()
        if len(boxes) == _MOST_NAMED or box.count_overlaps(boxes) or box.x1 > axes.bbox.x1:
            label.remove()
        else:
            boxes.append(box)


def senses(result: Any, canvas: Canvas) -> None:
    [(axes, instances)] = canvas.panels(result.instances, [], width=7.5, height=4.3)
    handles = {}
    for i, (sense, part) in enumerate(instances.groupby("sense")):
        words = result.table.loc[result.table["sense"] == sense, "word"].head(5)
        name = canvas.labels.value(sense) + f" ({len(part):,} hits)" * canvas.counts
        points = _points(axes, part.pc1, part.pc2, len(instances), **style(i))
        handles["\n".join([name, *words])] = points
    canvas.name("First principal component", "Second principal component")
    _with_plain_markers(canvas.legend(handles, "Sense"))


def _points(
    axes: Any, x: pd.Series, y: pd.Series, among: int, color: str, marker: str = "o"
) -> Any:
    size = float(np.clip(8000 / among, 4, 20))
    look = {"color": color, "marker": marker, "alpha": 0.6, "linewidths": 0}
    return axes.scatter(x, y, size, rasterized=len(x) > _MOST_AS_SHAPES, **look)


def _with_plain_markers(legend: Any) -> None:
    for marker in legend.legend_handles:
        marker.set(sizes=[30], alpha=1)
