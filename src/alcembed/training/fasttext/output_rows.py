"""Which output rows a batch meets, and how much each counts for and against each centre word."""

import numpy as np

from alcembed.kernels.compile import helper
from alcembed.kernels.rows import clear_row
from alcembed.kernels.simd import prefetch
from alcembed.kernels.tiles import TILE, Span
from alcembed.training.fasttext.batch import BATCH, Batch, SkipGram
from alcembed.training.fasttext.sampling import Centers


@helper
def choose_targets(
    model: SkipGram, centers: Centers, start: int, stop: int, draw: int, batch: Batch
) -> int:
    """List and weigh the targets of the centres from `start` to `stop`. Returns their number."""
    targets, negatives = batch.targets, batch.negatives
    first, last = context_span(centers, start, stop)
    used = negatives + last - first
    for place in range(negatives):
        targets[place] = model.negatives.words[np.uint64(draw + place)]
    for place in range(negatives, used):
        targets[place] = centers.words[np.uint64(first + place - negatives)]
    for place in range(used):
        batch.repeats[np.uint64(targets[place])] += 1

    shares, each = model.negatives.weights[draw : draw + negatives], np.float32(1 / negatives)
    for slot in range(BATCH):
        clear_row(batch.positive_weights, slot)
        pairs = (
            _weigh_contexts(centers, start + slot, negatives - first, slot, batch)
            if start + slot < stop
            else 0
        )
        for place in range(negatives):
            batch.negative_weights[slot, place] = np.float32(pairs) * each * shares[place]
    for place in range(negatives):
        if batch.repeats[np.uint64(targets[place])] > 1:
            _spare_own_contexts(place, each * shares[place], used, batch)
    return used


@helper
def context_span(centers: Centers, start: int, stop: int) -> Span:
    """The stretch of words that holds the contexts of the centres from `start` to `stop`."""
    first, last = start, stop - 1
    for center in range(start, stop):
        first, last = min(first, centers.firsts[center]), max(last, centers.lasts[center])
    return first, last + 1


@helper
def context_places(centers: Centers, start: int, stop: int, batch: Batch) -> tuple[Span, Span]:
    """Where the contexts of each half of the batch are among its targets."""
    middle = min(start + TILE, stop)
    early, late = context_span(centers, start, middle), context_span(centers, middle, stop)
    offset = batch.negatives - min(early[0], late[0])
    return (offset + early[0], offset + early[1]), (offset + late[0], offset + late[1])


@helper
def _weigh_contexts(centers: Centers, center: int, offset: int, slot: int, batch: Batch) -> int:
    """Mark a centre's contexts, and return their number."""
    first, last = centers.firsts[center], centers.lasts[center]
    for context in range(first, last + 1):
        batch.positive_weights[slot, np.uint64(offset + context)] = context != center
    return last - first


@helper
def _spare_own_contexts(negative: int, share: np.float32, used: int, batch: Batch) -> None:
    """A pair's own context is never its negative."""
    for place in range(batch.negatives, used):
        if batch.targets[place] == batch.targets[negative]:
            for slot in range(BATCH):
                batch.negative_weights[slot, negative] -= (
                    share * batch.positive_weights[slot, place]
                )


@helper
def queue_rows(model: SkipGram, centers: Centers, start: int, draw: int, batch: Batch) -> None:
    """Name the rows of the batch from `start` on for prefetching, as many as the queue holds."""
    rows, parts, last = batch.queue.rows, model.parts, len(centers.words) - 1
    for place in range(batch.negatives):
        _queue_output(model.negatives.words[np.uint64(draw + place)], place, batch)
    used = 2 * (batch.negatives + BATCH)
    for slot in range(BATCH):
        new_context = centers.words[min(start + batch.window + slot, last)]
        _queue_output(new_context, batch.negatives + slot, batch)
        word = centers.words[min(start + slot, last)]
        first = parts.starts[word]
        for entry in range(first, min(parts.starts[word + 1], first + len(rows) - used)):
            rows[np.uint64(used)] = row = parts.rows[np.uint64(entry)]
            prefetch(parts.sizes, 0, row)
            used += 1
        # The small tables miss the cache as often as the rows do.
        prefetch(parts.scales, 0, word)
        prefetch(parts.rows, 0, parts.starts[centers.words[min(start + BATCH + slot, last)]])
        prefetch(parts.starts, 0, centers.words[min(start + 2 * BATCH + slot, last)])
    batch.queue.span[0], batch.queue.span[1] = 0, used


@helper
def _queue_output(word: int, place: int, batch: Batch) -> None:
    batch.queue.rows[2 * place], batch.queue.rows[2 * place + 1] = ~(2 * word), ~(2 * word + 1)
    prefetch(batch.repeats, 0, word)
