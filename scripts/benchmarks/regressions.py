"""Time the largest regressions and a scan of every word, as whole commands, with their memory.

    python scripts/benchmarks/regressions.py --data DIR --results DIR [--tenfold]

--results holds the model `congreso`, trained on the speeches of Spain's Congress. --tenfold scans
ten copies of them instead, each with its own speakers and with every speech's words shuffled.
"""

import argparse
import resource
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import ALCEMBED, Usage, family_peak_mb, measure, measure_call, print_row
from placebos import coins, open_corpora

COMMONEST = ["de", "que", "la", "y", "el", "en", "a", "los", "no", "se", "del"]


def cases(table):
    """A label, the documents and the arguments."""
    million = ["regress", *(f"--pattern={word}" for word in COMMONEST), "--formula"]
    yield "A million hits", table, [*million, "coin + post"]
    yield "A million hits, fixed effects", table, [*million, "post", "--absorb=speaker"]
    yield "A million hits, `cluster=None`", table, [*million, "coin + post", "--cluster=none"]
    many = ["regress", "--pattern=hoy", "--pattern=ayer", "--formula=C(die)"]
    yield "60 terms", table, many
    yield "60 terms, `cluster=None`", table, [*many, "--cluster=none"]
    yield "A scan", table, ["scan", "--formula=coin"]


def tenfold(table, rng):
    def copy(number):
        texts = [" ".join(rng.permutation(np.array(text.split(), object))) for text in table.text]
        return table.assign(
            text=texts, speaker=table.speaker + str(number), id=table.id + str(number)
        )

    yield (
        "A scan of ten times the text",
        pd.concat(map(copy, range(10))),
        ["scan", "--formula=coin"],
    )


def with_workers(command):
    """The memory is that of all processes together. Sampling it takes time from them."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak, usage = measure_call(family_peak_mb, command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Usage(usage.seconds, sum(after[:2]) - sum(before[:2]), peak)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--results", type=Path, default=Path("results"))
    parser.add_argument("--tenfold", action="store_true")
    arguments, rng = parser.parse_args(), np.random.default_rng(1)
    table = open_corpora(arguments.data, arguments.results, "paper")[0].table
    table = table.assign(
        coin=coins(table.speaker, rng),
        post=table.day >= "2020-03-14",
        die=rng.integers(61, size=len(table)),
    )
    print_row(["Command", "Rows", "Hits", "Seconds (CPU)", "GB"], heading=True)
    with tempfile.TemporaryDirectory() as scratch:
        path, output = Path(scratch) / "speeches.parquet", Path(scratch) / "table.csv"
        for label, documents, own in tenfold(table, rng) if arguments.tenfold else cases(table):
            documents.to_parquet(path)
            inputs = [arguments.results / "congreso", path, "--output", output]
            command = [*map(str, [*ALCEMBED, "analyze", *own, *inputs])]
            usage = with_workers(command) if arguments.tenfold else measure(*command)
            found = pd.read_csv(output).dropna(subset="p_value")
            hits = found.hits.sum() if own[0] == "scan" else found.hits.max()
            print_row([label, f"{len(found):,}", f"{hits:,}", usage, f"{usage.peak_mb / 1000:.1f}"])


if __name__ == "__main__":
    main()
