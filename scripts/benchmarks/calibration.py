"""Simulate clustered embeddings with a known truth, and print how the tests and intervals fare.

    python scripts/benchmarks/calibration.py [--runs 1000] [--data DIR]

With --data, real speeches get random labels as well.
"""

import argparse
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import alcembed
from alcembed.analysis.formula import Design
from alcembed.analysis.regression import norms_table
from alcembed.analysis.similarity import cosine_intervals
from alcembed.analysis.statistics.flips import flipped_sums, p_value
from alcembed.analysis.statistics.jackknife import debiased_norms
from alcembed.analysis.statistics.least_squares import ClusteredFit
from alcembed.analysis.statistics.means import GroupMean
from alcembed.analysis.statistics.ratios import RatioTest, ratio_intervals
from alcembed.analysis.statistics.resampling import Resampling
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

    def draw(self, rng):
        """Each row's cluster, group, a second covariate, and skewed noise of variance one."""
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
        return clusters, group, other, noise * np.where(group, self.spread, 1)[:, None]


SCENARIOS = {
    "200 hits, no clusters": Scenario(200, "single"),
    "60 unequal clusters": Scenario(60),
    "60 unequal, 12 against 48": Scenario(60, treated=0.2),
    "60 unequal, groups mixed within": Scenario(60, within=True),
    "60 unequal, 12 of them 1.5 times as noisy": Scenario(60, treated=0.2, spread=1.5),
    "12 equal clusters": Scenario(12, "equal"),
    "12 unequal clusters": Scenario(12),
}


def regression_run(scenario, rng):
    clusters, group, other, noise = scenario.draw(rng)
    design = Design(["Intercept", "group", "other"], np.c_[np.ones(len(group)), group, other])
    outcomes = 1 + noise + 0.3 * other[:, None]
    resampling = Resampling("cluster", 0, DRAWS, 0.95, int(rng.integers(2**31)))
    fit = ClusteredFit(design.matrix, outcomes, clusters)
    null = norms_table(fit, design, "design", resampling)[0].iloc[0]
    shifted = ClusteredFit(
        design.matrix, outcomes + group[:, None] * np.sqrt(EFFECT / DIM), clusters
    )
    effect = norms_table(shifted, design, "design", resampling)[0].iloc[0]

    reduced = design.matrix[:, [0, 2]]
    residuals = outcomes - reduced @ np.linalg.lstsq(reduced, outcomes)[0]
    plain = np.square(flipped_sums(fit.sums(fit.loadings[:, 1], residuals), DRAWS, rng)).sum(axis=1)
    return {
        "Rejects": null.p_value <= 0.05,
        "Plain sign flips reject": p_value(null.squared_norm, plain) <= 0.05,
        "Plain norm, truth 0": null.squared_norm,
        "Stata's factor, truth 0": debiased_norms(fit, "stata").debiased[1],
        "Debiased, truth 0": null.squared_norm_debiased,
        f"Debiased, truth {EFFECT:g}": effect.squared_norm_debiased,
        "Interval covers": effect.ci_low <= EFFECT <= effect.ci_high,
        "Power": effect.p_value <= 0.05,
    }


def cosine_run(scenario, rng):
    clusters, group, _, noise = scenario.draw(rng)
    embeddings = 1 + noise
    words = unit(0.7 + rng.normal(size=(WORDS, DIM)))
    truth = words[0] @ unit(np.ones(DIM))
    means = [GroupMean(embeddings[side], clusters[side]) for side in (group, ~group)]
    cosine = cosine_intervals(means[0], words[:1], Resampling("cluster", DRAWS, 0, 0.95, 1))
    ratio = ratio_intervals(means, words[:1], DRAWS, 0.95, rng)
    test = RatioTest(embeddings, group, clusters, DRAWS, rng)
    chosen = np.union1d(*(largest(words @ mean.mean, TOP) for mean in means))
    return {
        "Ratio test rejects, given word": test.p_values(words[:1], np.arange(1), None)[0] <= 0.05,
        "Neighbours": np.mean(test.p_values(words, chosen, TOP) <= 0.05),
        "Neighbours taken as given": np.mean(test.p_values(words, chosen, None) <= 0.05),
        "Ratio interval covers": ratio["ci_low"][0] <= 1 <= ratio["ci_high"][0],
        "Cosine interval covers": cosine["ci_low"][0] <= truth <= cosine["ci_high"][0],
        "Bias of plain cosine": words[0] @ unit(means[0].mean) - truth,
        "Bias of debiased cosine": cosine["similarity_debiased"][0] - truth,
    }


def print_table(rows):
    names = list(next(iter(rows.values()))[0])
    print("| Design | " + " | ".join(names) + " |\n" + "|---" * (len(names) + 1) + "|")
    for label, runs in rows.items():
        cells = []
        for name in names:
            values = np.array([run[name] for run in runs], float)
            error = values.std() / np.sqrt(len(values))
            if "truth" in name:
                cells.append(f"{values.mean():.2f} ± {error:.2f}")
            else:
                cells.append(format(values.mean(), "+.3f" if "Bias" in name else ".1%"))
        print(f"| {label} | " + " | ".join(cells) + " |")
    print(flush=True)


def placebo(data, runs):
    """Real contexts, with a coin tossed for each speech."""
    folder = data / "context"
    model = alcembed.load(
        vectors=folder / "glove_vectors.txt", transform=folder / "transform.rds", language="en"
    )
    corpus = model.read(folder / "speeches.tsv", text="tokens", tokenized=True)
    hits, rng = model.contexts(corpus, "immigrants", window=6), np.random.default_rng(1)
    coins = [f"coin{run}" for run in range(runs)]
    with warnings.catch_warnings(action="ignore"):
        corpus.covariates.frame[coins] = rng.integers(2, size=(len(corpus), runs))
    rows = {}
    for label, cluster in (("By document (default)", "document"), ("cluster=None", None)):
        rows[label] = []
        for seed, coin in enumerate(coins):
            options = {"cluster": cluster, "permutations": DRAWS, "seed": seed}
            term = hits.regress(coin, **options).table.iloc[0]
            ratios = hits.ratio(coin, bootstraps=0, **options).table
            rows[label].append(
                {
                    "Regression rejects": term.p_value <= 0.05,
                    "Debiased, truth 0": term.squared_norm_debiased,
                    "Ratio test rejects": np.mean(ratios.p_value <= 0.05),
                }
            )
    print_table(rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--data", type=Path)
    arguments = parser.parse_args()
    with threadpool_limits(1):
        for run in (regression_run, cosine_run):
            rng = np.random.default_rng(1)
            print_table(
                {
                    label: [run(scenario, rng) for _ in range(arguments.runs)]
                    for label, scenario in SCENARIOS.items()
                }
            )
        if arguments.data:
            placebo(arguments.data, arguments.runs)


if __name__ == "__main__":
    main()
