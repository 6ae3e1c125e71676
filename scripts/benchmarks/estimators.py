"""Compare the paper's estimator with the positional one, on the work folder of a finished run.

The text is the one that was kept out of training, or a tokenised `--text` from another domain.
`--alacarte` is a checkout of NLPrinceton/ALaCarte, for its English Chimera and definitional sets.
"""

import argparse
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from harness import measure_call, print_table
from scipy.stats import spearmanr
from threadpoolctl import threadpool_limits

from alcembed.alc.estimators import Estimator, NearWords, PaperEstimator
from alcembed.alc.means import context_means
from alcembed.alc.positional import PositionalEstimator
from alcembed.alc.positional_fit import fit_positional, profiles_of
from alcembed.alc.quality import own_ranks
from alcembed.alc.windows import windows
from alcembed.corpus.encoded import LINE_END, UNKNOWN, EncodedCorpus, Ids
from alcembed.model.folder import Vectors, open_vectors, read_transform, read_transform_settings
from alcembed.model.nearest import cosines, unit
from alcembed.validation.unseen import FreshText, Trial
from alcembed.workflow.layout import ENCODED, TRAINED, TRANSFORM, within

KINDS = ("fasttext", "glove")
INSTANCES = (1, 5, 10, 20)
HITS = (24, 36, 48)
TESTS = 4000
PERMUTATIONS = 99
SLOT = "___"

Sentences = list[list[str]]


def to_ids(lines: Iterable[list[str]], corpus: EncodedCorpus) -> Ids:
    known = corpus.vocabulary.ids
    rows = ([*(known.get(word, UNKNOWN) for word in line), LINE_END] for line in lines)
    return np.fromiter((each for row in rows for each in row), np.int32)


def ranks_of(embeddings: Vectors, words: np.ndarray, directions: Vectors) -> np.ndarray:
    blocks = np.array_split(np.arange(len(words)), 10)
    return np.concatenate([own_ranks(embeddings[b], words[b], directions) for b in blocks])


def power(embeddings: Vectors, hits: int, foreign: int) -> float:
    """How often a permutation test at 5% parts two groups, of which one has `foreign` other hits.

    `embeddings[word, instance]` are of single hits. The statistic is the regression's squared norm.
    """
    random, (words, instances, _) = np.random.default_rng(1), embeddings.shape
    groups, rejected = np.repeat(np.float32([1, -1]), hits), 0
    for test in range(TESTS):
        word, order = test % words, random.permutation(instances)
        other = (word + random.integers(1, words)) % words
        rows = np.r_[
            embeddings[word, order[: 2 * hits - foreign]], embeddings[other, order[:foreign]]
        ]
        signs = np.r_[[groups], random.permuted(np.tile(groups, (PERMUTATIONS, 1)), axis=1)]
        norms = np.sum(signs @ (rows @ rows.T) * signs, axis=1)
        rejected += np.mean(norms >= norms[0]) <= 0.05
    return rejected / TESTS


