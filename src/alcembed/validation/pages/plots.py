"""The plots of the pages, each as SVG markup."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.ticker import EngFormatter, MaxNLocator, NullFormatter

from alcembed.plotting import COLORS, MUTED, new_figure, svg_markup
from alcembed.runtime.files import Record
from alcembed.validation.pages.render import ESTIMATOR_NAMES, MODEL_NAMES

WIDTH = 9.0
MODEL_COLORS = dict(zip(MODEL_NAMES, COLORS, strict=False))
# More names than this would hide the points that they label.
MOST_LABELS = 45


def _panels(names: list[str], height: float, **shared: Any) -> tuple[Any, list[Any]]:
    width = WIDTH if len(names) > 1 else 0.6 * WIDTH
    figure, axes = new_figure(width, height, columns=len(names), squeeze=False, **shared)
    for panel, name in zip(axes[0], names, strict=True):
        panel.set_title(MODEL_NAMES.get(name, name), loc="left", fontsize=11)
    return figure, list(axes[0])


def _errors(rows: list[Record], value: str = "mean_cosine", interval: str = "interval") -> Any:
    return np.abs([np.subtract(row[interval], row[value]) for row in rows]).T


def cosine_histograms(reconstruction: Record) -> str:
    figure, panels = _panels(list(reconstruction), 2.9, sharex=True)
    lowest = 0.0
    for axes, (kind, figures) in zip(panels, reconstruction.items(), strict=True):
        series = (
            ("alc", "ALC", {"color": MODEL_COLORS[kind], "fill": True, "alpha": 0.75}),
            ("context_mean", "Context mean", {"color": "black"}),
            ("mean_vector", "Mean vector", {"color": MUTED, "linestyle": "--"}),
        )
        for key, label, style in series:
            counts = figures["histograms"][key]
            edges = np.linspace(-1, 1, len(counts) + 1)
            axes.stairs(counts, edges, label=label, **style)
            lowest = min(lowest, edges[np.flatnonzero(counts)[0]])
        axes.set(xlabel="Cosine with the trained vector", xlim=(lowest, 1))
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.margins(y=0.25)
        axes.legend(frameon=False, fontsize=8.5, ncols=3, loc="upper center", columnspacing=1)
    panels[0].set_ylabel("Held-out words")
    return svg_markup(figure)


def unseen_curves(tested: Record, enough: float) -> str:
    figure, panels = _panels(list(tested), 2.9, sharey=True)
    for axes, (kind, estimators) in zip(panels, tested.items(), strict=True):
        for name, figures in estimators.items():
            steps, rows = list(map(int, figures["instances"])), list(figures["instances"].values())
            style = {"marker": "o"} if name == "paper" else {"marker": "s", "ls": "--", "mfc": "w"}
            style |= {"color": MODEL_COLORS[kind], "label": ESTIMATOR_NAMES[name]}
            shares = [row["recognized"] for row in rows]
            axes.errorbar(steps, shares, _errors(rows, "recognized"), **style)
        axes.axhline(enough, color=MUTED, linestyle=":")
        axes.set(xscale="log", xlabel="Instances of the word", ylim=(0, 1))
        axes.set_xticks(steps, map(str, steps))
        axes.minorticks_off()
        axes.yaxis.set_major_formatter("{x:.0%}")
        axes.legend(frameon=False, fontsize=8.5, loc="best")
    panels[0].set_ylabel("Words recognised")
    return svg_markup(figure)


def instance_curves(reconstruction: Record) -> str:
    figure, (cosine, retrieval) = _panels(["Mean cosine", "Self-retrieval"], 2.9)
    for kind, figures in reconstruction.items():
        steps, rows = list(figures["instances"]), list(figures["instances"].values())
        style = {"color": MODEL_COLORS[kind], "marker": "o", "label": MODEL_NAMES[kind]}
        cosine.errorbar(steps, [row["mean_cosine"] for row in rows], _errors(rows), **style)
        cosine.axhline(rows[0]["mean_vector_cosine"], color=MODEL_COLORS[kind], linestyle="--")
        errors = _errors(rows, "self_retrieval", "self_retrieval_interval")
        retrieval.errorbar(steps, [row["self_retrieval"] for row in rows], errors, **style)
    retrieval.yaxis.set_major_formatter("{x:.0%}")
    retrieval.legend(frameon=False)
    for axes in (cosine, retrieval):
        axes.set(xlabel="Instances of the word", ylim=(min(axes.get_ylim()[0], 0), 1))
    return svg_markup(figure)


def loss_curves(models: Record) -> str:
    """Empty if no trainer reported its loss."""
    losses = {kind: loss for kind, model in models.items() if (loss := model["training"]["loss"])}
    if not losses:
        return ""
    figure, panels = _panels(list(losses), 2.5)
    for axes, (kind, loss) in zip(panels, losses.items(), strict=True):
        axes.plot(range(1, len(loss) + 1), loss, color=MODEL_COLORS[kind], marker=".")
        axes.set(xlabel="Epoch" if kind == "fasttext" else "Iteration", ylabel="Mean loss")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return svg_markup(figure)


def by_language(records: list[Record], kinds: list[str], band: str | None = None) -> str:
    """Each language's mean cosine beside its baseline, with the best at the top."""

    def figures(record: Record, kind: str) -> Record:
        found = record["reconstruction"][kind]
        return found[band] if band else found

    def rank(record: Record) -> tuple[int, float]:
        first = next(kind for kind in kinds if kind in record["reconstruction"])
        return -kinds.index(first), figures(record, first)["mean_cosine"]

    records = sorted(records, key=rank)
    figure, panels = _panels(kinds, 1.4 + 0.2 * len(records), sharex=True, sharey=True)
    for axes, kind in zip(panels, kinds, strict=True):
        places = [place for place, r in enumerate(records) if kind in r["reconstruction"]]
        rows = [figures(records[place], kind) for place in places]
        found = [row["mean_cosine"] for row in rows]
        baselines = [row["mean_vector_cosine"] for row in rows]
        axes.hlines(places, baselines, found, color="#d5d9de", zorder=1)
        axes.plot(baselines, places, "o", color=MUTED, markerfacecolor="white")
        axes.errorbar(found, places, xerr=_errors(rows), fmt="o", color=MODEL_COLORS[kind])
        axes.set_xlabel("Mean cosine with the trained vector")
    panels[0].set_yticks(range(len(records)), [record["label"] for record in records])
    panels[0].set_ylim(-0.7, len(records) - 0.3)
    return svg_markup(figure)


