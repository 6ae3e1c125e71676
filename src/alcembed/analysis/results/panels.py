"""The parts that the plots share: panels, rows of dots and legends."""

import math
from typing import Any

import numpy as np
import pandas as pd

from alcembed.errors import AlcembedError
from alcembed.plotting import COLORS, MUTED, WordFigure, new_figure

MAX_PANELS = 36
MAX_ROWS = 100
_MARKERS = "os^Dv"


def style(number: int) -> dict[str, str]:
    return {"color": COLORS[number % len(COLORS)], "marker": _MARKERS[number % len(_MARKERS)]}


def legend(figure: WordFigure, handles: dict[str, Any], title: str) -> Any:
    return figure.legend(
        list(handles.values()), list(handles), title=title, loc="outside right upper", frameon=False
    )


def new_panels(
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


def dots(
    axes: Any, part: pd.DataFrame, labels: Any, value: str, kinds: pd.Series | None = None
) -> dict[str, Any]:
    """A row for each label, from the top down. Returns a legend's handle for each kind."""
    places, handles = np.arange(len(part)), {}
    kinds = pd.Series("", part.index) if kinds is None else kinds
    for i, kind in enumerate(sorted(kinds.unique(), key=lambda kind: (kind == "both", kind))):
        rows = (kinds == kind).to_numpy()
        [handles[kind]] = axes.plot(part[value][rows], places[rows], linestyle="", **style(i))
        if "ci_low" in part:
            # An interval without an upper end runs to the edge of the others.
            edge = part[[value, "ci_high"]].replace(np.inf, np.nan).max(axis=None) * 1.05
            low, high = part["ci_low"][rows], part["ci_high"][rows].replace(np.inf, edge)
            axes.hlines(places[rows], low, high, color=style(i)["color"], linewidth=1.2)
    if (plain := value.removesuffix("_debiased")) in part and part[value].isna().any():
        axes.plot(part[plain].where(part[value].isna()), places, "o", color=MUTED, mfc="none")
    axes.set_yticks(places, list(labels))
    axes.set_ylim(len(part) - 0.5, -0.5)
    axes.grid(axis="y", color="0.93")
    return handles
