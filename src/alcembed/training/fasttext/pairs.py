"""How much each word of a batch counts for and against each other one."""

import numpy as np

from alcembed.corpus.encoded import Ids
from alcembed.kernels.compile import helper
from alcembed.kernels.rows import clear_row
from alcembed.kernels.simd import LANES, broadcast, load, multiply_add, store
from alcembed.training.fasttext.batch import Batch, SkipGram
from alcembed.training.fasttext.sampling import EMPTY

Span = tuple[int, int]


@helper
def weigh_pairs(model: SkipGram, words: Ids, lines: Ids, batch: Batch) -> None:
    """A word's contexts are those of its block and line, and its negatives the other blocks."""
    used = 0
    for slot, word in enumerate(words):
        is_used, repeats = lines[slot] != EMPTY, 0
        batch.by_target[0, slot] = is_used * model.negative_weights[np.uint64(word)]
        used += is_used
        for other in range(np.uint64(len(words))):
            repeats += (words[other] == word) & (lines[other] != EMPTY)
        batch.repeats[slot] = repeats

    for start in range(0, len(words), batch.block):
        block, negatives = (start, min(start + batch.block, len(words))), used
        for slot in range(*block):
            negatives -= lines[slot] != EMPTY
        share = np.float32(1 / max(negatives, 1))
        for slot in range(*block):
            _weigh_center(lines, slot, block, share, batch)
        for slot in range(*block):
            if batch.repeats[slot] > 1:
                _spare_own_context(words, slot, block, share, batch)


@helper
def _weigh_center(lines: Ids, center: int, block: Span, share: np.float32, batch: Batch) -> None:
    """Each of its pairs has all the negatives, of which each takes `share`."""
    row, line, zero = np.uint64(center), lines[center], broadcast(0)
    each, pairs = np.float32((line != EMPTY) * batch.block / (batch.block - 1)), np.float32(0)
    clear_row(batch.positive_weights, row)
    for context in range(np.uint64(block[0]), np.uint64(block[1])):
        weight = each if (lines[context] == line) & (context != row) else np.float32(0)
        batch.positive_weights[row, context] = weight
        pairs += weight
    for column in range(0, batch.negative_weights.shape[1], LANES):
        weights = multiply_add(broadcast(pairs * share), load(batch.by_target, 0, column), zero)
        store(batch.negative_weights, row, column, weights)
    for context in range(np.uint64(block[0]), np.uint64(block[1])):
        batch.negative_weights[row, context] = 0


@helper
def _spare_own_context(
    words: Ids, context: int, block: Span, share: np.float32, batch: Batch
) -> None:
    """A pair's own context is never its negative."""
    for negative, word in enumerate(words):
        if word == words[context] and not block[0] <= negative < block[1]:
            weight = share * batch.by_target[0, negative]
            for center in range(*block):
                batch.negative_weights[center, negative] -= (
                    weight * batch.positive_weights[center, context]
                )
