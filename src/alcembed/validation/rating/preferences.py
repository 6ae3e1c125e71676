"""How often raters preferred the first model's word, by cue and overall."""

from pathlib import Path

import numpy as np
import pandas as pd

from alcembed.alc.intervals import clustered_share_interval
from alcembed.plotting import COLORS, MUTED, new_figure, picture_for
from alcembed.runtime.files import write_file
from alcembed.validation.rating.study import Study

OVERALL = "(all cues)"


def score_choices(choices: pd.DataFrame) -> pd.DataFrame:
    """A share of one half means that raters found the two models equally good."""
    rows = []
    for cue, some in [*choices.groupby("cue", sort=False), (OVERALL, choices)]:
        by_rater = some.groupby("rater")["chose_first_model"]
        hits, trials = by_rater.sum().to_numpy(), by_rater.size().to_numpy()
        interval = clustered_share_interval(hits, trials)
        rows.append((cue, len(hits), trials.sum(), hits.sum() / trials.sum(), *interval))
    columns = ["cue", "raters", "choices", "share_first", "ci_low", "ci_high"]
    return pd.DataFrame(rows, columns=columns)


def plot_scores(scores: pd.DataFrame, study: Study, path: Path) -> None:
    figure, axes = new_figure(7, 1.6 + 0.32 * len(scores))
    places = np.arange(len(scores))
    colors = [COLORS[0]] * (len(scores) - 1) + ["black"]
    axes.axvline(0.5, color=MUTED, linestyle="--", linewidth=1)
    axes.hlines(places, scores["ci_low"], scores["ci_high"], colors=colors)
    axes.scatter(scores["share_first"], places, c=colors, zorder=3, clip_on=False)
    axes.set_yticks(places, scores["cue"])
    axes.set(xlim=(0, 1), ylim=(len(scores) - 0.4, -0.6))
    axes.xaxis.set_major_formatter("{x:.0%}")
    axes.set_xlabel(
        f"Choices for the first model, with 95% intervals (raters: {scores['raters'].max()})"
    )
    axes.set_title("First: {}\nSecond: {}".format(*study.models), loc="left", fontsize=10)
    write_file(path, picture_for(path, figure))
