"""Time loading a model and each analysis, through Python and the command line.

    python scripts/benchmarks/analysis.py --data DIR [--words 500000] [--peer]

DIR holds conText's sample in context/. The large model is that sample's 500 words followed by
random ones, and the large corpus is its speeches over and over, each time with the words shuffled.
"""

import argparse
import json
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from harness import ALCEMBED, measure, measure_call, print_table
from threadpoolctl import threadpool_limits

import alcembed
from alcembed.analysis.statistics.clustered import ClusteredFit
from alcembed.analysis.statistics.jackknife import jackknife
from alcembed.analysis.statistics.plan import Clusters, FitPlan
from alcembed.corpus.vocabulary import Vocabulary
from alcembed.model import folder as model_folder
from alcembed.model.vector_export import write_text_vectors

# Measured side by side on an AMD Zen 2, each in a fresh process.
CONTEXT_SECONDS, OUR_SECONDS_THERE = 188, 0.2
COPIES = (1, 8, 75)
ANALYSES = {
    "neighbors": (lambda hits: hits.neighbors("party"), "--by party"),
    "similarity": (lambda hits: hits.similarity("reform", "party"), "--by party --words reform"),
    "ratio": (lambda hits: hits.ratio("party"), "--by party"),
    "nearest-contexts": (lambda hits: hits.nearest_contexts("party"), "--by party"),
    "senses": (lambda hits: hits.senses(), ""),
    "regress": (lambda hits: hits.regress("party+gender"), "--formula party+gender"),
}


def command(*arguments):
    return measure(*ALCEMBED, *arguments)


def write_large_model(small, folder, size):
    folder.mkdir()
    words = small.words + [f"word{i}" for i in range(size - len(small.words))]
    vectors = np.random.default_rng(0).standard_normal((size, 300), np.float32) / 4
    vectors[: len(small.words)] = small.vectors
    np.save(folder / model_folder.VECTORS_FILE, vectors)
    model_folder.write_transform(folder / model_folder.TRANSFORM_FILE, small.transform, vectors)
    Vocabulary(pa.array(words), np.arange(size, 0, -1)).save(folder)
    tokenizer = {"settings": small.space.tokenizer.settings.model_dump(), "probes": []}
    record = {"format_version": model_folder.FORMAT_VERSION, "tokenizer": tokenizer}
    (folder / model_folder.RECORD_FILE).write_text(json.dumps(record))
    write_text_vectors(folder / "vectors.vec", words, vectors, header=True)


def against_context(small, speeches):
    hits = small.contexts(speeches, "immigrants", text="tokens", tokenized=True, window=6)
    with threadpool_limits(1):
        runs = [
            measure_call(
                hits.regress, "party + gender", cluster=None, permutations=100, specific=False
            )
            for _ in range(8)
        ]
    seconds = np.median([usage.cpu_seconds for _, usage in runs])
    design = np.c_[np.ones(len(hits)), hits.table.party == "R", hits.table.gender == "M"]

    def norms(rows):
        plan = FitPlan(design[rows], Clusters([np.arange(len(rows))], []))
        return jackknife(ClusteredFit(plan, hits.embeddings[rows].astype(float)))

    rows = np.arange(len(hits))
    refitted = [norms(np.delete(rows, row)).debiased for row in rows]
    gap = np.abs(norms(rows).deletions / refitted - 1).max()
    print_table(
        ["288 contexts, 2 covariates, jackknife, 100 permutations", "Result"],
        [
            ["conText 3.0.1, CPU seconds (not run here; AMD Zen 2)", CONTEXT_SECONDS],
            ["alcembed in a fresh process on that machine", OUR_SECONDS_THERE],
            ["alcembed here, CPU seconds on one thread, median of 8", f"{seconds:.3f}"],
            ["Largest relative gap between downdating and refitting", f"{gap:.0e}"],
        ],
    )


def loading(folder, transform, peer):
    model, opening = measure_call(alcembed.load, folder)
    text = folder / "vectors.vec"
    published = measure_call(alcembed.load, vectors=text, transform=transform, language="en")[1]
    rows = [
        ["`load` of our folder", opening],
        ["First `model.neighbors`", measure_call(model.neighbors, "reform")[1]],
        ["Later `model.neighbors`", measure_call(model.neighbors, "border")[1]],
        ["`alcembed neighbors`, start to end", command("neighbors", folder, "reform")],
        ["`load` of a `.vec` and an `.rds`", published],
    ]
    if peer:
        from gensim.models import KeyedVectors

        rows.append(
            ["gensim, the `.vec`", measure_call(KeyedVectors.load_word2vec_format, text)[1]]
        )
    print_table([f"{len(model.words):,} words", "Seconds (CPU)"], rows)
    return model


def analyses(model, folder, speeches):
    columns, rng = {}, np.random.default_rng(0)
    for copies in COPIES:
        path = folder / f"speeches{copies}.csv"
        table = pd.concat([speeches[["party", "gender", "text"]]] * copies)
        # Copies would count once, and so take less time than real text does.
        shuffled = [" ".join(rng.permutation(text.split())) for text in table.text]
        table.assign(text=shuffled).to_csv(path, index=False)
        corpus, reading = measure_call(model.read, path)
        hits, finding = measure_call(model.contexts, corpus, "immigr*")
        columns[f"Python, {len(hits):,} hits"] = [
            reading,
            finding,
            *(measure_call(analyse, hits)[1] for analyse, _ in ANALYSES.values()),
            measure_call(hits.regress, "party+gender", cluster=None)[1],
            measure_call(model.refit, corpus)[1],
        ]
        if copies in (COPIES[0], COPIES[-1]):
            search = [folder, path, "--pattern", "immigr*"]
            extras = [(name, extra) for name, (_, extra) in ANALYSES.items()]
            extras = [("contexts", ""), *extras, ("regress", f"{extras[-1][1]} --cluster none")]
            columns[f"Command, {len(hits):,} hits"] = [
                "",
                *(command("analyze", name, *search, *extra.split()) for name, extra in extras),
                command("analyze", "refit", folder, path),
            ]
    steps = ["read and tokenize", "contexts", *ANALYSES, "regress by hit", "refit"]
    names = sorted(columns, key=lambda name: name.startswith("Command"))
    print_table(["Seconds (CPU)", *names], zip(steps, *map(columns.get, names), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--words", type=int, default=500_000)
    parser.add_argument("--peer", action="store_true", help="also time gensim's reader")
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", "The local A")
    sample = arguments.data / "context"
    transform = sample / "transform.rds"
    small = alcembed.load(vectors=sample / "glove_vectors.txt", transform=transform, language="en")
    speeches = pd.read_csv(sample / "speeches.tsv", sep="\t")
    against_context(small, speeches)
    # The first fit imports Numba and may compile, which is no part of the times below.
    small.refit(speeches)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "model"
        write_large_model(small, folder, arguments.words)
        analyses(loading(folder, transform, arguments.peer), folder, speeches)


if __name__ == "__main__":
    main()
