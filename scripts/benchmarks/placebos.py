"""The tables of calibration.py on real speeches: random labels, and planted changes.

Every analysis runs with its default clusters, and is told nothing of how a label was made.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

import alcembed
from alcembed.analysis.results.result import Unanswerable

DRAWS = 199
MARKERS = 5
SCANNED = 250


@dataclass(frozen=True)
class Speeches:
    """`table` has the columns id, day, speaker, party and text."""

    name: str
    model: alcembed.Model
    table: pd.DataFrame
    words: list[str]
    parties: list[str]
    estimator: str

    def contexts(self, corpus, word, **options):
        return self.model.contexts(corpus, word, estimator=self.estimator, **options)

    def sentences(self):
        """Those of the speeches' sentences that have one of the words, and a tenth of the rest."""
        table = self.table.assign(text=self.table.text.str.split(r"(?<=[.?!])\s+", regex=True))
        table = table.explode("text", ignore_index=True)
        stems = "|".join(word.rstrip("*") for word in self.words)
        return table[table.text.str.contains(stems, case=False) | (table.index % 10 == 0)]

    def searches(self, table):
        corpus = self.model.read(table)
        return [self.contexts(corpus, word) for word in self.words]


def open_corpora(data, results, estimator):
    path = data / "parliament/parlamint-es-2019-2020.tsv.xz"
    spain = pd.read_csv(path, sep="\t", quoting=3, na_values="-").dropna(subset="Speaker_party")
    spain = spain[["ID", "Date", "Speaker_ID", "Speaker_party", "Text"]]
    union = pd.read_csv(data / "parliament/state-of-the-union.csv.xz").reset_index()
    union = union[["index", "year", "president", "party", "text"]]
    return [
        Speeches(
            name,
            alcembed.load(results / folder),
            table.set_axis(["id", "day", "speaker", "party", "text"], axis=1).dropna(subset="text"),
            words.split(),
            parties.split(),
            estimator,
        )
        for name, folder, table, words, parties in (
            ("Congress", "congreso", spain, "libertad inmigr* democracia violencia", "PSOE Vox"),
            ("Union", "sotu", union, "freedom immigra* taxes education", "Democratic Republican"),
        )
    ]


def labelled(hits, label, run):
    """The name of a new column. A corpus remembers its columns, so each run needs its own."""
    frame = hits.sample.contexts.corpus.covariates.frame
    frame.drop(columns=frame.filter(like="coin").columns, inplace=True)
    frame[name := f"coin{run}"] = np.asarray(label, np.int8)
    return name


def coins(units, rng):
    codes = pd.factorize(units)[0]
    return rng.integers(2, size=codes.max() + 1)[codes]


def rejects(p):
    return np.nan if np.isnan(p).all() else np.mean(np.asarray(p) <= 0.05)


def designs(speeches, rng):
    """Each design's table, and the unit for which the coin is tossed."""
    table, sentences = speeches.table, speeches.sentences()
    yield "document", table, table.id
    yield "speaker", table, table.speaker
    yield "day", table, table.day
    doubled = pd.concat([table, table.sample(frac=0.1, random_state=rng)])
    yield "document, a tenth doubled", doubled.assign(id=range(len(doubled))), doubled.id
    origins = np.repeat(np.arange(len(sentences)), rng.zipf(2, len(sentences)).clip(max=50))
    origins = rng.permutation(origins)
    prefixes = np.where(rng.random(len(origins)) < 0.5, "RT @name: ", "")
    yield (
        "tweet, with retweets",
        pd.DataFrame({"text": prefixes + sentences.text.to_numpy(object)[origins]}),
        origins,
    )
    yield "speech, a row a sentence", sentences, sentences.id


def placebos(corpora, runs):
    for speeches in corpora:
        rng, searched = np.random.default_rng(1), None
        for design, table, units in designs(speeches, rng):
            if table is not searched:
                searches, searched = speeches.searches(table), table
            rows = []
            for run in range(runs):
                hits = searches[run % len(searches)]
                coin = labelled(hits, coins(units, rng), rng.integers(2**40))
                options = {"permutations": DRAWS, "seed": run}
                regression = hits.regress(coin, specific=False, **options)
                ratio = hits.ratio(coin, n=5, **options)
                rows.append(
                    {
                        "Regression rejects": rejects(regression["p_value"]),
                        "Ratio rejects": rejects(ratio["p_value"]),
                        "No p-value": regression["p_value"].isna().all(),
                    }
                )
            yield f"{speeches.name}, by {design}", rows


def small_groups(corpora, runs):
    rng = np.random.default_rng(1)
    searches = [hits for speeches in corpora for hits in speeches.searches(speeches.table)]
    for size in (4, 5, 8, 16):
        rows = []
        for run in range(runs):
            hits = searches[run % len(searches)]
            contexts = hits.sample.contexts
            chosen = rng.choice(np.unique(contexts.documents), size, replace=False)
            label = np.isin(np.arange(len(contexts.corpus)), chosen)
            coin = labelled(hits, label, rng.integers(2**40))
            p = hits.regress(coin, specific=False, permutations=DRAWS, seed=run)["p_value"]
            rows.append({"Regression rejects": rejects(p), "No p-value": p.isna().all()})
        yield f"{size} documents against the rest", rows


