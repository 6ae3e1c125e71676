"""Time and peak memory of each stage as a whole process, on the corpus and on larger ones.

The larger ones are trained for one epoch of skip-gram, whose time is multiplied up.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import ALCEMBED, MIN_COUNT, argument_parser, measure, print_row, write_text

from alcembed.runtime.files import read_record
from alcembed.settings import FastTextSettings, GloveSettings

ZIPF_TOKENS, ZIPF_WORDS, ZIPF_LINE = 120_000_000, 500_000, 80
FULL_PASSES = {"fasttext": FastTextSettings().epochs, "glove": GloveSettings().iterations}
FEW_PASSES = FULL_PASSES | {"fasttext": 1}


def write_zipfian(output: Path) -> None:
    """Independent draws of made-up words, which give more distinct pairs than real text does."""
    rng = np.random.default_rng(1)
    letters = np.array([*"eeeeaaatttoooiinnssrrhhlldcumfpgwybvk"])
    names: dict[str, None] = {}
    while len(names) < ZIPF_WORDS:
        length = 2 + len(names).bit_length() // 3 + rng.integers(3)
        names["".join(letters[rng.integers(len(letters), size=length)])] = None
    words, bounds = np.array([*names], dtype=object), np.cumsum(1 / np.arange(2, ZIPF_WORDS + 2))
    with output.open("w") as file:
        for _ in range(ZIPF_TOKENS // ZIPF_LINE // 10_000):
            drawn = np.searchsorted(bounds, rng.random((10_000, ZIPF_LINE)) * bounds[-1])
            file.writelines(" ".join(line) + "\n" for line in words[drawn].tolist())


def commands(passes: dict[str, int]) -> Iterator[tuple[str, str]]:
    yield "tokenize", "text.txt --language=en --output=tokens.txt --record=tokens.json"
    yield "encode", f"tokens.txt --min-count={MIN_COUNT} --output=encoded"
    yield "count_cooccurrences", "encoded --output=counts"
    epochs, iterations = f'{{"epochs":{passes["fasttext"]}}}', f'{{"iterations":{passes["glove"]}}}'
    yield "train_fasttext", f"encoded --settings={epochs} --output=fasttext"
    yield "train_glove", f"encoded --settings={iterations} --cooccurrences=counts --output=glove"
    for kind in passes:
        yield f"fit_transform {kind}", f"encoded --trained={kind} --output={kind}.npz"
        yield (
            f"export {kind}",
            f"--kind={kind} --database=enwiki --encoded=encoded --trained={kind} --results=results "
            f"--transform={kind}.npz --text-record=tokens.json --tokens-record=tokens.json",
        )


def run_stages(folder: Path, passes: dict[str, int], threads: int) -> dict[str, str]:
    cells, seconds = {}, {"trainers": 0.0, "others": 0.0}
    for stage, arguments in commands(passes):
        command = stage.split()[0], *arguments.split(), f"--threads={threads}"
        usage = measure(*ALCEMBED, *command, folder=folder)
        kind, taken = stage.removeprefix("train_"), usage.seconds
        if kind in passes:
            training = read_record(folder / kind / "training.json")["seconds"]
            taken += training * (FULL_PASSES[kind] / passes[kind] - 1)
        seconds["trainers" if kind in passes else "others"] += taken
        cells[stage] = f"{taken:,.1f} s, {usage.peak_mb:,.0f} MB"
    corpus = read_record(folder / "encoded/corpus.json")
    counts = read_record(folder / "counts/cooccurrences.json")
    size = f"{corpus['tokens'] / 1e6:.1f}M, {corpus['words']:,}, {counts['cells'] / 1e6:.0f}M"
    share = f"{seconds['others'] / seconds['trainers']:.0%}"
    return {"Tokens, words, cells": size, **cells, "The rest, as a share of the trainers": share}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--sizes", nargs="+", choices=["1x", "10x", "zipf"], default=["1x"])
    options, columns = parser.parse_args(), {}
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            text = Path(scratch) / "text.txt"
            if size == "zipf":
                write_zipfian(text)
            else:
                write_text(options.data, text)
            if size == "10x":
                text.write_bytes(text.read_bytes() * 10)
            passes = FULL_PASSES if size == "1x" else FEW_PASSES
            columns[size] = run_stages(text.parent, passes, options.threads)
    print_row(["Stage", *columns], heading=True)
    for stage in columns[options.sizes[0]]:
        print_row([stage, *(column[stage] for column in columns.values())])


if __name__ == "__main__":
    main()
