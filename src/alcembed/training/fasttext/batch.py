"""The shared model, and the scratch arrays in which one thread works on a batch."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alcembed.kernels.rows import Rows, round_up, zero_rows
from alcembed.kernels.simd import LANES
from alcembed.kernels.tiles import TILE, Indexes, Queue
from alcembed.training.fasttext.sampling import Negatives
from alcembed.training.fasttext.shared_rows import SharedRows

BATCH = 2 * TILE
_QUEUED_ROWS_A_CENTER = 32


class SkipGram(NamedTuple):
    """`parts` says which rows of `inputs` make up each word. `outputs` has a row for each word.

    Threads share both without locks, as in fastText, and a rare update is lost when two write one
    row at once. Nothing else in the project shares writable memory so.
    """

    inputs: Rows
    outputs: Rows
    parts: SharedRows
    negatives: Negatives
    dim: int


class Batch(NamedTuple):
    """Each centre word has a slot. `targets` lists output rows: negatives, then contexts.

    `repeats[w]` is how often word w is among the targets. `steps` move the output rows, and
    `center_steps` the centres.
    """

    negatives: int
    window: int
    slots: Indexes
    targets: Indexes
    repeats: NDArray[np.uint16]
    hidden: Rows
    gradients: Rows
    scores: Rows
    positive_weights: Rows
    negative_weights: Rows
    steps: Rows
    center_steps: Rows
    products: Rows
    target_sums: Rows
    queue: Queue


def make_batch(model: SkipGram, negatives: int, window: int) -> Batch:
    targets = negatives + BATCH + 2 * window
    width = round_up(round_up(targets, TILE) + TILE, LANES)

    def by_target(rows: int) -> Rows:
        return zero_rows(1, rows * width)[0, : rows * width].reshape(rows, width)

    # Halves of output rows are as long as input rows, which spreads the fetching evenly.
    output_halves = model.outputs.reshape(2 * len(model.outputs), -1)
    queued = np.zeros(_QUEUED_ROWS_A_CENTER * BATCH + 2 * targets, dtype=np.int32)
    return Batch(
        negatives=negatives,
        window=window,
        slots=np.arange(BATCH, dtype=np.int32),
        targets=np.zeros(width, dtype=np.int32),
        repeats=np.zeros(len(model.outputs), dtype=np.uint16),
        hidden=zero_rows(BATCH, model.dim),
        gradients=zero_rows(BATCH, model.dim),
        scores=by_target(BATCH),
        positive_weights=by_target(BATCH),
        negative_weights=by_target(BATCH),
        steps=by_target(BATCH),
        center_steps=by_target(BATCH),
        products=zero_rows(BATCH, BATCH),
        target_sums=by_target(2),
        queue=Queue(model.inputs, output_halves, queued, np.zeros(2, dtype=np.int64)),
    )
