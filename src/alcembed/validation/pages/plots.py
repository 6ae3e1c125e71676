"""The plots of one corpus, each as SVG markup."""

import numpy as np
from matplotlib.ticker import MaxNLocator

from alcembed.plotting import MUTED
from alcembed.runtime.files import Record
from alcembed.validation.pages.panels import MODEL_COLORS, error_bars, legend, markup, new_panels
from alcembed.validation.pages.render import ESTIMATOR_NAMES, MODEL_NAMES


def cosine_histograms(reconstruction: Record) -> str:
    panels = new_panels(list(reconstruction), 2.9, "x")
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
        axes.set(xlabel="Cosine with the trained vector", ylabel="Held-out words", xlim=(lowest, 1))
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.margins(y=0.25)
        legend(
            axes,
            ncols=3,
            loc="upper center",
            columnspacing=0.7,
            handlelength=1.1,
            handletextpad=0.4,
        )
    return markup(panels)


def unseen_curves(tested: Record, enough: float) -> str:
    panels = new_panels(list(tested), 2.9, "y")
    for axes, (kind, estimators) in zip(panels, tested.items(), strict=True):
        for name, figures in estimators.items():
            steps, rows = list(map(int, figures["instances"])), list(figures["instances"].values())
            style = {"marker": "o"} if name == "paper" else {"marker": "s", "ls": "--", "mfc": "w"}
            style |= {"color": MODEL_COLORS[kind], "label": ESTIMATOR_NAMES[name]}
            shares = [row["recognized"] for row in rows]
            axes.errorbar(steps, shares, error_bars(rows, "recognized"), **style)
        axes.axhline(enough, color=MUTED, linestyle=":")
        axes.set(
            xscale="log", xlabel="Instances of the word", ylabel="Words recognised", ylim=(0, 1)
        )
        axes.set_xticks(steps, map(str, steps))
        axes.minorticks_off()
        axes.yaxis.set_major_formatter("{x:.0%}")
        legend(axes)
    return markup(panels)


def instance_curves(reconstruction: Record) -> str:
    cosine, retrieval = panels = new_panels(["Mean cosine", "Self-retrieval"], 2.9)
    for kind, figures in reconstruction.items():
        steps, rows = list(figures["instances"]), list(figures["instances"].values())
        style = {"color": MODEL_COLORS[kind], "marker": "o", "label": MODEL_NAMES[kind]}
        cosine.errorbar(steps, [row["mean_cosine"] for row in rows], error_bars(rows), **style)
        cosine.axhline(rows[0]["mean_vector_cosine"], color=MODEL_COLORS[kind], linestyle="--")
        errors = error_bars(rows, "self_retrieval", "self_retrieval_interval")
        retrieval.errorbar(steps, [row["self_retrieval"] for row in rows], errors, **style)
    retrieval.yaxis.set_major_formatter("{x:.0%}")
    for axes in panels:
        legend(axes)
        axes.set(xlabel="Instances of the word", ylim=(min(axes.get_ylim()[0], 0), 1))
    return markup(panels)


def loss_curves(models: Record) -> str:
    """Empty if no trainer reported its loss."""
    losses = {kind: loss for kind, model in models.items() if (loss := model["training"]["loss"])}
    if not losses:
        return ""
    panels = new_panels(list(losses), 2.5)
    for axes, (kind, loss) in zip(panels, losses.items(), strict=True):
        axes.plot(range(1, len(loss) + 1), loss, color=MODEL_COLORS[kind], marker=".")
        axes.set(xlabel="Epoch" if kind == "fasttext" else "Iteration", ylabel="Mean loss")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return markup(panels)


def by_min_count(runs: list[Record]) -> str:
    measures = {
        "Mean cosine": ("mean_cosine", "interval"),
        "Margin": ("margin", "margin_interval"),
        "Self-retrieval": ("self_retrieval", "self_retrieval_interval"),
    }
    panels = new_panels(list(measures), 2.9)
    steps = [str(run["corpus"]["min_count"]) for run in runs]
    for axes, (value, interval) in zip(panels, measures.values(), strict=True):
        for kind in runs[0]["reconstruction"]:
            rows = [run["reconstruction"][kind] for run in runs]
            style = {"color": MODEL_COLORS[kind], "marker": "o", "label": MODEL_NAMES[kind]}
            axes.errorbar(
                steps, [r[value] for r in rows], error_bars(rows, value, interval), **style
            )
        axes.set_xlabel("Min count")
        legend(axes)
    panels[-1].yaxis.set_major_formatter("{x:.0%}")
    return markup(panels)
