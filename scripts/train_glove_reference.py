"""Train GloVe with glove-python-binary on the output of `alcembed count_cooccurrences`.

That package exists only up to Python 3.8, so this script runs without alcembed. It reads the
layout of alcembed.training.glove.cells and writes the same trained folder as our own trainer.
"""

import argparse
import json
import os
import shutil
import sys
import time
from pathlib import Path

import numpy as np
from scipy import sparse

CELL = np.dtype([("word", "<u2"), ("context", "<u2"), ("log_count", "<f4")])
FOLDER_MARK = ".alcembed"
WRITTEN = ["training.json", "vectors.npy"]
METHOD = "GloVe was trained with glove-python-binary, which keeps a single matrix of vectors."


def read_matrix(folder: Path, upper_triangle: bool) -> sparse.coo_matrix:
    words = json.loads((folder / "cooccurrences.json").read_bytes())["words"]
    tiles = np.load(folder / "tiles.npy")
    groups = len(tiles)
    rows, columns, counts = [], [], []
    with (folder / "cells.bin").open("rb") as file:
        for group, sizes in enumerate(tiles[:, :, -1] - tiles[:, :, 0]):
            cells = np.fromfile(file, CELL, count=sizes.sum())
            row = cells["word"].astype(np.int32) * groups + group
            column = cells["context"].astype(np.int32) * groups
            column += np.repeat(np.arange(groups, dtype=np.int32), sizes)
            kept = row < column if upper_triangle else slice(None)
            rows.append(row[kept])
            columns.append(column[kept])
            counts.append(np.exp(cells["log_count"][kept].astype(np.float64)))
    places = np.concatenate(rows), np.concatenate(columns)
    return sparse.coo_matrix((np.concatenate(counts), places), shape=(words, words))


def main() -> None:
    from glove import Glove

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cooccurrences", type=Path, required=True)
    parser.add_argument("--settings", type=json.loads, required=True, help="`glove:` as JSON")
    parser.add_argument("--output", type=Path, required=True)
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    settings, output = arguments.settings, arguments.output
    others = [path for path in output.glob("[!.]*") if path.name not in WRITTEN]
    if output.exists() and (others or not (output / FOLDER_MARK).exists()):
        sys.exit(f"error: {output} exists, and a trainer did not write it. Name a new folder.")

    # The package's own counter makes the upper triangle too, since one matrix serves both roles.
    matrix = read_matrix(arguments.cooccurrences, upper_triangle=True)
    if matrix.shape[0] <= settings["dim"] or not matrix.nnz:
        sys.exit(
            f"error: The corpus is too small to determine A: it has {matrix.shape[0]:,} words "
            f"and {matrix.nnz:,} pairs of them. Add text, or lower dim or min_count."
        )
    model = Glove(
        no_components=settings["dim"],
        learning_rate=settings["learning_rate"],
        alpha=settings["alpha"],
        max_count=settings["x_max"],
        random_state=settings["seed"],
    )
    started = time.perf_counter()
    # It raises an error on vectors that are not finite.
    model.fit(matrix, epochs=settings["iterations"], no_threads=arguments.threads, verbose=True)
    counted = json.loads((arguments.cooccurrences / "cooccurrences.json").read_bytes())
    record = {
        "corpus": counted["corpus"],
        "settings": settings,
        "seconds": time.perf_counter() - started,
        "threads": arguments.threads,
        "loss": [],
        "method": METHOD,
    }

    scratch = output.with_name(f".partial.{output.name}")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    np.save(scratch / "vectors.npy", model.word_vectors.astype(np.float32))
    (scratch / "training.json").write_text(json.dumps(record, indent=2))
    (scratch / FOLDER_MARK).write_text(
        json.dumps({n: (scratch / n).stat().st_size for n in WRITTEN})
    )
    for path in scratch.iterdir():
        with path.open("rb") as file:
            os.fsync(file.fileno())
    shutil.rmtree(output, ignore_errors=True)
    scratch.replace(output)


if __name__ == "__main__":
    main()
