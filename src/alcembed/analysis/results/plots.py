"""A picture of each kind of result."""

import math
import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from alcembed.analysis.results.table import Table
from alcembed.analysis.search.dates import PERIODS
from alcembed.documents.formats import name_key
from alcembed.errors import AlcembedError
from alcembed.plotting import COLORS, MUTED, WordFigure, new_figure

MAX_PANELS = 36
MAX_ROWS = 100
SIGNIFICANT = 0.05
_MARKERS = "os^Dv"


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
    figure, panels = _panels(result.table, result.by, width=3.2, sharex=True)
    for axes, part in panels:
        _dots(axes, part, part["word"], _estimate(part, "similarity"))
    figure.supxlabel(_caption(result, "Cosine similarity"), fontsize="medium")
    return figure


def _nearest_contexts(result: Table) -> WordFigure:
    figure, panels = _panels(result.table, result.by, width=8, row_height=0.4, sharex=True)
    for axes, part in panels:
        labels = [textwrap.fill(text, 70, max_lines=2, placeholder=" …") for text in part.context]
        _dots(axes, part, labels, "similarity")
        axes.tick_params(axis="y", labelsize="small")
    figure.supxlabel("Cosine similarity with the group's embedding", fontsize="medium")
    return figure


def _similarity(result: Table) -> WordFigure:
    if not result.by:
        return _neighbors(result)
    value = _estimate(result.table, "similarity")
    return _across_groups(result, "word", value, _caption(result, "Cosine similarity"))


def _regression(result: Table) -> WordFigure:
    caption = f"Squared norm of the coefficient, debiased, {result.level:.0%} interval"
    if result.by:
        figure = _across_groups(result, "term", "squared_norm_debiased", caption)
        for axes in figure.axes:
            axes.axhline(0, color=MUTED, linestyle="--", linewidth=1)
        return figure
    figure, [(axes, table)] = _panels(result.table, [], width=6.4, row_height=0.45)
    _dots(axes, table, table["term"], "squared_norm_debiased")
    axes.axvline(0, color=MUTED, linestyle="--", linewidth=1)
    axes.set_xlabel(caption)
    if table["p_value"].notna().all():
        labels = [f"p = {p:.3f}" if p >= 0.001 else "p < 0.001" for p in table["p_value"]]
        right = axes.secondary_yaxis("right")
        right.set_yticks(range(len(table)), labels)
        right.tick_params(length=0)
        right.spines["right"].set_visible(False)
    return figure


def _ratio(result: Table) -> WordFigure:
    table = result.table
    value = _estimate(table, "ratio")
    figure, [(axes, table)] = _panels(table.dropna(subset=value), [], width=6.4)
    stars = np.where(table.get("p_value", pd.Series(1, table.index)) < SIGNIFICANT, " *", "")
    kinds = table.get("neighbor_of", pd.Series("", table.index))
    handles = _dots(axes, table, table["word"] + stars, value, kinds)
    axes.axvline(1, color=MUTED, linestyle="--", linewidth=1)
    axes.set_title(result.title)
    starred = f"; * p < {SIGNIFICANT}" if "p_value" in table else ""
    axes.set_xlabel(_caption(result, "Cosine ratio") + starred)
    if "neighbor_of" in table:
        _legend(figure, handles, "Neighbour of")
    return figure


def _senses(result: Any) -> WordFigure:
    figure, axes = new_figure(7.5, 5)
    handles = {}
    size = float(np.clip(8000 / len(result.instances), 2, 20))
    for i, (sense, part) in enumerate(result.instances.groupby("sense")):
        words = result.table.loc[result.table["sense"] == sense, "word"].head(5)
        points = axes.scatter(part.pc1, part.pc2, size, alpha=0.6, linewidths=0, **_style(i))
        points.set_rasterized(len(part) > 2000)
        handles[f"{sense} ({len(part):,} hits)\n" + "\n".join(words)] = points
    axes.set(xlabel="First principal component", ylabel="Second principal component")
    for marker in _legend(figure, handles, "Sense").legend_handles:
        marker.set(sizes=[40], alpha=1)
    return figure


def _refit(result: Table) -> WordFigure:
    figure, [(axes, table)] = _panels(result.table, [], width=6.4, row_height=0.45)
    _dots(axes, table, table["transform"] + " A", "mean_cosine")
    axes.axvline(table["baseline"].iloc[0], color=MUTED, linestyle="--", linewidth=1)
    axes.set_title("Dashed: the mean of all vectors, which ignores the contexts", fontsize="medium")
    axes.set_xlabel("Mean cosine of held-out words with their vectors, 95% interval")
    return figure


def _estimate(table: pd.DataFrame, name: str) -> str:
    """The column that the table's intervals belong to."""
    return f"{name}_debiased" if f"{name}_debiased" in table else name


def _caption(result: Table, name: str) -> str:
    return f"{name}, debiased, {result.level:.0%} interval" if "ci_low" in result.table else name


def _style(number: int) -> dict[str, str]:
    return {"color": COLORS[number % len(COLORS)], "marker": _MARKERS[number % len(_MARKERS)]}


