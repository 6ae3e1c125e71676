"""GloVe's AdaGrad steps on some tiles of the co-occurrence matrix.

The cost of a cell is ½·f(x)·(w·c + b_w + b_c − ln x)². The update is Stanford GloVe's, except
that a row has one accumulator, of its mean squared step, instead of one for each dimension.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alcembed.kernels.compile import helper, hot_kernel, kernel
from alcembed.kernels.rows import Rows, claim_row, dot, fast_exp
from alcembed.kernels.simd import LANES, broadcast, claim, load, multiply_add, store
from alcembed.training.glove.cells import CELL, Cells
from alcembed.training.glove.schedule import Round, visited_cells

# The columns of `Side.scalars`.
BIAS, BIAS_SQUARES, STEP_SQUARES, SQUARED_NORM = range(4)

MAX_REACH = np.float32(2.3)
_PREFETCH_DISTANCE = 4


class Side(NamedTuple):
    """The parameters of the words, or those of the contexts, group after group."""

    vectors: Rows
    scalars: Rows


class Objective(NamedTuple):
    rate: np.float32
    alpha: np.float32
    log_x_max: np.float32
    inverse_dim: np.float32


@kernel
def train_tiles(
    words: Side,
    contexts: Side,
    cells: Cells,
    tiles: NDArray[np.int64],
    objective: Objective,
    turn: Round,
    costs: NDArray[np.float64],
    word_groups: NDArray[np.int64],
) -> None:
    """Train these groups' tiles of a round, and note the cost of each."""
    group_rows = len(words.vectors) // len(tiles)
    for group in word_groups:
        partner = (group + turn.shift) % len(tiles)
        numbers, boosts = visited_cells(turn, tiles[group, partner])
        # Gathered in one go, the cells' own cache misses overlap.
        chosen = cells.view(np.uint64)[numbers].view(CELL)
        firsts = group * group_rows, partner * group_rows
        costs[group] = _train_cells(words, contexts, firsts, chosen, boosts, objective)


@hot_kernel
def _train_cells(
    words: Side,
    contexts: Side,
    firsts: tuple[int, int],
    cells: Cells,
    boosts: NDArray[np.float32],
    objective: Objective,
) -> float:
    cost = 0.0
    for number in range(len(cells)):
        soon = cells[min(number + _PREFETCH_DISTANCE, len(cells) - 1)]
        _prefetch(words, firsts[0] + soon["word"])
        _prefetch(contexts, firsts[1] + soon["context"])
        cell, boost = cells[number], boosts[number]
        word, context = np.uint64(firsts[0] + cell["word"]), np.uint64(firsts[1] + cell["context"])
        cost += _step(words, word, contexts, context, cell["log_count"], boost, objective)
    return cost / 2


@helper
def _prefetch(side: Side, row: int) -> None:
    claim(side.scalars, row, 0)
    claim_row(side.vectors, row)


@helper
def _step(
    words: Side,
    word: int,
    contexts: Side,
    context: int,
    log_count: np.float32,
    boost: np.float32,
    objective: Objective,
) -> np.float32:
    """Train one cell, and return its weighted squared error."""
    of_word, of_context = words.scalars[word], contexts.scalars[context]
    weight = boost * fast_exp(objective.alpha * min(log_count - objective.log_x_max, np.float32(0)))
    word_norm, context_norm = of_word[SQUARED_NORM], of_context[SQUARED_NORM]
    word_rate = objective.rate / np.sqrt(of_word[STEP_SQUARES])
    context_rate = objective.rate / np.sqrt(of_context[STEP_SQUARES])
    # The share of the error that the step would remove. Beyond the limit it would diverge.
    reach = weight * (word_rate * context_norm + context_rate * word_norm)
    bounded = -weight * MAX_REACH / max(reach, MAX_REACH)

    product = dot(words.vectors, word, contexts.vectors, context)
    error = product + of_word[BIAS] + of_context[BIAS] - log_count
    word_step, context_step = word_rate * bounded * error, context_rate * bounded * error
    _move_both(words.vectors, word, word_step, contexts.vectors, context, context_step)
    _update_scalars(of_word, weight * error, word_step, product, context_norm, objective)
    _update_scalars(of_context, weight * error, context_step, product, word_norm, objective)
    return weight * error * error


@helper
def _update_scalars(
    own: NDArray[np.float32],
    slope: np.float32,
    step: np.float32,
    product: np.float32,
    other_norm: np.float32,
    objective: Objective,
) -> None:
    own[BIAS] -= slope / np.sqrt(own[BIAS_SQUARES])
    own[BIAS_SQUARES] += slope * slope
    own[STEP_SQUARES] += (objective.rate * slope) ** 2 * other_norm * objective.inverse_dim
    growth = step * (product + product + step * other_norm)
    own[SQUARED_NORM] = max(own[SQUARED_NORM] + growth, np.float32(0))


@helper
def _move_both(
    words: Rows, word: int, word_step: float, contexts: Rows, context: int, context_step: float
) -> None:
    """Add a multiple of each row to the other."""
    word_factor, context_factor = broadcast(word_step), broadcast(context_step)
    for column in range(0, words.shape[1], LANES):
        of_word, of_context = load(words, word, column), load(contexts, context, column)
        store(words, word, column, multiply_add(word_factor, of_context, of_word))
        store(contexts, context, column, multiply_add(context_factor, of_word, of_context))
