"""Estimates across groups, with periods at their true places in time."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates, ticker

from alcembed.analysis.results.panels import legend, new_panels, style
from alcembed.analysis.search.timeline import Timeline
from alcembed.plotting import WordFigure

_MOST_LABELLED = 8
# A line stops at a gap of more than this many usual steps.
_LONGEST_STEP = 2.5


def across_groups(
    table: pd.DataFrame, by: list[str], item: str, value: str, caption: str
) -> WordFigure:
    """A panel for each word or term, with a period or else the first grouping along the bottom."""
    along = next((name for name in by if Timeline.of(table[name])), by[0])
    others = [name for name in by if name != along and table[name].nunique() > 1]
    ticks = table[along].drop_duplicates().sort_values()
    timeline = Timeline.of(ticks)
    places = np.arange(len(ticks)) if timeline is None else timeline.places
    if is_dated := places.dtype.kind == "M":
        places = dates.date2num(places)
    step = float(np.median(np.diff(places))) if len(places) > 1 else 1.0
    gaps = np.flatnonzero(np.diff(places) > _LONGEST_STEP * step) + 1
    names = table[others].astype(str).agg(", ".join, axis=1) if others else table[item].str[:0]
    series, plain = list(names.unique()), value.removesuffix("_debiased")
    width = 6.4 if table[item].nunique() <= 2 else 4.2
    figure, panels = new_panels(table, [item], width=width, height=2.7, sharey=True)
    handles, size = {}, 4 if len(ticks) < 60 else 2.5
    for axes, part in panels:
        for i, name in enumerate(series):
            own = part[names[part.index] == name].set_index(along).reindex(ticks)
            x = places + 0.4 * step * ((i + 0.5) / len(series) - 0.5)
            broken = (np.insert(np.asarray(line, float), gaps, np.nan) for line in (x, own[value]))
            [handles[name]] = axes.plot(*broken, ls="-" if timeline else "", ms=size, **style(i))
            if plain in own:
                bare = own[plain].where(own[value].isna())
                axes.plot(x, bare, ls="", ms=size, mfc="none", **style(i))
            if "ci_low" in own:
                axes.vlines(x, own.ci_low, own.ci_high, color=style(i)["color"], alpha=0.5)
        _label(axes, places, ticks, timeline is not None, is_dated)
        margin = max(0.6 * step, 0.02 * np.ptp(places))
        axes.set_xlim(places.min() - margin, places.max() + margin)
        axes.grid(axis="y", color="0.93")
    figure.supylabel(caption.replace(", ", ",\n", 1), fontsize="medium", ma="center")
    figure.supxlabel(along, fontsize="medium")
    if others:
        legend(figure, handles, ", ".join(others))
    return figure


def _label(axes: Any, places: np.ndarray, ticks: pd.Series, is_time: bool, is_dated: bool) -> None:
    if not is_time or len(ticks) <= _MOST_LABELLED:
        labels = [str(tick).removesuffix(" 00:00:00") for tick in ticks]
        slant = {"rotation": 45, "ha": "right"} if len("".join(labels)) > 30 else {}
        axes.set_xticks(places, labels, **slant)
    elif is_dated:
        axes.xaxis.set_major_locator(locator := dates.AutoDateLocator(minticks=3, maxticks=8))
        axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, show_offset=False))
    else:
        axes.xaxis.set_major_locator(ticker.MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        axes.ticklabel_format(axis="x", useOffset=False)
