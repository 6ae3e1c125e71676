"""Plots of tables that have a row for each term: the whole difference, and the specific one."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from alcembed.analysis.results.canvas import Canvas
from alcembed.analysis.results.marks import dots, null_line
from alcembed.analysis.results.methods import axis_words
from alcembed.analysis.results.series import MEASURE, across_groups
from alcembed.analysis.results.table import Table
from alcembed.analysis.results.typesetting import shared_counts

_WHOLE, _SPECIFIC = "All of the difference", "Specific to the word"
_WITH_EACH = ("ci_low", "ci_high", "p_value", "rank", "peer_median")


class _Measure(NamedTuple):
    column: str
    specific: str
    caption: str
    null: float = 0


_MEASURES = (
    _Measure("estimate", "specific_estimate", "Shift {axis}"),
    _Measure("squared_norm_debiased", "specific_norm", "Squared norm, debiased"),
    _Measure("f_ratio", "specific_f_ratio", "F ratio", 1),
)


def coefficients(result: Table, canvas: Canvas) -> None:
    measure = next(measure for measure in _MEASURES if measure.column in result.table)
    table, value, labels = _both(result.table, measure), measure.column, canvas.labels
    caption = measure.caption.format(axis=axis_words(result.provenance, most=2))
    caption += f", {100 * result.level:g}% interval" * ("ci_low" in table)
    caption += " (line: the peers' median)" * ("peer_median" in table)
    if result.analysis == "robustness":
        # Each model has its own scale, and so its own panel.
        panels = [name for name in ("term", "model") if table[name].nunique() > 1]
        rows = [name for name in result.by if name != "model"] or ["term"]
    elif result.by:
        by = [*result.by, MEASURE]
        return across_groups(canvas, table, by, "term", value, caption, measure.null)
    else:
        panels, rows = [], ["term"]
    named = list(dict.fromkeys(panels * canvas.is_one_axes + rows))

    def name(column: str, cell: object) -> str:
        return f"{labels.heading(column)} " * (column == "window") + labels.cell(column, cell)

    for axes, part in canvas.panels(table, panels, width=5 if panels else 7, row_height=0.3):
        names = [_in_two_lines(", ".join(map(name, named, key))) for key in part[named].to_numpy()]
        shown = np.where(part[MEASURE] == _SPECIFIC, "", names)
        handles = dots(axes, part, shown, value, part[MEASURE])
        if "peer_median" in part:
            axes.plot(part["peer_median"], range(len(part)), "|", color="0.2", ms=9)
        null_line(axes.axvline, measure.null)
        _on_the_right(axes, list(map(_verdict, part.to_dict("records"))))
    canvas.name(caption, title=shared_counts(table) if canvas.counts else "")
    if len(handles) > 1:
        canvas.legend(handles)


def _both(table: pd.DataFrame, measure: _Measure) -> pd.DataFrame:
    """Under each row, one with the specific figures in the same columns."""
    parts = [table.assign(**{MEASURE: _WHOLE})]
    if measure.specific in table and table[measure.specific].notna().any():
        own = {name: table.get(f"specific_{name}") for name in _WITH_EACH if name in table}
        own |= {measure.column: table[measure.specific], MEASURE: _SPECIFIC}
        parts.append(table.assign(**own).dropna(subset=measure.specific))
    both = pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)
    return both.drop(columns="squared_norm", errors="ignore")


def _in_two_lines(label: str) -> str:
    return label.replace(" × ", "\n× ") if " × " in label else label.replace(" (vs. ", "\n(vs. ")


def _verdict(row: dict[str, Any]) -> str:
    if "rank" in row:
        return "" if pd.isna(row["rank"]) else f"rank {row['rank']} of {row['words']}"
    p = row["p_value"]
    return "" if np.isnan(p) else f"p = {p:.3f}" if p >= 0.001 else "p < 0.001"


def _on_the_right(axes: Any, texts: list[str]) -> None:
    right = axes.secondary_yaxis("right")
    right.set_yticks(range(len(texts)), texts)
    right.tick_params(length=0)
    right.spines["right"].set_visible(False)
