"""Training fewer input rows than fastText does, with the same word vectors.

A word's vector is the mean of its parts: its own row and its n-gram buckets. Each part receives
the word's whole gradient, so parts that belong to exactly the same words always move together.
One row holds their sum and moves by as many gradients.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alcembed.kernels.compile import helper, kernel
from alcembed.kernels.rows import Rows, add_scaled
from alcembed.kernels.tiles import sum_rows
from alcembed.model.ngrams import Lists


class SharedRows(NamedTuple):
    """Word w is `rows[starts[w] : starts[w + 1]]` added up and multiplied by `scales[w]`.

    Row r is the sum of `sizes[r]` parts.
    """

    starts: NDArray[np.int64]
    rows: NDArray[np.int32]
    scales: NDArray[np.float32]
    sizes: NDArray[np.float32]


class Parts(NamedTuple):
    """The row of each word's own part, then the row of each of the sorted `buckets` in use."""

    rows: NDArray[np.int64]
    buckets: NDArray[np.int32]


def share_rows(ngrams: Lists) -> tuple[SharedRows, Parts]:
    words = len(ngrams.lengths)
    buckets, bucket_numbers = np.unique(ngrams.items, return_inverse=True)
    parts = np.insert(words + bucket_numbers, ngrams.starts[:-1], np.arange(words))
    owners = np.repeat(np.arange(words), ngrams.lengths + 1)

    # Sums of random 64-bit marks are equal just where the words are the same.
    marks = np.random.default_rng(0).integers(2**64, size=words, dtype=np.uint64)
    signatures = np.zeros(words + len(buckets), dtype=np.uint64)
    np.add.at(signatures, parts, marks[owners])
    _, leaders, groups = np.unique(signatures, return_index=True, return_inverse=True)

    # A group is listed once, under its first part, and numbered by its most frequent word.
    listed = leaders[groups[parts]] == parts
    _, first_uses = np.unique(groups[parts[listed]], return_index=True)
    part_rows = np.argsort(np.argsort(first_uses))[groups]
    shared = SharedRows(
        starts=np.searchsorted(owners[listed], np.arange(words + 1)),
        rows=part_rows[parts[listed]].astype(np.int32),
        scales=(1 / (ngrams.lengths + 1)).astype(np.float32),
        sizes=np.bincount(part_rows).astype(np.float32),
    )
    return shared, Parts(part_rows, buckets)


@helper
def compose(target: Rows, target_row: int, inputs: Rows, shared: SharedRows, word: int) -> None:
    """A word's vector, from its input rows."""
    rows = shared.rows[shared.starts[word] : shared.starts[word + 1]]
    sum_rows(target, target_row, shared.scales[word], inputs, rows)


@kernel
def compose_all(inputs: Rows, shared: SharedRows, dim: int) -> Rows:
    """Every word's vector, without padding."""
    vectors = np.empty((len(shared.scales), dim), np.float32)
    padded = np.empty((1, inputs.shape[1]), np.float32)
    for word in range(len(vectors)):
        compose(padded, 0, inputs, shared, word)
        for column in range(dim):
            vectors[word, column] = padded[0, column]
    return vectors


@kernel
def add_rows(target: Rows, scales: NDArray[np.float32], source: Rows) -> None:
    for row, scale in enumerate(scales):
        add_scaled(target, row, scale, source, row)
