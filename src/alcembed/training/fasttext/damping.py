"""Keeping the summed steps of a batch from overshooting.

fastText takes one pair's step at a time, so each sees the effect of the last. A batch takes them
all at once, and diverges where they point one way, as on repeated words or with wide windows.
If a row moves by m = Σ step·other, its scores change by |m|² / Σ|step| on average. A move that
would change them by more than a limit is shortened to it.
"""

import numpy as np

from alcembed.corpus.encoded import Ids
from alcembed.kernels.compile import helper
from alcembed.kernels.rows import clear_row, dot
from alcembed.kernels.simd import LANES, broadcast, load, multiply_add, store
from alcembed.kernels.tiles import Indexes, dot_products
from alcembed.training.fasttext.batch import Batch

MAX_SCORE_CHANGE = np.float32(0.95)


@helper
def _occurrences(item: int, items: Indexes) -> np.float32:
    count = np.int32(0)
    for place in range(len(items)):
        count = np.int32(count + (items[place] == item))
    return np.float32(count)


@helper
def _shortening(squared_move: np.float32, step_total: np.float32) -> np.float32:
    allowed = MAX_SCORE_CHANGE * step_total
    return allowed / squared_move if squared_move > allowed else np.float32(1)


@helper
def center_damping(words: Ids, slot: int, batch: Batch) -> np.float32:
    """The share of its gradient that a centre word takes."""
    step_total = np.float32(0)
    for place in range(batch.steps.shape[1]):
        step_total += abs(batch.steps[slot, place])
    squared_move = dot(batch.gradients, slot, batch.gradients, slot)
    return _shortening(_occurrences(words[slot], words) * squared_move, step_total)


@helper
def damp_targets(targets: Indexes, batch: Batch) -> None:
    """Shorten the output rows' steps. Their moves' lengths follow from the centres' products."""
    slots, steps, sums = batch.slots, batch.steps, batch.target_sums
    dot_products(batch.products, batch.hidden, slots, batch.hidden, slots, batch.queue)
    squared_moves, step_totals = sums[0], sums[1]
    for column in range(0, steps.shape[1], LANES):
        squared = broadcast(0)
        for slot in range(len(slots)):
            along = broadcast(0)
            for other in range(len(slots)):
                product = broadcast(batch.products[slot, other])
                along = multiply_add(product, load(steps, other, column), along)
            squared = multiply_add(load(steps, slot, column), along, squared)
        store(sums, 0, column, squared)
    clear_row(sums, 1)
    for slot in range(len(slots)):
        for place in range(len(step_totals)):
            step_totals[place] += abs(steps[slot, place])
    for place in range(len(targets)):
        squared_move = _occurrences(targets[place], targets) * squared_moves[place]
        share = _shortening(squared_move, step_totals[place])
        if share < 1:
            for slot in range(len(slots)):
                steps[slot, place] *= share
                # Taken in turn, the first centres' steps would be whole and the last ones' short.
                batch.steps_by_target[place, slot] *= (1 + share) / 2
