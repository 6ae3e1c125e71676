"""Keeping the summed steps of a batch from overshooting.

fastText takes one pair's step at a time, so each sees the effect of the last. A batch takes them
all at once, and diverges where they point one way, as on repeated words or with wide windows.
If a row moves by m = Σ step·other, its scores change by |m|² / Σ|step| on average. A move that
would change them by more than a limit is shortened to it.
"""

import numpy as np

from alcembed.kernels.compile import helper
from alcembed.kernels.rows import dot
from alcembed.kernels.simd import LANES, absolute, add, broadcast, load, store, total
from alcembed.training.fasttext.batch import Batch

MAX_SCORE_CHANGE = np.float32(0.95)
_USUAL_NEGATIVES = 10
_TINY = np.float32(1e-30)


def center_limit(negatives: int) -> np.float32:
    """More negatives lower all scores, through a direction that all rows share.

    It would blur every cosine of the centres, and the side that is held back takes less of it.
    """
    return np.float32(MAX_SCORE_CHANGE * min(_USUAL_NEGATIVES / negatives, 1) ** 0.5)


@helper
def _shortening(slot: int, allowed: np.float32, batch: Batch) -> np.float32:
    squared_move = batch.repeats[slot] * dot(batch.moves, slot, batch.moves, slot)
    return (allowed + _TINY) / (max(squared_move, allowed) + _TINY)


@helper
def center_share(slot: int, limit: np.float32, batch: Batch) -> np.float32:
    """The share of its move that a centre takes."""
    step_totals = broadcast(0)
    for column in range(0, batch.steps.shape[1], LANES):
        step_totals = add(step_totals, absolute(load(batch.steps, slot, column)))
    return _shortening(slot, limit * total(step_totals), batch)


@helper
def target_shares(batch: Batch) -> None:
    """The share of its move that each target takes, into `by_target`."""
    steps, shares = batch.steps, batch.by_target
    for column in range(0, steps.shape[1], LANES):
        step_totals = broadcast(0)
        for center in range(len(steps)):
            step_totals = add(step_totals, absolute(load(steps, center, column)))
        store(shares, 0, column, step_totals)
    for slot in range(len(steps)):
        shares[0, slot] = _shortening(slot, MAX_SCORE_CHANGE * shares[0, slot], batch)
