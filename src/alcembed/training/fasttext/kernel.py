"""Skip-gram with negative sampling, on a batch of neighbouring centre words at a time.

The centres of a batch are scored against the union of their contexts and one shared set of
negatives, which turns the step into small matrix products. Each negative is weighted so that
a centre's expected gradient is fastText's.
"""

import numpy as np

from alcembed.corpus.encoded import Ids
from alcembed.kernels.compile import helper, hot_kernel
from alcembed.kernels.rows import add_scaled, fast_exp
from alcembed.kernels.simd import LANES, broadcast, store
from alcembed.kernels.tiles import TILE, Span, dot_products, exchange, load_four, prefetch_next
from alcembed.training.fasttext.batch import BATCH, Batch, SkipGram
from alcembed.training.fasttext.damping import center_damping, damp_targets
from alcembed.training.fasttext.output_rows import choose_targets, context_places, queue_rows
from alcembed.training.fasttext.sampling import Centers
from alcembed.training.fasttext.shared_rows import compose

MAX_SCORE = np.float32(8)  # fastText's sigmoid is flat from here on
_BATCHES_A_LOSS = 64


@hot_kernel
def train_centers(
    model: SkipGram, centers: Centers, rate: float, first_negative: int, batch: Batch
) -> tuple[float, float]:
    """Train on `centers`. Returns the loss and the number of pairs of a sample of the batches."""
    loss = pairs = 0.0
    for number, start in enumerate(range(0, len(centers.words), BATCH)):
        words = centers.words[start : start + BATCH]
        stop = start + len(words)
        # The table has room for this batch's draws and the next one's.
        draw = (first_negative + number * batch.negatives) % (
            len(model.negatives.words) - 2 * batch.negatives
        )
        targets = choose_targets(model, centers, start, stop, draw, batch)
        queue_rows(model, centers, stop, draw + batch.negatives, batch)
        contexts = context_places(centers, start, stop, batch)

        for slot, word in enumerate(words):
            compose(batch.hidden, slot, model.inputs, model.parts, word)
        _score(model, contexts, batch)
        _take_steps(np.float32(rate), batch)
        damp_targets(targets, model.dim, batch)
        _move_outputs(model, contexts, batch)
        _distribute(model, words, batch)

        for place in range(targets):
            batch.repeats[np.uint64(batch.targets[place])] = 0
        if number % _BATCHES_A_LOSS == 0:
            batch_loss, batch_pairs = _loss_and_pairs(targets, batch)
            loss, pairs = loss + batch_loss, pairs + batch_pairs
    return loss, pairs


@helper
def _score(model: SkipGram, contexts: tuple[Span, Span], batch: Batch) -> None:
    work = (
        ((0, BATCH), (0, batch.negatives)),
        ((0, TILE), contexts[0]),
        ((TILE, BATCH), contexts[1]),
    )
    for slots, places in work:
        dot_products(
            batch.scores,
            batch.hidden,
            slots,
            model.outputs,
            batch.targets,
            places,
            model.dim,
            batch.queue,
        )


@helper
def _move_outputs(model: SkipGram, contexts: tuple[Span, Span], batch: Batch) -> None:
    """Move the output rows, and find each centre's move along them as earlier centres left them.

    Along the rows as the batch found them, all vectors would drift from fastText's in the
    direction that they share.
    """
    outputs, targets, steps, zero = (
        model.outputs,
        batch.targets,
        (batch.center_steps, batch.steps),
        broadcast(0),
    )
    for column in range(0, model.dim, LANES):
        for half in range(2):
            slot, moves = half * TILE, (zero, zero, zero, zero)
            vectors = load_four(batch.hidden, (slot, slot + 1, slot + 2, slot + 3), column)
            prefetch_next(batch.queue)
            for places in ((0, batch.negatives), contexts[half]):
                prefetch_next(batch.queue)
                moves = exchange(outputs, targets, places, column, steps, slot, vectors, moves)
            for number in range(TILE):
                store(batch.gradients, slot + number, column, moves[number])


@helper
def _distribute(model: SkipGram, words: Ids, batch: Batch) -> None:
    """Each centre's gradient, to its input rows."""
    parts = model.parts
    for slot, word in enumerate(words):
        share = center_damping(words, slot, batch)
        for entry in range(np.uint64(parts.starts[word]), np.uint64(parts.starts[word + 1])):
            row = np.uint64(parts.rows[entry])
            prefetch_next(batch.queue)
            add_scaled(model.inputs, row, share * parts.sizes[row], batch.gradients, slot)


@helper
def _sigmoid(score: np.float32) -> np.float32:
    return np.float32(1) / (np.float32(1) + fast_exp(-min(max(score, -MAX_SCORE), MAX_SCORE)))


@helper
def _take_steps(rate: np.float32, batch: Batch) -> None:
    """The rate times the objective's derivative by each score."""
    scores, steps = batch.scores.flat, batch.steps.flat
    toward, against = batch.positive_weights.flat, batch.negative_weights.flat
    for place in range(batch.scores.size):
        chance = _sigmoid(scores[place])
        steps[place] = rate * (toward[place] - (toward[place] + against[place]) * chance)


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
