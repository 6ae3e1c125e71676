"""Skip-gram with negative sampling, on a batch of neighbouring centre words at a time.

The centres of a batch are scored against the union of their contexts and one shared set of
negatives, which turns the step into three small matrix products. Each negative is weighted so
that a centre's expected gradient is fastText's.
"""

import numpy as np

from alcembed.corpus.encoded import Ids
from alcembed.kernels.compile import helper, hot_kernel
from alcembed.kernels.rows import add_scaled, clear_row, fast_exp
from alcembed.kernels.tiles import TILE, add_combinations, dot_products, sum_rows
from alcembed.training.fasttext.batch import Batch, SkipGram
from alcembed.training.fasttext.damping import center_damping, damp_targets
from alcembed.training.fasttext.sampling import Centers

MAX_SCORE = np.float32(8)  # fastText's sigmoid is flat from here on
_BATCHES_A_LOSS = 32


@hot_kernel
def train_centers(
    model: SkipGram, centers: Centers, rate: float, first_negative: int, batch: Batch
) -> tuple[float, float]:
    """Train on `centers`. Returns the loss and the number of pairs of a sample of the batches."""
    weights, slots, queue = model.weights, batch.slots, batch.queue
    loss = pairs = 0.0
    for number, start in enumerate(range(0, len(centers.words), len(slots))):
        words = centers.words[start : start + len(slots)]
        stop = start + len(words)
        # The table has room for this batch's draws and the next one's.
        draw = (first_negative + number * batch.negatives) % (
            len(model.negatives.words) - 2 * batch.negatives
        )
        targets = batch.targets[: _choose_targets(model, centers, start, stop, draw, batch)]
        _queue_rows(model, centers.words[stop : stop + len(slots)], draw + batch.negatives, batch)

        _compose(model, words, batch)
        dot_products(batch.scores, batch.hidden, slots, weights, targets, queue)
        _take_steps(np.float32(rate), len(targets), batch)
        damp_targets(targets, batch)
        _gradients(model, targets, batch)
        _distribute(model, words, batch)
        add_combinations(weights, targets, batch.steps, batch.hidden, slots, queue)

        if number % _BATCHES_A_LOSS == 0:
            batch_loss, batch_pairs = _loss_and_pairs(len(targets), batch)
            loss, pairs = loss + batch_loss, pairs + batch_pairs
    return loss, pairs


@helper
def _draw_negatives(model: SkipGram, draw: int, rows: Ids) -> None:
    for number in range(len(rows)):
        rows[number] = model.first_output + model.negatives.words[draw + number]


@helper
def _choose_targets(
    model: SkipGram, centers: Centers, start: int, stop: int, draw: int, batch: Batch
) -> int:
    """List the output rows, weigh each for and against each centre, and return their number."""
    targets, negatives = batch.targets, batch.negatives
    first, last = start, stop - 1
    for center in range(start, stop):
        first, last = min(first, centers.firsts[center]), max(last, centers.lasts[center])
    used = negatives + (last - first + TILE) // TILE * TILE
    _draw_negatives(model, draw, targets[:negatives])
    for place in range(negatives, used):  # padding repeats the last context, at no weight
        targets[place] = model.first_output + centers.words[min(first + place - negatives, last)]

    shares, each = model.negatives.weights[draw : draw + negatives], np.float32(1 / negatives)
    for slot in range(len(batch.slots)):
        clear_row(batch.positive_weights, slot)
        clear_row(batch.negative_weights, slot)
    for slot, center in enumerate(range(start, stop)):
        against = batch.negative_weights[slot]
        for context in range(centers.firsts[center], centers.lasts[center] + 1):
            if context != center:
                place = negatives + context - first
                batch.positive_weights[slot, place] = 1
                row = targets[place]
                for other in range(negatives):  # a pair's own context is never its negative
                    against[other] += each * shares[other] * np.float32(targets[other] != row)
    return used


@helper
def _queue_rows(model: SkipGram, words: Ids, draw: int, batch: Batch) -> None:
    """Name the next batch's rows for prefetching, as many as the queue holds."""
    rows, used = batch.queue.rows, batch.negatives
    _draw_negatives(model, draw, rows[:used])
    for word in words:
        rows[used] = model.first_output + word
        used += 1
    for word in words:
        for entry in range(model.inputs.starts[word], model.inputs.starts[word + 1]):
            if used < len(rows):
                rows[used] = model.inputs.rows[entry]
                used += 1
    batch.queue.span[0], batch.queue.span[1] = 0, used


@helper
def _compose(model: SkipGram, words: Ids, batch: Batch) -> None:
    """Each centre's vector, from its input rows."""
    inputs = model.inputs
    for slot, word in enumerate(words):
        rows = inputs.rows[inputs.starts[word] : inputs.starts[word + 1]]
        sum_rows(batch.hidden, slot, inputs.scales[word], model.weights, rows)
        clear_row(batch.gradients, slot)


@helper
def _distribute(model: SkipGram, words: Ids, batch: Batch) -> None:
    """Each centre's gradient, to its input rows."""
    inputs = model.inputs
    for slot, word in enumerate(words):
        share = center_damping(words, slot, batch)
        for entry in range(inputs.starts[word], inputs.starts[word + 1]):
            row = inputs.rows[entry]
            add_scaled(model.weights, row, share * inputs.sizes[row], batch.gradients, slot)


@helper
def _sigmoid(score: np.float32) -> np.float32:
    return np.float32(1) / (np.float32(1) + fast_exp(-min(max(score, -MAX_SCORE), MAX_SCORE)))


@helper
def _take_steps(rate: np.float32, targets: int, batch: Batch) -> None:
    """The rate times the objective's derivative by each score."""
    for slot in range(len(batch.slots)):
        scores, steps = batch.scores[slot], batch.steps[slot]
        toward, against = batch.positive_weights[slot], batch.negative_weights[slot]
        for place in range(len(scores)):
            chance = _sigmoid(scores[place])
            steps[place] = rate * (toward[place] - (toward[place] + against[place]) * chance)
        for place in range(targets):
            batch.steps_by_target[place, slot] = steps[place]


@helper
def _gradients(model: SkipGram, targets: Ids, batch: Batch) -> None:
    """Each centre's move, along the output rows as the centres before it have left them.

    Along the rows as the batch found them, all vectors would drift from fastText's in the
    direction that they share.
    """
    slots, queue, overlaps = batch.slots, batch.queue, batch.products
    dot_products(overlaps, batch.steps, slots, batch.steps, slots, queue)
    for slot in range(len(slots)):
        for earlier in range(slot + 1):
            overlaps[slot, earlier] = 0
    add_combinations(batch.gradients, slots, batch.steps_by_target, model.weights, targets, queue)
    add_combinations(batch.gradients, slots, overlaps, batch.hidden, slots, queue)


@helper
def _loss_and_pairs(targets: int, batch: Batch) -> tuple[float, float]:
    loss = pairs = 0.0
    for slot in range(len(batch.slots)):
        for place in range(targets):
            chance = _sigmoid(batch.scores[slot, place])
            loss -= batch.positive_weights[slot, place] * np.log(chance)
            loss -= batch.negative_weights[slot, place] * np.log(1 - chance)
            pairs += batch.positive_weights[slot, place]
    return loss, pairs