def two_ways(corpora, runs):
    """One coin for each speaker and another for each day, in one formula."""
    rng, speeches, rows = np.random.default_rng(1), corpora[0], []
    searches = speeches.searches(speeches.table)
    for run in range(runs):
        hits = searches[run % len(searches)]
        coin = labelled(hits, coins(speeches.table.speaker, rng), run)
        hits.sample.contexts.corpus.covariates.frame[f"{coin}day"] = coins(speeches.table.day, rng)
        p = hits.regress(f"{coin} * {coin}day", specific=False, permutations=DRAWS, seed=run)
        names = ("Speaker's coin rejects", "Day's coin rejects", "Their product rejects")
        rows.append(dict(zip(names, map(rejects, p["p_value"]), strict=True)))
    yield speeches.name, rows


def planted(corpora, runs):
    """Heads' speakers put a few words in place of others, everywhere or near the hits."""
    rng = np.random.default_rng(1)
    for speeches in corpora:
        model, word = speeches.model, speeches.words[0]
        table = speeches.table[speeches.table.text.str.contains(word)]
        found = model.contexts(corpus := model.read(table), word).sample.contexts
        targets = found.spans[:, 0]
        near = np.isin(np.arange(len(corpus.tokens)), targets[:, None] + np.arange(-5, 6))
        markers = np.argsort(-corpus.counts)[100 : 100 + MARKERS]
        for label, places, rate in (
            ("nothing", near, 0),
            ("a style in all text", np.ones_like(near), 0.05),
            ("a change at the word", near, 0.05),
        ):
            places, rows = np.setdiff1d(np.flatnonzero(places), targets), []
            for run in range(runs):
                heads = coins(table.speaker, rng)
                changed = rng.choice(places, rng.binomial(len(places), rate))
                changed = changed[heads[corpus.document_of(changed)] == 1]
                tokens = corpus.tokens.copy()
                tokens[changed] = rng.choice(markers, len(changed))
                covariates = type(corpus.covariates)(corpus.covariates.frame.assign(coin=heads))
                hits = speeches.contexts(
                    replace(corpus, tokens=tokens, covariates=covariates), word
                )
                term = hits.regress("coin", permutations=DRAWS, seed=run).table.iloc[0]
                rows.append(
                    {
                        "Debiased norm": term.squared_norm_debiased,
                        "Rejects": rejects(term.p_value),
                        "Specific norm": term.specific_norm,
                        "Specific rejects": rejects(term.specific_p_value),
                    }
                )
            yield f"{speeches.name}, {label}", rows


def coverage(corpora, runs):
    """Heads' hits are moved by a multiple of the real gap between two parties."""
    rng = np.random.default_rng(1)
    for speeches in corpora:
        searches, rows = speeches.searches(speeches.table), []
        means = (hits.where(party=speeches.parties).group_embeddings("party") for hits in searches)
        gaps = [np.diff(mean.iloc[:, 1:].to_numpy(np.float32), axis=0)[0] for mean in means]
        for run in range(runs):
            hits, gap = searches[run % len(searches)], gaps[run % len(searches)]
            heads, row = coins(speeches.table.speaker, rng), {}
            coin = labelled(hits, heads, rng.integers(2**40))
            for times in (0.5, 2):
                shifts = np.outer(heads[hits.sample.contexts.documents], times * gap)
                moved = replace(hits.sample, embeddings=hits.embeddings + shifts.astype(np.float32))
                options = {"cluster": "speaker", "specific": False, "permutations": DRAWS}
                term = replace(hits, sample=moved).regress(coin, seed=run, **options).table.iloc[0]
                covers = term.ci_low <= times**2 * gap @ gap <= term.ci_high
                row[f"Covers {times} times the gap"] = np.nan if np.isnan(term.ci_low) else covers
            rows.append(row)
        yield speeches.name, rows


def agreement(corpora, runs):
    """The two parties on 100 words of middling frequency, at the default settings."""
    for speeches in corpora:
        corpus, rows = speeches.model.read(speeches.table), []
        for word in speeches.model.words[200:700:5][:runs]:
            hits = speeches.contexts(corpus, word, syntax="fixed")
            hits = hits.where(hits.table.party.isin(speeches.parties).to_numpy())
            if hits.table.party.nunique() < 2:
                continue
            norms, ratios = hits.regress("party").table.dropna(), hits.ratio("party").table.dropna()
            excludes = (ratios.ci_low > 1) | (ratios.ci_high < 1)
            rows.append(
                {
                    "Significant": (norms.p_value <= 0.05).mean(),
                    "Specific significant": (norms.specific_p_value <= 0.05).mean(),
                    "Regressions agree": ((norms.p_value <= 0.05) == (norms.ci_low > 0)).mean(),
                    "Ratios agree": ((ratios.p_value <= 0.05) == excludes).mean(),
                }
            )
        yield speeches.name, rows


