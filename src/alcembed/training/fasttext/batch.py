"""The shared model, and the scratch arrays in which one thread works on a batch."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alcembed.kernels.rows import Rows, round_up, zero_rows
from alcembed.kernels.simd import LANES
from alcembed.kernels.tiles import TILE, Queue
from alcembed.training.fasttext.sampling import Layout
from alcembed.training.fasttext.shared_rows import SharedRows

_QUEUED_ROWS_A_WORD = 32


class SkipGram(NamedTuple):
    """`parts` says which `rows` make up each word. Its output row is `first_output + word`.

    Threads share the rows without locks, as in fastText, and a rare update is lost when two write
    one row at once. Nothing else in the project shares writable memory so.
    """

    rows: Rows
    parts: SharedRows
    first_output: int
    negative_weights: NDArray[np.float32]
    dim: int
    center_limit: np.float32


class Batch(NamedTuple):
    """The word in each slot is a centre, with its vector in `centers`, and a target in `targets`.

    The matrices of pairs have a row for each centre and a column for each target. `repeats` says
    how often each slot's word is in the batch, and `by_target` is one row of scratch.
    """

    block: int
    centers: Rows
    targets: Rows
    moves: Rows
    scores: Rows
    positive_weights: Rows
    negative_weights: Rows
    steps: Rows
    repeats: NDArray[np.float32]
    by_target: Rows
    queue: Queue


def make_batch(model: SkipGram, layout: Layout) -> Batch:
    slots = round_up(layout.size, TILE)
    width = round_up(layout.size, LANES)

    def by_target(rows: int) -> Rows:
        return zero_rows(1, rows * width)[0, : rows * width].reshape(rows, width)

    queued = np.zeros(_QUEUED_ROWS_A_WORD * layout.size, dtype=np.int32)
    return Batch(
        block=layout.block,
        centers=zero_rows(slots, model.dim),
        targets=zero_rows(slots, model.dim),
        moves=zero_rows(slots, model.dim),
        scores=by_target(layout.size),
        positive_weights=by_target(layout.size),
        negative_weights=by_target(layout.size),
        steps=by_target(layout.size),
        repeats=np.zeros(layout.size, np.float32),
        by_target=by_target(1),
        queue=Queue(model.rows, queued, np.zeros(2, dtype=np.int64)),
    )
