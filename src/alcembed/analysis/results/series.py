"""Estimates across groups, with periods at their true places in time."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates, ticker

from alcembed.analysis.results.canvas import Canvas
from alcembed.analysis.results.marks import finite_ends, null_line, style
from alcembed.analysis.search.timeline import Timeline
from alcembed.errors import AlcembedError
from alcembed.plotting import MUTED

# The column that tells two figures for the same hits apart.
MEASURE = "_measure"
_MOST_LABELLED = 8
_MOST_COUNTS_WRITTEN = 12
# A line stops at a gap of more than this many usual steps.
_LONGEST_STEP = 2.5
# Of a panel's height.
_TALLEST_BAR = 0.1


def across_groups(
    canvas: Canvas,
    table: pd.DataFrame,
    by: list[str],
    item: str,
    value: str,
    caption: str,
    null: float | None = None,
    title: str = "",
) -> None:
    """A panel for each word or term, with a period or else the first grouping along the bottom."""
    labels, varying = canvas.labels, [name for name in by if table[name].nunique() > 1]
    along = next((name for name in by if Timeline.of(table[name])), by[0])
    others = [name for name in varying if name != along]
    counted = [name for name in others if name != MEASURE]
    others += [item] * (canvas.is_one_axes and table[item].nunique() > 1)
    ticks = table[along].drop_duplicates().sort_values()
    timeline = Timeline.of(ticks)
    places = np.arange(len(ticks)) if timeline is None else timeline.places
    if is_dated := places.dtype.kind == "M":
        places = dates.date2num(places)
    step = float(np.median(np.diff(places))) if len(places) > 1 else 1.0
    gaps = np.flatnonzero(np.diff(places) > _LONGEST_STEP * step) + 1
    keys = table[others].to_numpy(object)
    names = pd.Series([", ".join(map(labels.cell, others, key)) for key in keys], table.index)
    series, plain = list(names.unique()), value.removesuffix("_debiased")
    width = 6.4 if table[item].nunique() <= 2 else 4.2
    panels = canvas.panels(table, [item], width=width, height=2.7, sharey=True)
    handles, size = {}, 4 if len(ticks) < 60 else 2.5
    for axes, part in panels:
        for i, name in enumerate(series):
            own = part[names[part.index] == name].set_index(along).reindex(ticks)
            x, look = _side_by_side(places, 0.4 * step, i, len(series)), style(i) | {"ms": size}
            broken = (np.insert(np.asarray(line, float), gaps, np.nan) for line in (x, own[value]))
            [handles[name]] = axes.plot(*broken, ls="-" if timeline else "", lw=1.2, **look)
            if plain in own:
                axes.plot(x, own[plain].where(own[value].isna()), ls="", mfc="none", **look)
            if "ci_low" in own:
                high = finite_ends(own, value)
                axes.vlines(x, own.ci_low, high, color=look["color"], alpha=0.5, lw=1.2)
        if null is not None:
            null_line(axes.axhline, null)
        _label(axes, places, list(map(labels.value, ticks)), timeline is not None, is_dated)
        margin = max(0.6 * step, 0.02 * np.ptp(places))
        axes.set_xlim(places.min() - margin, places.max() + margin)
        axes.grid(axis="y", color="0.93")
    has_bars = canvas.counts and "hits" in table
    # Panels may share their scale, so each one's room is worked out before any is changed.
    scales = [canvas.limits or axes.get_ylim() for axes, _ in panels]
    for (axes, part), (low, high) in zip(panels, scales, strict=True):
        axes.set_ylim(low - 2 * _TALLEST_BAR * (high - low) * has_bars, high)
        if has_bars:
            _bars(axes, part, [along, *counted], ticks, places, step, len(counted) == len(others))
        if timeline and canvas.events:
            _events(axes, canvas.events, is_dated, axes is panels[0][0])
    canvas.has_time, canvas.limits = timeline is not None, None
    canvas.name(labels.heading(along) + " (bars: hits)" * has_bars, caption, title)
    if others:
        named = [name for name in others if name not in (MEASURE, item)]
        canvas.legend(handles, ", ".join(map(labels.heading, named)))


def _side_by_side(places: np.ndarray, width: float, number: int, count: int) -> np.ndarray:
    return places + width * ((number + 0.5) / count - 0.5)


def _bars(
    axes: Any,
    part: pd.DataFrame,
    keys: list[str],
    ticks: pd.Series,
    places: np.ndarray,
    step: float,
    in_color: bool,
) -> None:
    """Each group's hits along the bottom. If they are many, only the largest has its number."""
    rows = part.drop_duplicates(keys)
    groups = [own for _, own in rows.groupby(keys[1:] or np.zeros(len(rows)), sort=False)]
    most, on_x = rows["hits"].max(), axes.get_xaxis_transform()
    written = rows.index if len(rows) <= _MOST_COUNTS_WRITTEN else [rows["hits"].idxmax()]
    for i, own in enumerate(groups):
        x = _side_by_side(
            places[pd.Index(ticks).get_indexer(own[keys[0]])], 0.7 * step, i, len(groups)
        )
        color = style(i)["color"] if in_color and len(groups) > 1 else MUTED
        heights = own["hits"] / most * _TALLEST_BAR
        axes.bar(x, heights, 0.7 * step / len(groups), transform=on_x, color=color, alpha=0.3)
        for place, (row, height) in zip(x, heights.items(), strict=True):
            if row in written:
                look = {"ha": "center", "va": "bottom", "fontsize": "small", "color": "0.35"}
                axes.text(place, height, f"{own['hits'][row]:,.0f}", transform=on_x, **look)


