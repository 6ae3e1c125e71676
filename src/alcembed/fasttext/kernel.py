"""One stretch of skip-gram training with negative sampling, a batch of centre words at a time.

The centres of a batch are scored against the union of their contexts and one shared set of
negatives, which turns the step into three small matrix products. Each negative is weighted so
that a centre's expected gradient is fastText's.

Threads share `Model.weights` without locks, as in fastText, and a rare update is lost when two
write one row at once. Nothing else in the project shares writable memory so.
"""

from typing import NamedTuple

import numpy as np

from alcembed.corpus.encoded import Ids
from alcembed.fasttext.sampling import Centers
from alcembed.fasttext.shared_rows import SharedRows
from alcembed.kernels.compile import helper, hot_kernel
from alcembed.kernels.rows import Rows, add_scaled, clear_row, fast_exp, round_up, zero_rows
from alcembed.kernels.tiles import (
    TILE,
    Indexes,
    Queue,
    add_combinations,
    dot_products,
)

MAX_SCORE = np.float32(8)  # fastText's sigmoid is flat from here on
_BATCHES_A_LOSS = 16


class Model(NamedTuple):
    """`weights` has the input rows and then, from `first_output` on, a row for each word."""

    weights: Rows
    first_output: int
    inputs: SharedRows
    negative_table: Ids
    negatives_a_pair: int


class Workspace(NamedTuple):
    """One thread's scratch arrays. `targets` lists a batch's negatives and then its contexts."""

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
    queue: Queue


def make_workspace(model: Model, batch: int, negatives: int, window: int) -> Workspace:
    dim = model.weights.shape[1]
    targets = negatives + round_up(batch + 2 * window, TILE)
    return Workspace(
        negatives,
        np.arange(batch, dtype=np.int32),
        np.zeros(targets, dtype=np.int32),
        *(zero_rows(batch, dim) for _ in range(2)),
        *(zero_rows(batch, targets) for _ in range(4)),
        np.zeros((targets, batch), dtype=np.float32),
        Queue(model.weights, np.zeros(32 * batch + targets, np.int32), np.zeros(2, np.int64)),
    )


@hot_kernel
def train_centers(
    model: Model, centers: Centers, rate: float, first_negative: int, space: Workspace
) -> tuple[float, float]:
    """Train on `centers`. Returns the loss and the number of pairs of a sample of the batches."""
    batch = len(space.slots)
    loss = pairs = 0.0
    for number, start in enumerate(range(0, len(centers.words), batch)):
        stop = min(start + batch, len(centers.words))
        draw = first_negative + number * space.negatives
        targets = space.targets[: _choose_targets(model, centers, start, stop, draw, space)]
        _queue_rows(model, centers.words[stop : stop + batch], draw + space.negatives, space)

        _compose(model, centers.words[start:stop], space)
        dot_products(space.scores, space.hidden, space.slots, model.weights, targets, space.queue)
        _take_steps(np.float32(rate), len(targets), space)
        if number % _BATCHES_A_LOSS == 0:
            loss += _loss(len(targets), space)
            pairs += _pairs(len(targets), space)
        add_combinations(
            space.gradients, space.slots, space.steps_by_target, model.weights, targets, space.queue
        )
        add_combinations(
            model.weights, targets, space.steps, space.hidden, space.slots, space.queue
        )
        _distribute(model, centers.words[start:stop], space)
    return loss, pairs


@helper
def _negative_row(model: Model, draw: int) -> int:
    return model.first_output + model.negative_table[draw % len(model.negative_table)]


@helper
def _choose_targets(
    model: Model, centers: Centers, start: int, stop: int, draw: int, space: Workspace
) -> int:
    """List the batch's output rows, and how much each counts for and against each centre."""
    targets, negatives = space.targets, space.negatives
    first, last = start, stop - 1
    for center in range(start, stop):
        first, last = min(first, centers.firsts[center]), max(last, centers.lasts[center])
    used = negatives + (last - first + TILE) // TILE * TILE
    for place in range(negatives):
        targets[place] = _negative_row(model, draw + place)
    for place in range(negatives, used):  # padding repeats the last context, at no weight
        targets[place] = model.first_output + centers.words[min(first + place - negatives, last)]

    share = np.float32(model.negatives_a_pair / negatives)
    for slot in range(len(space.slots)):
        clear_row(space.positive_weights, slot)
        clear_row(space.negative_weights, slot)
    for slot, center in enumerate(range(start, stop)):
        against = space.negative_weights[slot]
        for context in range(centers.firsts[center], centers.lasts[center] + 1):
            if context != center:
                place = negatives + context - first
                space.positive_weights[slot, place] = 1
                row = targets[place]
                for other in range(negatives):  # a pair's own context is never its negative
                    against[other] += share if targets[other] != row else np.float32(0)
    return used


@helper
def _queue_rows(model: Model, words: Ids, draw: int, space: Workspace) -> None:
    """Name the next batch's rows for prefetching, as many as the queue holds."""
    rows, used = space.queue.rows, 0
    for place in range(space.negatives):
        rows[used] = _negative_row(model, draw + place)
        used += 1
    for word in words:
        rows[used] = model.first_output + word
        used += 1
    for word in words:
        for entry in range(model.inputs.starts[word], model.inputs.starts[word + 1]):
            if used < len(rows):
                rows[used] = model.inputs.rows[entry]
                used += 1
    space.queue.span[0], space.queue.span[1] = 0, used


@helper
def _compose(model: Model, words: Ids, space: Workspace) -> None:
    inputs = model.inputs
    for slot, word in enumerate(words):
        clear_row(space.hidden, slot)
        clear_row(space.gradients, slot)
        for entry in range(inputs.starts[word], inputs.starts[word + 1]):
            add_scaled(space.hidden, slot, inputs.scales[word], model.weights, inputs.rows[entry])


@helper
def _distribute(model: Model, words: Ids, space: Workspace) -> None:
    inputs = model.inputs
    for slot, word in enumerate(words):
        for entry in range(inputs.starts[word], inputs.starts[word + 1]):
            row = inputs.rows[entry]
            add_scaled(model.weights, row, inputs.sizes[row], space.gradients, slot)


@helper
def _sigmoid(score: np.float32) -> np.float32:
    return np.float32(1) / (np.float32(1) + fast_exp(-min(max(score, -MAX_SCORE), MAX_SCORE)))


@helper
def _take_steps(rate: np.float32, targets: int, space: Workspace) -> None:
    """The rate times the objective's derivative by each score."""
    for slot in range(len(space.slots)):
        scores, steps = space.scores[slot], space.steps[slot]
        toward, against = space.positive_weights[slot], space.negative_weights[slot]
        for place in range(len(scores)):
            chance = _sigmoid(scores[place])
            steps[place] = rate * (toward[place] - (toward[place] + against[place]) * chance)
        for place in range(targets):
            space.steps_by_target[place, slot] = steps[place]


@helper
def _loss(targets: int, space: Workspace) -> float:
    loss = 0.0
    for slot in range(len(space.slots)):
        for place in range(targets):
            chance = _sigmoid(space.scores[slot, place])
            loss -= space.positive_weights[slot, place] * np.log(chance)
            loss -= space.negative_weights[slot, place] * np.log(1 - chance)
    return loss


@helper
def _pairs(targets: int, space: Workspace) -> float:
    pairs = 0.0
    for slot in range(len(space.slots)):
        for place in range(targets):
            pairs += space.positive_weights[slot, place]
    return pairs
