"""The random choices of skip-gram: which words stay, and which of them meet in a batch.

fastText draws a window of 1 to W words, and so pairs two words at distance d with the chance
(W + 1 - d) / W. Cutting the text at random into blocks of W + 1 words leaves them in one block
with the chance (W + 1 - d) / (W + 1). So all pairs within blocks, each weighted by (W + 1) / W,
amount to fastText's. A batch has blocks from distant places, which are each other's negatives.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from alcembed.corpus.encoded import LINE_END, Ids
from alcembed.kernels.compile import kernel
from alcembed.kernels.rows import round_up
from alcembed.kernels.tiles import TILE
from alcembed.settings import FastTextSettings

EMPTY = -1


class Layout(NamedTuple):
    """A batch has `size` slots, filled with as many blocks of `block` words as fit."""

    block: int
    size: int

    @classmethod
    def of(cls, settings: FastTextSettings) -> Self:
        block = settings.window + 1
        return cls(block, round_up(block + round_up(settings.shared_negatives, block), TILE // 2))


class Batches(NamedTuple):
    """A row for each batch. `lines` numbers each word's line, and is EMPTY in an unused slot."""

    words: Ids
    lines: Ids


def keep_probabilities(counts: NDArray[np.int64], tokens: int, subsample: float) -> np.ndarray:
    ratio = subsample * tokens / counts
    return np.minimum(np.sqrt(ratio) + ratio, 1).astype(np.float32)


def negative_weights(counts: NDArray[np.int64], keep: np.ndarray, per_pair: int) -> np.ndarray:
    """What turns the kept words into fastText's negatives, which follow the root of the counts."""
    wanted, met = np.sqrt(counts), counts * keep
    return (per_pair * (wanted / wanted.sum()) / (met / met.sum())).astype(np.float32)


def deal_batches(
    ids: Ids, keep: np.ndarray, layout: Layout, strands: int, rng: np.random.Generator
) -> Batches:
    """Cut the kept words into about `strands` equal strands, and batch blocks of different ones."""
    kept = _thin(ids, keep, rng.random(len(ids), dtype=np.float32))
    block, blocks_a_batch = layout.block, layout.size // layout.block
    strands, first = round_up(strands, blocks_a_batch), int(rng.integers(block))
    length = -(-(first + len(kept[0])) // (strands * block))
    turns = rng.permuted(np.tile(np.arange(strands), (length, 1)), axis=1)
    order = (turns * length + np.arange(length)[:, None]).reshape(-1, blocks_a_batch)

    def deal(values: Ids, unused: int) -> Ids:
        blocks = np.full((order.size, block), unused, np.int32)
        blocks.reshape(-1)[first : first + len(values)] = values
        slots, used = np.full((len(order), layout.size), unused, np.int32), blocks_a_batch * block
        slots[:, :used] = blocks.take(order, axis=0).reshape(-1, used)
        return slots

    return Batches(deal(kept[0], 0), deal(kept[1], EMPTY))


@kernel
def _thin(ids: Ids, keep: NDArray[np.float32], draws: NDArray[np.float32]) -> tuple[Ids, Ids]:
    """The words that stay, and the number of each one's line."""
    words, lines = np.empty_like(ids), np.empty_like(ids)
    kept = line = 0
    for position, word in enumerate(ids):
        words[kept], lines[kept] = word, line
        line += word == LINE_END
        kept += (word >= 0) & (draws[position] < keep[max(word, 0)])
    return words[:kept], lines[:kept]