def _events(axes: Any, events: Any, is_dated: bool, with_names: bool) -> None:
    if not isinstance(events, Mapping):
        events = dict.fromkeys(events if pd.api.types.is_list_like(events) else [events], "")
    for when, name in events.items():
        place = _place(when, is_dated)
        low, high = axes.get_xlim()
        if not low - (high - low) < place < high + (high - low):
            raise AlcembedError(f"The event {when} lies far outside the periods of the plot.")
        axes.set_xlim(min(low, place - 0.02 * (high - low)), max(high, place + 0.02 * (high - low)))
        axes.axvline(place, color="0.2", linestyle=":", linewidth=1)
        if with_names:
            look: Any = {"rotation": 90, "ha": "right", "va": "top", "fontsize": "small"}
            look["bbox"] = {"color": "white", "alpha": 0.7, "linewidth": 0, "pad": 0}
            on_x = axes.get_xaxis_transform()
            axes.annotate(name, (place, 1), (-2, -2), on_x, "offset points", **look)


def _place(when: object, is_dated: bool) -> float:
    """An event is a date, a period such as 2020-Q1, or a number on the axis' own scale."""
    timeline = Timeline.of(pd.Series([when], name="year"))
    if timeline is None:
        raise AlcembedError(f"The event {when!r} is no date. Write it as 2020-03-14 or 2020.")
    [place] = timeline.places
    if timeline.places.dtype.kind != "M":
        return float(dates.date2num(np.datetime64(f"{place:.0f}")) if is_dated else place)
    return float(dates.date2num(place) if is_dated else 1970 + place.astype(int) / 365.2425)


def _label(axes: Any, places: np.ndarray, ticks: list[str], is_time: bool, is_dated: bool) -> None:
    inches = axes.bbox.width / axes.figure.dpi
    most = int(np.clip(2 * inches, 4, _MOST_LABELLED))
    if not is_time or len(ticks) <= most:
        slant = {"rotation": 45, "ha": "right"} if len("  ".join(ticks)) > 11 * inches else {}
        axes.set_xticks(places, ticks, **slant)
    elif is_dated:
        axes.xaxis.set_major_locator(
            locator := dates.AutoDateLocator(minticks=2, maxticks=most + 1)
        )
        axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, show_offset=False))
    else:
        axes.xaxis.set_major_locator(ticker.MaxNLocator(most, integer=True, steps=[1, 2, 5, 10]))
        axes.ticklabel_format(axis="x", useOffset=False)