def _legend(figure: WordFigure, handles: dict[str, Any], title: str) -> Any:
    return figure.legend(
        list(handles.values()), list(handles), title=title, loc="outside right upper", frameon=False
    )


def _panels(
    table: pd.DataFrame,
    by: list[str],
    width: float,
    row_height: float = 0.24,
    height: float | None = None,
    **shared: bool,
) -> tuple[WordFigure, list[tuple[Any, pd.DataFrame]]]:
    """A titled panel for each group, as tall as its rows need unless `height` is given."""
    parts = list(table.groupby(by, sort=False, observed=True)) if by else [((), table)]
    longest = max(len(part) for _, part in parts)
    if len(parts) > MAX_PANELS or not 0 < longest <= (math.inf if height else MAX_ROWS):
        raise AlcembedError(
            f"A plot holds up to {MAX_PANELS} panels of 1 to {MAX_ROWS} rows, and this one has "
            f"{len(parts):,} of up to {longest:,}. Choose other groups or words."
        )
    rows = math.ceil(len(parts) / max(int(13 // width), 1))
    columns = math.ceil(len(parts) / rows)
    height = height or 0.6 + row_height * longest
    figure, grid = new_figure(
        max(width * columns, 5), height * rows + 0.7, rows, columns, squeeze=False, **shared
    )
    for axes, (key, _) in zip(grid.flat, parts, strict=False):
        axes.set_title(", ".join(map(str, key)), fontsize="medium")
        axes.tick_params(labelbottom=True)
    for axes in grid.flat[len(parts) :]:
        axes.remove()
    return figure, [(axes, part) for axes, (_, part) in zip(grid.flat, parts, strict=False)]


def _dots(
    axes: Any, part: pd.DataFrame, labels: Any, value: str, kinds: pd.Series | None = None
) -> dict[str, Any]:
    """A row for each label, from the top down. Returns a legend's handle for each kind."""
    places, handles = np.arange(len(part)), {}
    kinds = pd.Series("", part.index) if kinds is None else kinds
    for i, kind in enumerate(sorted(kinds.unique(), key=lambda kind: (kind == "both", kind))):
        rows = (kinds == kind).to_numpy()
        [handles[kind]] = axes.plot(part[value][rows], places[rows], linestyle="", **_style(i))
        if "ci_low" in part:
            # An interval without an upper end runs to the edge of the others.
            edge = part[[value, "ci_high"]].replace(np.inf, np.nan).max(axis=None) * 1.05
            low, high = part["ci_low"][rows], part["ci_high"][rows].replace(np.inf, edge)
            axes.hlines(places[rows], low, high, color=_style(i)["color"], linewidth=1.2)
    axes.set_yticks(places, list(labels))
    axes.set_ylim(len(part) - 0.5, -0.5)
    axes.grid(axis="y", color="0.93")
    return handles


def _across_groups(result: Table, item: str, value: str, caption: str) -> WordFigure:
    """A panel for each word or term, with a period or else the first grouping along the bottom."""
    table = result.table
    along = next((name for name in result.by if name_key(name) in PERIODS), result.by[0])
    others = [name for name in result.by if name != along]
    ticks, is_time = _ticks(table[along]), name_key(along) in PERIODS
    names = table[others].astype(str).agg(", ".join, axis=1) if others else table[item].str[:0]
    series = list(names.unique())
    figure, panels = _panels(table, [item], width=4.2, height=2.7, sharey=True)
    handles = {}
    for axes, part in panels:
        for i, name in enumerate(series):
            own = part[names[part.index] == name].set_index(along).reindex(ticks)
            places = np.arange(len(ticks)) + 0.4 * ((i + 0.5) / len(series) - 0.5)
            [handles[name]] = axes.plot(
                places, own[value], linestyle="-" if is_time else "", markersize=4, **_style(i)
            )
            if "ci_low" in own:
                axes.vlines(places, own.ci_low, own.ci_high, color=_style(i)["color"], alpha=0.6)
        step = math.ceil(len(ticks) / 12) if is_time else 1
        slant = {"rotation": 45, "ha": "right"} if len("".join(map(str, ticks))) > 30 else {}
        axes.set_xticks(range(0, len(ticks), step), list(map(str, ticks[::step])), **slant)
        axes.set_xlim(-0.6, len(ticks) - 0.4)
        axes.grid(axis="y", color="0.93")
    figure.supylabel(caption.replace(", ", ",\n", 1), fontsize="medium", ma="center")
    figure.supxlabel(along, fontsize="medium")
    if others:
        _legend(figure, handles, ", ".join(others))
    return figure


def _ticks(values: pd.Series) -> list[Any]:
    """The values in order. Months without hits keep their place, so that time runs evenly."""
    present = list(values.drop_duplicates().sort_values())
    for pattern, frequency, form in ((r"\d{4}-\d\d", "M", "%Y-%m"), (r"\d{4}-Q\d", "Q", "%Y-Q%q")):
        if name_key(values.name) in PERIODS and values.astype(str).str.fullmatch(pattern).all():
            return list(pd.period_range(present[0], present[-1], freq=frequency).strftime(form))
    return present