def against_size(
    records: list[Record], measure: Callable[[Record], dict[str, float]], label: str
) -> str:
    """`measure` gives a record's value for each of its models. Empty if none has any."""
    if not (records := list(filter(measure, records))):
        return ""
    kinds = [kind for kind in MODEL_NAMES if any(kind in measure(r) for r in records)]
    figure, panels = _panels(["By tokens", "By types in the vocabulary"], 3.4, sharey=True)
    for axes, size in zip(panels, ("tokens", "words"), strict=True):
        for kind in kinds:
            having = [record for record in records if kind in measure(record)]
            points = [(r["corpus"][size], measure(r)[kind]) for r in having]
            axes.scatter(*np.transpose(points), color=MODEL_COLORS[kind], label=MODEL_NAMES[kind])
            if len(records) <= MOST_LABELS:
                offset = {"xytext": (4, 3), "textcoords": "offset points"}
                for record, point in zip(having, points, strict=True):
                    axes.annotate(record["name"], point, fontsize=8, in_layout=False, **offset)
        low, high = np.log10([pick(r["corpus"][size] for r in records) for pick in (min, max)])
        axes.set(xscale="log", xlim=(10 ** np.floor(low - 0.05), 10 ** np.ceil(high + 0.05)))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.margins(y=0.12)
    panels[0].set_ylabel(label)
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False
    )
    return svg_markup(figure)


def by_min_count(runs: list[Record]) -> str:
    measures = {
        "Mean cosine": ("mean_cosine", "interval"),
        "Margin": ("margin", "margin_interval"),
        "Self-retrieval": ("self_retrieval", "self_retrieval_interval"),
    }
    figure, panels = _panels(list(measures), 2.9)
    steps = [str(run["corpus"]["min_count"]) for run in runs]
    for axes, (value, interval) in zip(panels, measures.values(), strict=True):
        for kind in runs[0]["reconstruction"]:
            rows = [run["reconstruction"][kind] for run in runs]
            style = {"color": MODEL_COLORS[kind], "marker": "o", "label": MODEL_NAMES[kind]}
            axes.errorbar(steps, [r[value] for r in rows], _errors(rows, value, interval), **style)
        axes.set_xlabel("Min count")
    panels[-1].yaxis.set_major_formatter("{x:.0%}")
    panels[0].legend(frameon=False)
    return svg_markup(figure)
