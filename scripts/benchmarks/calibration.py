"""Print how the tests and intervals fare where the truth is known.

    python scripts/benchmarks/calibration.py [--runs 1000] [--data DIR --results DIR] [--only ...]

The first tables simulate embeddings. With --data, real speeches get random labels and planted
changes. That needs --results with the models `congreso` and `sotu`, trained on those speeches.
"""

import argparse
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from alcembed.analysis.estimable import Design
from alcembed.analysis.similarity import cosine_intervals
from alcembed.analysis.statistics.clustered import ClusteredFit
from alcembed.analysis.statistics.flips import draw_flips
from alcembed.analysis.statistics.group_means import GroupMean
from alcembed.analysis.statistics.plan import Clusters, FitPlan
from alcembed.analysis.statistics.ratios import RatioTest
from alcembed.analysis.statistics.resampling import Resampling
from alcembed.analysis.term_tables import term_table
from alcembed.model.nearest import largest, unit

DIM = 100
DRAWS = 199
EFFECT = 10.0
WORDS = 200
TOP = 10


@dataclass(frozen=True)
class Scenario:
    """`treated` is the share of clusters in the second group, whose noise is `spread` as wide."""

    clusters: int
    sizes: str = "unequal"
    treated: float = 0.5
    spread: float = 1.0
    within: bool = False
    days: int = 0

    def draw(self, rng):
        """Each row's clusters, group, a second covariate, and skewed noise of variance one."""
        sizes = {
            "single": np.ones(self.clusters, int),
            "equal": np.full(self.clusters, 8),
            "unequal": np.ceil(rng.lognormal(1.2, 1, self.clusters)).astype(int),
        }[self.sizes]
        clusters = np.repeat(np.arange(self.clusters), sizes)
        group = clusters < self.treated * self.clusters
        if self.within:
            group = rng.random(len(clusters)) < rng.random(self.clusters)[clusters]
        other = (rng.normal(size=self.clusters)[clusters] + group) / 2
        shared = rng.normal(size=(self.clusters, DIM))[clusters]
        own = (rng.gamma(4, size=(len(clusters), DIM)) - 4) / 2
        noise = np.sqrt(0.3) * shared + np.sqrt(0.7) * own
        ways = [clusters]
        if self.days:
            ways.append(np.unique(rng.integers(self.days, size=len(group)), return_inverse=True)[1])
            noise += np.sqrt(0.3) * rng.normal(size=(self.days, DIM))[ways[1]]
            group = group & (ways[1] % 2 == 0)
        return Clusters(ways, []), group, other, noise * np.where(group, self.spread, 1)[:, None]


SCENARIOS = {
    "200 hits, no clusters": Scenario(200, "single"),
    "60 unequal clusters": Scenario(60),
    "60 unequal, 12 against 48": Scenario(60, treated=0.2),
    "60 unequal, groups mixed within": Scenario(60, within=True),
    "60 unequal, 12 of them 1.5 times as noisy": Scenario(60, treated=0.2, spread=1.5),
    "60 speakers by 30 days, their product": Scenario(60, days=30),
    "12 equal clusters": Scenario(12, "equal"),
    "12 unequal clusters": Scenario(12),
}


def regression_run(scenario, rng):
    clusters, group, other, noise = scenario.draw(rng)
    design = Design(["Intercept", "group", "other"], np.c_[np.ones(len(group)), group, other])
    resampling = Resampling(0, DRAWS, 0.95, int(rng.integers(2**31)))

    def fitted(truth):
        outcomes = 1 + noise + 0.3 * other[:, None] + group[:, None] * np.sqrt(truth / DIM)
        fit = ClusteredFit(FitPlan(design.matrix, clusters), outcomes)
        return term_table(fit, design, resampling).iloc[0]

    null, small, effect = map(fitted, (0, 1, EFFECT))
    row = {
        "Rejects": null.p_value <= 0.05,
        "Plain norm, truth 0": null.squared_norm,
        "Debiased, truth 0": null.squared_norm_debiased,
        f"Debiased, truth {EFFECT:g}": effect.squared_norm_debiased,
        "Interval covers 1": small.ci_low <= 1 <= small.ci_high,
        f"Interval covers {EFFECT:g}": effect.ci_low <= EFFECT <= effect.ci_high,
        "Power": effect.p_value <= 0.05,
    }
    return row if null.is_tested else None


