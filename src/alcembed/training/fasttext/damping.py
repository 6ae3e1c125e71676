"""Keeping the summed steps of a batch from overshooting.

fastText takes one pair's step at a time, so each sees the effect of the last. A batch takes them
all at once, and diverges where they point one way, as on repeated words or with wide windows.
If a row moves by m = Σ step·other, its scores change by |m|² / Σ|step| on average. A move that
would change them by more than a limit is shortened to it.
"""

import numpy as np

from alcembed.corpus.encoded import Ids
from alcembed.kernels.compile import helper
from alcembed.kernels.rows import dot
from alcembed.kernels.simd import LANES, absolute, add, broadcast, load, multiply_add, store, total
from alcembed.kernels.tiles import dot_products
from alcembed.training.fasttext.batch import BATCH, Batch

MAX_SCORE_CHANGE = np.float32(0.95)
_TINY = np.float32(1e-30)


@helper
def _shortening(squared_move: np.float32, step_total: np.float32) -> np.float32:
    allowed = MAX_SCORE_CHANGE * step_total
    return (allowed + _TINY) / (max(squared_move, allowed) + _TINY)


@helper
def center_damping(words: Ids, slot: int, batch: Batch) -> np.float32:
    """The share of its gradient that a centre word takes."""
    step_totals, repeats = broadcast(0), np.float32(0)
    for column in range(0, batch.steps.shape[1], LANES):
        step_totals = add(step_totals, absolute(load(batch.steps, slot, column)))
    for word in words:
        repeats += word == words[slot]
    squared_move = dot(batch.gradients, slot, batch.gradients, slot)
    return _shortening(repeats * squared_move, total(step_totals))


@helper
def damp_targets(targets: int, dim: int, batch: Batch) -> None:
    """Shorten the output rows' steps. Their moves' lengths follow from the centres' products."""
    hidden, steps, sums, slots = batch.hidden, batch.steps, batch.target_sums, (0, BATCH)
    dot_products(batch.products, hidden, slots, hidden, batch.slots, slots, dim, batch.queue)
    for column in range(0, targets, LANES):
        squared = step_totals = broadcast(0)
        for slot in range(BATCH):
            along = broadcast(0)
            for other in range(BATCH):
                product = broadcast(batch.products[slot, other])
                along = multiply_add(product, load(steps, other, column), along)
            squared = multiply_add(load(steps, slot, column), along, squared)
            step_totals = add(step_totals, absolute(load(steps, slot, column)))
        store(sums, 0, column, squared)
        store(sums, 1, column, step_totals)
    for place in range(targets):
        repeats = np.float32(batch.repeats[np.uint64(batch.targets[place])])
        sums[0, place] = _shortening(repeats * sums[0, place], sums[1, place])
    for column in range(0, targets, LANES):
        for slot in range(BATCH):
            whole, zero = load(steps, slot, column), broadcast(0)
            shortened = multiply_add(load(sums, 0, column), whole, zero)
            store(steps, slot, column, shortened)
            # Taken in turn, the first centres' steps would be whole and the last ones' short.
            halfway = multiply_add(broadcast(0.5), add(whole, shortened), zero)
            store(batch.center_steps, slot, column, halfway)
