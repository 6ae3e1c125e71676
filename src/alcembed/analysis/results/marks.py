"""The marks that the plots share: each series' colour and shape, and rows of dots."""

from typing import Any

import numpy as np
import pandas as pd

from alcembed.plotting import COLORS, MUTED

SIGNIFICANT = 0.05
_MARKERS = "os^Dv"


def style(number: int) -> dict[str, str]:
    return {"color": COLORS[number % len(COLORS)], "marker": _MARKERS[number % len(_MARKERS)]}


def null_line(put: Any, value: float) -> None:
    """`put` is the axes' `axhline` or `axvline`."""
    put(value, color=MUTED, linestyle="--", linewidth=0.8)


def finite_ends(part: pd.DataFrame, value: str) -> pd.Series:
    """An interval without an upper end runs to the edge of the others."""
    edge = part[[value, "ci_high"]].replace(np.inf, np.nan).max(axis=None) * 1.05
    return part["ci_high"].replace(np.inf, edge)


def dots(
    axes: Any, part: pd.DataFrame, labels: Any, value: str, kinds: pd.Series | None = None
) -> dict[str, Any]:
    """A row for each label, from the top down. Returns a legend's handle for each kind."""
    places, handles = np.arange(len(part)), {}
    kinds = pd.Series("", part.index) if kinds is None else kinds
    for i, kind in enumerate(sorted(kinds.unique(), key=lambda kind: (kind == "both", kind))):
        rows = (kinds == kind).to_numpy()
        [handles[kind]] = axes.plot(part[value][rows], places[rows], ls="", ms=5, **style(i))
        if "ci_low" in part:
            low, high = part["ci_low"][rows], finite_ends(part, value)[rows]
            axes.hlines(places[rows], low, high, color=style(i)["color"], linewidth=1.2)
    if (plain := value.removesuffix("_debiased")) in part and part[value].isna().any():
        axes.plot(part[plain].where(part[value].isna()), places, "o", color=MUTED, mfc="none")
    axes.set_yticks(places, list(labels))
    axes.set_ylim(len(part) - 0.5, -0.5)
    axes.grid(axis="y", color="0.93")
    return handles