def tossed(table, design, rng):
    """A confounded coin is tossed for each speech, with odds that are its speaker's own."""
    if design == "confounded":
        return rng.random(len(table)) < 0.3 + 0.4 * coins(table.speaker, rng)
    if design.endswith("day on"):
        return coins(table.speaker, rng) * (table.day > np.sort(table.day)[len(table) // 2])
    return coins(table["id" if design == "document" else design], rng)


def fixed_effects(corpora, runs):
    for speeches in corpora:
        table, rng = speeches.table, np.random.default_rng(1)
        designs = [("document", ["speaker"]), ("confounded", ["speaker"])]
        if speeches.name == "Congress":  # A president's days are all his own.
            designs += [
                ("day", ["speaker"]),
                ("speaker", ["day"]),
                ("document", ["speaker", "day"]),
            ]
            designs += [("speaker, from the middle day on", ["speaker", "day"])]
        searches = speeches.searches(table)
        for toss, absorb in designs:
            rows = []
            for run in range(runs):
                hits = searches[run % len(searches)]
                coin = labelled(hits, tossed(table, toss, rng), rng.integers(2**40))
                options = {"absorb": absorb, "specific": False, "permutations": DRAWS, "seed": run}
                try:
                    norm, signed = (
                        hits.regress(coin, onto=onto, **options)["p_value"]
                        for onto in (None, random_axis(speeches.model, rng))
                    )
                except Unanswerable:  # The effects absorb the coin.
                    norm = signed = pd.Series([np.nan])
                rows.append(
                    {
                        "Norm rejects": rejects(norm),
                        "Axis rejects": rejects(signed),
                        "No p-value": norm.isna().all(),
                    }
                )
            yield f"{speeches.name}, by {toss}, absorbing {' and '.join(absorb)}", rows


def random_axis(model, rng):
    return model.axis(*rng.choice(model.words[200:2000], (2, 3), replace=False).tolist())


def factors(corpora, runs):
    """A die for each speaker or day, tested jointly, and a coin on a random axis."""
    rng, speeches = np.random.default_rng(1), corpora[0]
    searches = speeches.searches(speeches.table)
    for unit, sides in (("speaker", 3), ("speaker", 6), ("day", 4)):
        codes, rows = pd.factorize(speeches.table[unit])[0], []
        for run in range(runs):
            hits = searches[run % len(searches)]
            die = labelled(hits, rng.integers(sides, size=len(codes))[codes], rng.integers(2**40))
            options = {"specific": False, "permutations": DRAWS, "seed": run}
            joint = hits.regress(f"C({die})", **options).test()["p_value"]
            axis = random_axis(speeches.model, rng)
            signed = hits.regress(f"C({die})", onto=axis, **options)["p_value"][:1]
            rows.append(
                {
                    "Joint test rejects": rejects(joint),
                    "Axis rejects": rejects(signed),
                    "No p-value": joint.isna().all(),
                }
            )
        yield f"{sides} sides, by {unit}", rows


def periods(corpora, runs):
    """A coin for each speaker, and a ratio for each month, where the groups are small."""
    rng, speeches, rows = np.random.default_rng(1), corpora[0], []
    searches = speeches.searches(speeches.table.assign(month=speeches.table.day.str[:7]))
    for run in range(runs):
        hits = searches[run % len(searches)]
        coin = labelled(hits, coins(speeches.table.speaker, rng), rng.integers(2**40))
        words = hits.neighbors(n=3, bootstraps=0)["word"]
        found = hits.ratio(coin, over="month", words=words, permutations=DRAWS, seed=run).table
        few, p = found.clusters <= 20, found.p_value
        rows.append(
            {
                "Rejects, up to 20 clusters": rejects(p[few].dropna()),
                "Rejects, more": rejects(p[~few].dropna()),
                "No p-value": p.isna().mean(),
            }
        )
    yield speeches.name, rows


def scans(corpora, runs):
    """Each run scans other words. With nothing to find, any discovery is a false one."""
    rng, speeches = np.random.default_rng(1), corpora[0]
    corpus = speeches.model.read(speeches.table)
    words = np.array(corpus.types)[(corpus.counts >= 50) & (corpus.counts <= 2000)]
    for unit in ("speaker", "day", "id"):
        rows = []
        for run in range(runs):
            with_coin = corpus.assign(coin=coins(speeches.table[unit], rng))
            chosen = rng.choice(words, SCANNED, replace=False)
            found = speeches.model.scan(
                with_coin, "coin", chosen, estimator=speeches.estimator, seed=run
            ).table
            row = {}
            for name, prefix in (("", ""), ("Specific: ", "specific_")):
                p = found[f"{prefix}p_value"].dropna()
                row |= {f"{name}p ≤ {level}": np.mean(p <= level) for level in (0.05, 0.002)}
                row[f"{name}a discovery"] = (found[f"{prefix}q_value"] <= 0.05).any()
            rows.append(row)
        yield f"By {unit.replace('id', 'document')}", rows


TABLES = {
    table.__name__: table
    for table in (
        *(placebos, two_ways, small_groups, planted, coverage, agreement),
        *(fixed_effects, factors, periods, scans),
    )
}