def cosine_run(scenario, rng):
    clusters, group, _, noise = scenario.draw(rng)
    words, first = unit(0.7 + rng.normal(size=(WORDS, DIM))), np.arange(1)

    def tested(shift):
        embeddings = 1 + noise + np.outer(group, shift)
        means = [GroupMean(embeddings[side], clusters.take(side)) for side in (group, ~group)]
        fit = ClusteredFit(FitPlan(np.c_[np.ones(len(group)), group], clusters), embeddings)
        flips = draw_flips(gap := fit.noises([1])[0], DRAWS, rng)
        cosines = np.array([mean.debiased_cosines(words) for mean in means])
        return (
            means,
            lambda rows, top: (
                RatioTest(gap, flips).infer(words, rows, top, cosines[:, rows], 0.95)
                if flips
                else None
            ),
        )

    (means, alike), (_, apart) = tested(np.zeros(DIM)), tested(shift := 2 * words[0])
    given, moved = alike(first, None), apart(first, None)
    if not (given and moved):
        return None
    truth = words[0] @ unit(np.ones(DIM))
    ratio = words[0] @ unit(1 + shift) / truth
    cosine = cosine_intervals(means[0], words[:1], Resampling(DRAWS, 0, 0.95, 1))
    chosen = np.union1d(*(largest(words @ mean.mean, TOP) for mean in means))
    return {
        "Ratio test rejects, given word": given["p_value"][0] <= 0.05,
        "Neighbours": np.mean(alike(chosen, TOP)["p_value"] <= 0.05),
        "Ratio interval covers": moved["ci_low"][0] <= ratio <= moved["ci_high"][0],
        "Cosine interval covers": cosine["ci_low"][0] <= truth <= cosine["ci_high"][0],
        "Bias of plain cosine": words[0] @ unit(means[0].mean) - truth,
        "Bias of debiased cosine": cosine["similarity_debiased"][0] - truth,
    }


def simulated(run, runs):
    rng = np.random.default_rng(1)
    for label, scenario in SCENARIOS.items():
        yield label, list(filter(None, (run(scenario, rng) for _ in range(runs))))


def print_table(rows):
    """`rows` gives each label with its runs. A run's NaN is left out of that column's mean."""
    for number, (label, runs) in enumerate(rows):
        names, cells = list(runs[0]), []
        if not number:
            print("| Design | " + " | ".join(names) + " |\n" + "|---" * (len(names) + 1) + "|")
        for name in names:
            values = np.array([run[name] for run in runs], float)
            mean, error = np.nanmean(values), np.nanstd(values) / np.sqrt(len(values))
            if "truth" in name or "norm" in name:
                cells.append(f"{mean:.2f} ± {error:.2f}")
            else:
                cells.append(format(mean, "+.3f" if "Bias" in name else ".1%"))
        print(f"| {label} | " + " | ".join(cells) + " |", flush=True)
    print()


def main():
    # The tests import this file without its folder on the path.
    from placebos import TABLES, open_corpora

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--results", type=Path, default=Path("results"))
    parser.add_argument("--estimator", default="paper", help="for the real speeches")
    parser.add_argument("--only", nargs="+", choices=["simulated", *TABLES])
    arguments = parser.parse_args()
    wanted = arguments.only or ["simulated", *TABLES]
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for run in (regression_run, cosine_run) if "simulated" in wanted else ():
            print_table(simulated(run, arguments.runs))
        if arguments.data:
            corpora = open_corpora(arguments.data, arguments.results, arguments.estimator)
            for name in filter(TABLES.__contains__, wanted):
                print_table(TABLES[name](corpora, arguments.runs))


if __name__ == "__main__":
    main()
