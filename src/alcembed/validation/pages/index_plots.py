"""The plots that compare corpora, each as SVG markup."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from matplotlib.ticker import EngFormatter, NullFormatter

from alcembed.plotting import MUTED
from alcembed.runtime.files import Record
from alcembed.validation.pages.panels import (
    MODEL_COLORS,
    SMALL_TYPE,
    error_bars,
    legend,
    markup,
    new_panels,
)
from alcembed.validation.pages.render import MODEL_NAMES

# More names than this would hide the points that they label.
MOST_LABELS = 20
# A longer list of languages would not fit on a printed page.
MOST_ROWS = 40
LONGEST_LABEL = 22
LONGEST_NAME = 14
_LINK_COLOR = "#d5d9de"
_MARKERS = dict(zip(MODEL_NAMES, "ox", strict=False))
_UPRIGHT = {"textcoords": "offset points", "rotation": 90, "ha": "center", "fontsize": SMALL_TYPE}


def by_language(records: list[Record], kinds: list[str], band: str | None = None) -> str:
    """Each language's mean cosine beside its baseline, with the best at the top."""

    def figures(record: Record, kind: str) -> Record:
        found = record["reconstruction"][kind]
        return found[band] if band else found

    def rank(record: Record) -> tuple[int, float]:
        first = next(kind for kind in kinds if kind in record["reconstruction"])
        return -kinds.index(first), figures(record, first)["mean_cosine"]

    def draw(axes: Any, kind: str, listed: list[Record]) -> None:
        labels = list(map(_short_label, listed))
        axes.set_yticks(range(len(listed)), labels, fontsize=SMALL_TYPE)
        axes.set(xlabel="Mean cosine", ylim=(len(listed) - 0.3, -0.7))
        places = [place for place, r in enumerate(listed) if kind in r["reconstruction"]]
        if rows := [figures(listed[place], kind) for place in places]:
            found = [row["mean_cosine"] for row in rows]
            baselines = [row["mean_vector_cosine"] for row in rows]
            axes.hlines(places, baselines, found, color=_LINK_COLOR, zorder=1)
            axes.plot(baselines, places, "o", color=MUTED, markerfacecolor="white")
            axes.errorbar(found, places, xerr=error_bars(rows), fmt="o", color=MODEL_COLORS[kind])

    records = sorted(records, key=rank, reverse=True)
    parts = np.array_split(np.array(records), -(-len(records) // MOST_ROWS))
    panels = new_panels(kinds * len(parts), 1.1 + 0.2 * len(parts[0]), "x")
    for axes, (part, kind) in zip(panels, product(parts, kinds), strict=True):
        draw(axes, kind, list(part))
    return markup(panels)


def _short_label(record: Record) -> str:
    """A long label would leave its panel no room."""
    return record["label"] if len(record["label"]) <= LONGEST_LABEL else _cut(record["name"])


def _cut(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"


def against_size(
    records: list[Record], measure: Callable[[Record], dict[str, float]], label: str
) -> str:
    """`measure` gives a record's value for each of its models. Empty if none has any."""
    if not (records := list(filter(measure, records))):
        return ""
    kinds = [kind for kind in MODEL_NAMES if any(kind in measure(r) for r in records)]
    panels = new_panels(["By tokens", "By words with vectors"], 3.4, "y")
    for axes, size in zip(panels, ("tokens", "words"), strict=True):
        for kind in kinds:
            having = [record for record in records if kind in measure(record)]
            points = [(r["corpus"][size], measure(r)[kind]) for r in having]
            style = {"color": MODEL_COLORS[kind], "marker": _MARKERS[kind]}
            axes.scatter(*np.transpose(points), label=MODEL_NAMES[kind], **style)
        for record in records if len(records) <= MOST_LABELS else []:
            place, values = record["corpus"][size], measure(record).values()
            axes.vlines(place, min(values), max(values), color=_LINK_COLOR, zorder=0)
            side, end = (-1, min(values)) if sum(values) / len(values) > 0.5 else (1, max(values))
            name = {"xytext": (0, 6 * side), "va": "bottom" if side > 0 else "top", **_UPRIGHT}
            axes.annotate(_cut(record["name"]), (place, end), **name)
        low, high = np.log10([pick(r["corpus"][size] for r in records) for pick in (min, max)])
        axes.set(xscale="log", xlim=(10 ** np.floor(low - 0.05), 10 ** np.ceil(high + 0.05)))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.set(ylabel=label, ylim=(min(axes.get_ylim()[0], 0), 1.05))
        legend(axes.figure, loc="outside lower center", ncols=2)
    return markup(panels)
