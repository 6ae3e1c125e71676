"""GloVe's AdaGrad steps on some tiles of the co-occurrence matrix.

The cost of a cell is ½·f(x)·(w·c + b_w + b_c − ln x)². The update is Stanford GloVe's, except
that a row has one accumulator, of its mean squared step, instead of one for each dimension.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alcembed.kernels.compile import helper, hot_kernel
from alcembed.kernels.rows import Rows, dot, fast_exp, prefetch_row
from alcembed.kernels.simd import LANES, broadcast, load, multiply_add, store, total
from alcembed.training.glove.cells import Cells

# The columns of `Side.scalars`.
BIAS, BIAS_SQUARES, STEP_SQUARES, SQUARED_NORM = range(4)

MAX_REACH = np.float32(2.3)
_PREFETCH_DISTANCE = 8


class Side(NamedTuple):
    """The parameters of the words, or those of the contexts, band after band."""

    vectors: Rows
    scalars: Rows


class Objective(NamedTuple):
    rate: np.float32
    alpha: np.float32
    log_x_max: np.float32
    inverse_dim: np.float32


@hot_kernel
def train_groups(
    words: Side,
    contexts: Side,
    cells: Cells,
    tiles: NDArray[np.int64],
    group_bands: int,
    objective: Objective,
    costs: NDArray[np.float64],
    group_pairs: NDArray[np.int64],
) -> None:
    """Train each pair of a group of words and a group of contexts; add to the former's cost."""
    band_rows = len(words.vectors) // len(tiles)
    for pair in range(len(group_pairs)):
        word_group, context_group = group_pairs[pair, 0], group_pairs[pair, 1]
        # A band of contexts stays in the cache while the words stream past it.
        for context_band in range(context_group * group_bands, (context_group + 1) * group_bands):
            for band in range(word_group * group_bands, (word_group + 1) * group_bands):
                tile = cells[tiles[band, context_band] : tiles[band, context_band + 1]]
                costs[word_group] += _train_tile(
                    words, band * band_rows, contexts, context_band * band_rows, tile, objective
                )


@helper
def _train_tile(
    words: Side,
    first_word: int,
    contexts: Side,
    first_context: int,
    tile: Cells,
    objective: Objective,
) -> float:
    cost, fetched = 0.0, -1
    for number in range(len(tile)):
        soon = tile[min(number + _PREFETCH_DISTANCE, len(tile) - 1)]
        if soon["word"] != fetched:
            fetched = soon["word"]
            prefetch_row(words.vectors, first_word + fetched)
        prefetch_row(contexts.vectors, first_context + soon["context"])
        cell = tile[number]
        word, context = first_word + cell["word"], first_context + cell["context"]
        product = dot(words.vectors, word, contexts.vectors, context)
        of_word, of_context = words.scalars[word], contexts.scalars[context]

        error = product + of_word[BIAS] + of_context[BIAS] - cell["log_count"]
        weight = fast_exp(
            objective.alpha * min(cell["log_count"] - objective.log_x_max, np.float32(0))
        )
        slope = weight * error
        cost += slope * error

        word_norm, context_norm = of_word[SQUARED_NORM], of_context[SQUARED_NORM]
        word_rate = objective.rate / np.sqrt(of_word[STEP_SQUARES])
        context_rate = objective.rate / np.sqrt(of_context[STEP_SQUARES])
        # The share of the error that the step would remove. Beyond the limit it would diverge.
        reach = weight * (word_rate * context_norm + context_rate * word_norm)
        move = -slope * min(MAX_REACH / reach, np.float32(1))
        _update_scalars(of_word, slope, context_norm, objective)
        _update_scalars(of_context, slope, word_norm, objective)
        of_word[SQUARED_NORM], of_context[SQUARED_NORM] = _move_both(
            words.vectors, word, word_rate * move, contexts.vectors, context, context_rate * move
        )
    return cost / 2


@helper
def _update_scalars(
    own: NDArray[np.float32],
    slope: np.float32,
    other_norm: np.float32,
    objective: Objective,
) -> None:
    own[BIAS] -= slope / np.sqrt(own[BIAS_SQUARES])
    own[BIAS_SQUARES] += slope * slope
    own[STEP_SQUARES] += (objective.rate * slope) ** 2 * other_norm * objective.inverse_dim


@helper
def _move_both(
    words: Rows, word: int, word_step: float, contexts: Rows, context: int, context_step: float
) -> tuple[np.float32, np.float32]:
    """Add a multiple of each row to the other, and return their new squared norms."""
    word_norm = context_norm = broadcast(0)
    word_factor, context_factor = broadcast(word_step), broadcast(context_step)
    for column in range(0, words.shape[1], LANES):
        of_word, of_context = load(words, word, column), load(contexts, context, column)
        new_word = multiply_add(word_factor, of_context, of_word)
        new_context = multiply_add(context_factor, of_word, of_context)
        store(words, word, column, new_word)
        store(contexts, context, column, new_context)
        word_norm = multiply_add(new_word, new_word, word_norm)
        context_norm = multiply_add(new_context, new_context, context_norm)
    return total(word_norm), total(context_norm)
