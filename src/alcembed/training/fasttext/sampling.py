"""The random choices of skip-gram: which words stay, their windows, and the negatives."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alcembed.corpus.encoded import LINE_END, UNKNOWN, Ids
from alcembed.kernels.compile import kernel

_GOLDEN_RATIO = (5**0.5 - 1) / 2
_NEGATIVES_A_WORD = 32


class Centers(NamedTuple):
    """The words kept of a stretch of text. Word i has the contexts `firsts[i]` to `lasts[i]`."""

    words: Ids
    firsts: Ids
    lasts: Ids


class Negatives(NamedTuple):
    """A cycle of draws. One pair's negative term is the mean of its draws' weighted terms."""

    words: Ids
    weights: NDArray[np.float32]


def keep_probabilities(counts: NDArray[np.int64], tokens: int, subsample: float) -> np.ndarray:
    ratio = subsample * tokens / counts
    return (np.sqrt(ratio) + ratio).astype(np.float32)


def plan_negatives(counts: NDArray[np.int64], keep: np.ndarray, per_pair: int) -> Negatives:
    """Draws that amount to fastText's, which follow the root of the counts, with less noise.

    A batch shares its negatives, so there are far fewer draws than in fastText. Two things make
    up for that. Frequent words, whose gradients are larger, are drawn more often and weigh less.
    And stepping by the golden ratio brings each word round at nearly even intervals.
    """
    wanted = np.sqrt(counts) / np.sqrt(counts).sum()
    bounds = np.cumsum(np.sqrt(wanted * counts * np.minimum(keep, 1)))
    size = max(_NEGATIVES_A_WORD * len(counts), 1 << 20)
    places = np.diff(np.round(bounds / bounds[-1] * size).astype(np.int64), prepend=0)
    in_order = np.repeat(np.arange(len(counts), dtype=np.int32), places)
    table = in_order[(np.arange(size) * _GOLDEN_RATIO % 1 * size).astype(np.int64)]
    drawn = np.maximum(np.bincount(table, minlength=len(counts)), 1) / size
    return Negatives(table, (per_pair * wanted / drawn).astype(np.float32)[table])


def draw_centers(ids: Ids, keep: np.ndarray, window: int, rng: np.random.Generator) -> Centers:
    return Centers(*_draw_centers(ids, keep, window, rng.random(len(ids), dtype=np.float32)))


@kernel
def _draw_centers(
    ids: Ids, keep: NDArray[np.float32], window: int, draws: NDArray[np.float32]
) -> tuple[Ids, Ids, Ids]:
    words, firsts, lasts = np.empty_like(ids), np.empty_like(ids), np.empty_like(ids)
    kept = line_start = 0
    for position in range(len(ids) + 1):
        word = ids[position] if position < len(ids) else LINE_END
        if word == LINE_END:
            for center in range(line_start, kept):
                lasts[center] = min(lasts[center], kept - 1)
            line_start = kept
        elif word != UNKNOWN and draws[position] < keep[word]:
            # Given that the word stays, its draw is still uniform below its keep probability.
            radius = min(1 + int(draws[position] / min(keep[word], 1) * window), window)
            words[kept] = word
            firsts[kept], lasts[kept] = max(kept - radius, line_start), kept + radius
            kept += 1
    return words[:kept], firsts[:kept], lasts[:kept]
