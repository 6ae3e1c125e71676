"""Skip-gram with negative sampling, a batch of words at a time.

Every word of a batch is scored against every other, so a step is three small matrix products,
and it touches no rows but those of the batch's own words.
"""

import numpy as np

from alcembed.corpus.encoded import Ids
from alcembed.kernels.compile import helper, hot_kernel
from alcembed.kernels.rows import add_scaled, copy_row, fast_exp
from alcembed.kernels.simd import prefetch
from alcembed.kernels.tiles import dot_products, prefetch_next, weighted_sums
from alcembed.training.fasttext.batch import Batch, SkipGram
from alcembed.training.fasttext.damping import center_share, target_shares
from alcembed.training.fasttext.pairs import weigh_pairs
from alcembed.training.fasttext.sampling import Batches
from alcembed.training.fasttext.shared_rows import compose

MAX_SCORE = np.float32(8)  # fastText's sigmoid is flat from here on
_BATCHES_A_LOSS = 64


@hot_kernel
def train_batches(
    model: SkipGram, batches: Batches, rate: float, setback: float, batch: Batch
) -> tuple[float, float]:
    """Returns the loss and the number of pairs of a sample of the batches.

    The centres move along the targets as they stood, less `setback` times the targets' own moves.
    """
    loss = pairs = 0.0
    for number in range(len(batches.words)):
        words = batches.words[number]
        weigh_pairs(model, words, batches.lines[number], batch)
        _queue_rows(model, batches.words, number + 1, batch)
        for slot, word in enumerate(words):
            compose(batch.centers, slot, model.rows, model.parts, word)
            copy_row(batch.targets, slot, model.rows, model.first_output + word)
        dot_products(batch.scores, batch.centers, batch.targets, model.dim, batch.queue)
        _take_steps(np.float32(rate), batch)
        _move_targets(model, words, setback, batch)
        _move_centers(model, words, batch)
        if number % _BATCHES_A_LOSS == 0:
            batch_loss, batch_pairs = _loss_and_pairs(batch)
            loss, pairs = loss + batch_loss, pairs + batch_pairs
    return loss, pairs


@helper
def _queue_rows(model: SkipGram, words: Ids, number: int, batch: Batch) -> None:
    """Name the rows of a batch for prefetching, as many as the queue holds."""
    rows, parts, last, used = batch.queue.rows, model.parts, len(words) - 1, 0
    each = len(rows) // words.shape[1]
    for slot, word in enumerate(words[min(number, last)]):
        rows[np.uint64(used)], first = model.first_output + word, parts.starts[np.uint64(word)]
        used += 1
        for entry in range(first, min(parts.starts[np.uint64(word + 1)], first + each - 1)):
            rows[np.uint64(used)] = parts.rows[np.uint64(entry)]
            used += 1
        # The small tables miss the cache as often as the rows do.
        prefetch(parts.gains, 0, first)
        prefetch(parts.scales, 0, word)
        prefetch(model.negative_weights, 0, word)
        prefetch(parts.rows, 0, parts.starts[np.uint64(words[min(number + 1, last), slot])])
        prefetch(parts.starts, 0, words[min(number + 2, last), slot])
    batch.queue.span[0], batch.queue.span[1] = 0, used


@helper
def _move_targets(model: SkipGram, words: Ids, setback: float, batch: Batch) -> None:
    weighted_sums(batch.moves, batch.steps.T, batch.centers, model.dim, batch.queue)
    target_shares(batch)
    for slot, word in enumerate(words):
        prefetch_next(batch.queue)
        share = batch.by_target[0, slot]
        add_scaled(model.rows, model.first_output + word, share, batch.moves, slot)
        add_scaled(batch.targets, slot, -setback * share, batch.moves, slot)


@helper
def _move_centers(model: SkipGram, words: Ids, batch: Batch) -> None:
    weighted_sums(batch.moves, batch.steps, batch.targets, model.dim, batch.queue)
    parts = model.parts
    for slot, word in enumerate(words):
        share = center_share(slot, model.center_limit, batch)
        for entry in range(np.uint64(parts.starts[word]), np.uint64(parts.starts[word + 1])):
            prefetch_next(batch.queue)
            add_scaled(model.rows, parts.rows[entry], share * parts.gains[entry], batch.moves, slot)


@helper
def _sigmoid(score: np.float32) -> np.float32:
    return np.float32(1) / (np.float32(1) + fast_exp(-min(max(score, -MAX_SCORE), MAX_SCORE)))


@helper
def _take_steps(rate: np.float32, batch: Batch) -> None:
    """The rate times the objective's derivative by each score."""
    scores, steps = batch.scores.flat, batch.steps.flat
    toward, against = batch.positive_weights.flat, batch.negative_weights.flat
    for pair in range(batch.scores.size):
        chance = _sigmoid(scores[pair])
        steps[pair] = rate * (toward[pair] - (toward[pair] + against[pair]) * chance)


@helper
def _loss_and_pairs(batch: Batch) -> tuple[float, float]:
    scores, toward, against = (
        batch.scores.flat,
        batch.positive_weights.flat,
        batch.negative_weights.flat,
    )
    loss = pairs = 0.0
    for pair in range(batch.scores.size):
        chance = _sigmoid(scores[pair])
        loss -= toward[pair] * np.log(chance) + against[pair] * np.log(1 - chance)
        pairs += float(toward[pair])
    return loss, pairs
