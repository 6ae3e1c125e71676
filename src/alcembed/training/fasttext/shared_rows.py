"""Training fewer input rows than fastText does, with the same word vectors.

A word's vector is the mean of its parts: its own row and its n-gram buckets. Each part receives
the word's whole gradient, so parts that belong to exactly the same words always move together.
One row holds their sum and moves by as many gradients.
"""

from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alcembed.kernels.compile import helper, kernel
from alcembed.kernels.rows import Rows, add_scaled
from alcembed.kernels.tiles import sum_rows
from alcembed.model.ngrams import Lists

_WORDS_A_TASK = 8192


class SharedRows(NamedTuple):
    """Word w is `rows[starts[w] : starts[w + 1]]` added up and multiplied by `scales[w]`.

    Each of those rows takes its entry of `gains` times the word's gradient.
    """

    starts: NDArray[np.int64]
    rows: NDArray[np.int32]
    scales: NDArray[np.float32]
    gains: NDArray[np.float32]


class Parts(NamedTuple):
    """The row of each word's own part, then the row of each of the sorted `buckets` in use.

    Row r is the sum of `sizes[r]` parts.
    """

    rows: NDArray[np.int64]
    buckets: NDArray[np.int32]
    sizes: NDArray[np.float32]

    def of_buckets(self) -> SharedRows:
        """A bucket is composed like a word, of its share of one row."""
        rows = self.rows[len(self.rows) - len(self.buckets) :].astype(np.int32)
        sizes = self.sizes[rows]
        return SharedRows(np.arange(len(rows) + 1), rows, np.reciprocal(sizes), sizes)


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
    rows, sizes = part_rows[parts[listed]], np.bincount(part_rows).astype(np.float32)
    shared = SharedRows(
        starts=np.searchsorted(owners[listed], np.arange(words + 1)),
        rows=rows.astype(np.int32),
        scales=(1 / (ngrams.lengths + 1)).astype(np.float32),
        gains=sizes[rows],
    )
    return shared, Parts(part_rows, buckets, sizes)


@helper
def compose(target: Rows, target_row: int, inputs: Rows, shared: SharedRows, word: int) -> None:
    """A word's vector, from its input rows."""
    rows = shared.rows[shared.starts[word] : shared.starts[word + 1]]
    sum_rows(target, target_row, shared.scales[word], inputs, rows)


def compose_all(inputs: Rows, shared: SharedRows, dim: int, pool: Executor) -> Rows:
    """Every word's vector, without padding."""
    vectors = np.empty((len(shared.scales), dim), np.float32)
    firsts = range(0, len(vectors), _WORDS_A_TASK)
    list(pool.map(partial(_compose_some, vectors, inputs, shared), firsts))
    return vectors


@kernel
def _compose_some(vectors: Rows, inputs: Rows, shared: SharedRows, first: int) -> None:
    padded = np.empty((1, inputs.shape[1]), np.float32)
    for word in range(first, min(first + _WORDS_A_TASK, len(vectors))):
        compose(padded, 0, inputs, shared, word)
        for column in range(vectors.shape[1]):
            vectors[word, column] = padded[0, column]


@kernel
def add_rows(target: Rows, scales: NDArray[np.float32], source: Rows) -> None:
    for row, scale in enumerate(scales):
        add_scaled(target, row, scale, source, row)
