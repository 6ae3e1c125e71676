"""Time the search on a million short documents, and with --limit at its stated limit.

    python scripts/benchmarks/search.py MODEL DOCUMENTS [--limit]

The documents are cut at random into pieces. The limit needs about 10 GB of memory.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import measure, print_table

import alcembed
from alcembed.analysis.search.capacity import MAX_CONTEXT_WORDS, MAX_CONTEXTS
from alcembed.documents.formats import TEXT

SEARCH = """
import sys, alcembed
model, documents, window, *patterns = sys.argv[1:]
model = alcembed.load(model)
corpus = model.read(documents)
try:
    print(f"{len(model.contexts(corpus, patterns, window=int(window))):,}" if patterns else "")
except alcembed.AlcembedError as error:
    print("refused" if "limit" in str(error) else error)
"""


def write_pieces(words, path, count, length):
    starts = np.random.default_rng(0).integers(0, len(words) - length, count).tolist()
    pd.DataFrame({TEXT: [" ".join(words[i : i + length]) for i in starts]}).to_parquet(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("documents", type=Path)
    parser.add_argument("--limit", action="store_true")
    options = parser.parse_args()
    corpus = alcembed.load(options.model).read(options.documents)
    words, commonest = " ".join(corpus.covariates.frame[TEXT]).split(), corpus.counts.argmax()
    with tempfile.TemporaryDirectory() as scratch:
        short, long, found = (Path(scratch) / n for n in ("a.parquet", "b.parquet", "found.txt"))
        write_pieces(words, short, 1_000_000, 20)
        jobs = {
            "Read a million documents": [short, 5],
            "Read, and search for `*`": [short, 5, "*"],
            "Read, find and embed the commonest word": [short, 5, corpus.types[commonest]],
        }
        if options.limit:
            write_pieces(words, long, MAX_CONTEXTS // 1000, 1000)
            jobs["At the limit"] = [long, MAX_CONTEXT_WORDS // MAX_CONTEXTS // 2, "*"]
        rows = []
        for name, job in jobs.items():
            usage = measure(sys.executable, "-c", SEARCH, options.model, *job, output=found)
            rows.append([name, found.read_text().strip(), usage, f"{usage.peak_mb / 1000:.1f}"])
    print_table(["Whole process", "Hits", "Seconds (CPU)", "Peak GB"], rows)


if __name__ == "__main__":
    main()
