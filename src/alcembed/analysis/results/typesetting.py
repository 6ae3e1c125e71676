"""From a tidy table to one for print. It goes by the columns, so it suits any analysis."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from alcembed.analysis.results.labels import Labels
from alcembed.analysis.search.quotes import QUOTE
from alcembed.documents.printed import Cell, Column, Printed, require_few_rows
from alcembed.errors import AlcembedError, require_at_least

COUNTS = ("hits", "clusters")
_SAID_ELSEWHERE = ("term_label", "reference_level", "before", "after")
_DETAILS = ("numerator_similarity", "denominator_similarity")
_PROBABILITIES = ("p_value", "q_value")


def lay_out(
    table: pd.DataFrame,
    by: list[str],
    level: float,
    labels: Labels,
    chosen: Sequence[str] | None,
    digits: int,
) -> Printed:
    """An interval stands beside its estimate, or under it in a table of terms."""
    require_at_least(1, digits=digits)
    require_few_rows(len(table))
    if unknown := [name for name in chosen or [] if name not in table]:
        raise AlcembedError(f"The table has no column {unknown[0]!r}, only: {', '.join(table)}.")
    intervals, keys = _intervals(table), [name for name in by if name in table]
    names = list(chosen or _worth_printing(table, intervals))
    is_stacked = "term" in table and not set(names).isdisjoint(intervals)
    starts = _group_starts(table, keys)
    columns = []

    def add(heading: str, cells: list[Cell], is_numeric: bool, under: Sequence[str] = ()) -> None:
        if is_stacked:
            lower = under or [""] * len(cells)
            cells = [c for own, text in zip(cells, lower, strict=True) for c in (own, (text,))]
        columns.append(Column(heading, cells, is_numeric))

    for name in names:
        heading, values = labels.heading(name), table[name]
        if name == "keyword":
            add(heading, list(table[QUOTE].itertuples(index=False, name=None)), False)
        elif name in keys or values.dtype.kind not in "iuf":
            # A group's name is said once, or again where a wider group starts.
            shown = _group_starts(table, keys[: keys.index(name) + 1]) if name in keys else True
            texts = np.where(shown, [labels.cell(name, value) for value in values], "")
            add(heading, [(str(text),) for text in texts], False)
        else:
            decimals = _decimals(values, digits)
            cells: list[Cell] = [(_number(value, name, decimals),) for value in values]
            bounds = _bounds(table[intervals[name]], decimals) if name in intervals else []
            add(heading, cells, True, bounds)
            if bounds and not is_stacked:
                add(f"{100 * level:g}% interval", [(text,) for text in bounds], True)
    notes = [f"Brackets hold {100 * level:g}% intervals."] * is_stacked
    if counts := shared_counts(table.drop(columns=names)):
        notes.insert(0, f"{counts}.")
    breaks = np.flatnonzero(starts & ~starts.all())[1:] * (1 + is_stacked)
    return Printed(columns, "", notes, frozenset(map(int, breaks)))


def shared_counts(table: pd.DataFrame) -> str:
    """Those that all rows have, as in "1,337 hits, 120 clusters"."""
    shared = [name for name in COUNTS if name in table and table[name].nunique() == 1]
    counts = {name: int(table[name].max()) for name in shared}
    return ", ".join(f"{n:,} {name[:-1] if n == 1 else name}" for name, n in counts.items())


def _intervals(table: pd.DataFrame) -> dict[str, list[str]]:
    """The bounds of each estimate, which is the column before them and its standard error."""
    names = [name for name in table if not name.endswith("std_error")]
    return {
        names[i - 1]: [name, name.removesuffix("low") + "high"]
        for i, name in enumerate(names)
        if name.endswith("ci_low")
    }


def _worth_printing(table: pd.DataFrame, intervals: dict[str, list[str]]) -> list[str]:
    hidden = {*_SAID_ELSEWHERE, *_DETAILS, *(name for pair in intervals.values() for name in pair)}
    hidden |= {pair[0].removesuffix("ci_low") + "std_error" for pair in intervals.values()}
    hidden |= {name for name in COUNTS if name in table and table[name].nunique() == 1}
    if "keyword" in table:
        hidden |= {"match", "context"}
    if "in_group" in table and table["in_group"].all():
        hidden.add("in_group")
    for name, values in table.items():
        if name.endswith("_debiased") and values.notna().all():
            hidden.add(name.removesuffix("_debiased"))
        elif len(table) and values.isna().all():
            hidden.add(name)
    return sorted((name for name in table if name not in hidden), key=COUNTS.__contains__)


def _group_starts(table: pd.DataFrame, keys: list[str]) -> np.ndarray:
    values = table[keys].astype(str)
    return (values != values.shift()).any(axis="columns").to_numpy()


def _decimals(values: pd.Series, digits: int) -> int:
    """More than `digits` for a column whose largest number would keep under two of them."""
    sizes = values.astype(float).abs()
    largest = sizes[np.isfinite(sizes)].max()
    return max(digits, min(1 - math.floor(math.log10(largest)), 8)) if largest > 0 else digits


def _number(value: float, column: str, decimals: int) -> str:
    if pd.isna(value):
        return ""
    if column in COUNTS:
        return f"{value:,.0f}"
    if isinstance(value, int | np.integer):
        return str(value)
    if column.endswith(_PROBABILITIES):
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    return f"{value:z.{decimals}f}".replace("-", "−").replace("inf", "∞")


def _bounds(pairs: pd.DataFrame, decimals: int) -> list[str]:
    return [
        "" if np.isnan(low) else f"[{_number(low, '', decimals)}, {_number(high, '', decimals)}]"
        for low, high in pairs.to_numpy(float)
    ]
