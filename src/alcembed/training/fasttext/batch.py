"""The shared model, and the scratch arrays in which one thread works on a batch."""

from typing import NamedTuple

import numpy as np

from alcembed.kernels.rows import Rows, round_up, zero_rows
from alcembed.kernels.tiles import TILE, Indexes, Queue
from alcembed.training.fasttext.sampling import Negatives
from alcembed.training.fasttext.shared_rows import SharedRows

_QUEUED_ROWS_A_CENTER = 32


class SkipGram(NamedTuple):
    """`weights` has the input rows and then, from `first_output` on, a row for each word.

    Threads share it without locks, as in fastText, and a rare update is lost when two write one
    row at once. Nothing else in the project shares writable memory so.
    """

    weights: Rows
    first_output: int
    inputs: SharedRows
    negatives: Negatives


class Batch(NamedTuple):
    """Each centre word has a slot. `targets` lists output rows: negatives, then contexts."""

    negatives: int
    slots: Indexes
    targets: Indexes
    hidden: Rows
    gradients: Rows
    scores: Rows
    positive_weights: Rows
    negative_weights: Rows
    steps: Rows
    steps_by_target: Rows
    products: Rows
    target_sums: Rows
    queue: Queue


def make_batch(model: SkipGram, size: int, negatives: int, window: int) -> Batch:
    dim = model.weights.shape[1]
    targets = negatives + round_up(size + 2 * window, TILE)
    queued = np.zeros(_QUEUED_ROWS_A_CENTER * size + targets, dtype=np.int32)
    return Batch(
        negatives=negatives,
        slots=np.arange(size, dtype=np.int32),
        targets=np.zeros(targets, dtype=np.int32),
        hidden=zero_rows(size, dim),
        gradients=zero_rows(size, dim),
        scores=zero_rows(size, targets),
        positive_weights=zero_rows(size, targets),
        negative_weights=zero_rows(size, targets),
        steps=zero_rows(size, targets),
        steps_by_target=np.zeros((targets, size), dtype=np.float32),
        products=zero_rows(size, size),
        target_sums=zero_rows(2, targets),
        queue=Queue(model.weights, queued, np.zeros(2, dtype=np.int64)),
    )