def power_cells(trial: Trial, estimator: Estimator) -> list[str]:
    words, instances, _ = trial.near.shape
    embeddings = estimator.embed(trial.windows(estimator, instances)).reshape(words, instances, -1)
    cases = [(HITS[0], 0), *((hits, hits // 4) for hits in HITS)]
    return [f"{power(embeddings, *case):.1%}" for case in cases]


def embed_slots(sentences: Sentences, corpus: EncodedCorpus, estimator: Estimator) -> Vectors:
    """The mean embedding of the slots in the sentences."""
    slots = np.flatnonzero([word == SLOT for words in sentences for word in [*words, ""]])
    ids = np.pad(to_ids(sentences, corpus), width := estimator.window, constant_values=LINE_END)
    near = windows(ids, slots + width, slots + width + 1, width)
    return estimator.embed(NearWords.of(near), len(near))[0]


def read_rows(folder: Path, pattern: str) -> list[list[str]]:
    """Training and test sets alike, since neither estimator has seen them."""
    lines = (
        line for f in sorted(folder.glob(pattern)) for line in f.read_text("latin-1").split("\n")
    )
    return [line.strip().split("\t") for line in lines if SLOT in line.split() and line[0] != "#"]


def chimera_scores(
    rows: list[list[str]], corpus: EncodedCorpus, vectors: Vectors, estimator: Estimator
) -> np.ndarray:
    """Spearman's correlation with people's ratings, for each item that has four known probes."""
    known, scores = corpus.vocabulary.ids, []
    for _, passage, probes, ratings in rows:
        rated = zip(probes.split(","), map(float, ratings.split(",")), strict=True)
        if len(pairs := [(known[probe], rating) for probe, rating in rated if probe in known]) >= 4:
            embedding = embed_slots(
                [each.split() for each in passage.split("@@")], corpus, estimator
            )
            ids, people = map(list, zip(*pairs, strict=True))
            scores.append(spearmanr(cosines(embedding, vectors[ids]), people).statistic)
    return np.array(scores)


def alacarte_cells(
    folder: Path, corpus: EncodedCorpus, vectors: Vectors, estimator: Estimator
) -> list[str]:
    known, cells = corpus.vocabulary.ids, []
    for sentences in (2, 4, 6):
        rows = read_rows(folder, f"data-chimeras/dataset.l{sentences}.fixed.*.txt")
        scores = chimera_scores(rows, corpus, vectors, estimator)
        error = scores.std() / len(scores) ** 0.5
        cells.append(f"{scores.mean():.3f} ± {error:.3f} ({len(scores)} of {len(rows)})")
    rows = read_rows(folder, "data-nonces/*.txt")
    defined = [(known[word], text.split()) for word, text in rows if word in known]
    embeddings = np.array([embed_slots([text], corpus, estimator) for _, text in defined])
    ranks = ranks_of(embeddings, np.array([word for word, _ in defined]), unit(vectors))
    return [
        *cells,
        f"{np.mean(1 / ranks):.3f} ({len(ranks)} of {len(rows)})",
        f"{np.median(ranks):.0f}",
    ]


def fit_estimators(work: Path, corpus: EncodedCorpus, kind: str) -> tuple[Vectors, dict]:
    vectors, transform = open_vectors(within(work, TRAINED, kind)), within(work, TRANSFORM, kind)
    window, counts = read_transform_settings(transform).window, corpus.vocabulary.counts
    means = context_means(corpus.ids, vectors, window)

    def fit() -> PositionalEstimator:
        return fit_positional(corpus.ids, counts, vectors, profiles_of(means, counts), kind)

    positional, usage = measure_call(fit)
    print(f"Fitting the positional estimator for {kind} took {usage.cpu_seconds:.1f} CPU seconds.")
    paper = PaperEstimator(vectors, read_transform(transform, vectors), window)
    return vectors, {"paper": paper, "positional": positional}


def compare(label: str, text: FreshText, models: dict) -> None:
    window = max(each.window for _, estimators in models.values() for each in estimators.values())
    named = text.draw(INSTANCES[-1], 1000, window, seed=1)
    tested = text.draw(2 * HITS[-1] - HITS[-1] // 4, 400, window, seed=1)
    rows = []
    for kind, (vectors, estimators) in models.items():
        directions = unit(vectors)
        for name, estimator in estimators.items():
            ranks = (
                ranks_of(named.embed(estimator, n), named.words, directions) for n in INSTANCES
            )
            naming = [f"{np.mean(1 / each):.3f}" for each in ranks]
            rows.append([kind, name, *naming, *power_cells(tested, estimator)])
    print(f"\n{label}: naming on {len(named.words)} words, and power on {len(tested.words)}\n")
    heading = [*(f"Named from {n}" for n in INSTANCES), "Level", *(f"Power, {n}" for n in HITS)]
    print_table(["Model", "Estimator", *heading], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="such as work/en")
    parser.add_argument("--text", type=Path, help="the output of `alcembed tokenize`")
    parser.add_argument("--alacarte", type=Path)
    options = parser.parse_args()
    corpus = EncodedCorpus.open(within(options.work, ENCODED))
    models = {kind: fit_estimators(options.work, corpus, kind) for kind in KINDS}
    if unseen := FreshText.kept_out_of(corpus):
        compare("The text that was kept out", unseen, models)
    if options.text:
        ids = to_ids(map(str.split, options.text.read_text("utf-8").split("\n")), corpus)
        compare(options.text.name, FreshText.of(ids, corpus), models)
    if options.alacarte:
        heading = ["Chimera, 2", "4", "6 sentences", "Definitions, reciprocal rank", "Median rank"]
        rows = []
        for kind, (vectors, estimators) in models.items():
            whole = PaperEstimator(vectors, estimators["paper"].transform, 100)
            for name, each in (estimators | {"paper, whole sentence": whole}).items():
                rows.append([kind, name, *alacarte_cells(options.alacarte, corpus, vectors, each)])
        print_table(["Model", "Estimator", *heading], rows)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
