"""GloVe with none of our short cuts: an accumulator a dimension, and cells in one random order."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from scipy import sparse

from alcembed.kernels.compile import hot_kernel
from alcembed.settings import GloveSettings


@hot_kernel
def _train_cells(
    parameters: np.ndarray, squares: np.ndarray, rate: float, cells: tuple[np.ndarray, ...]
) -> float:
    """A row of `parameters` is a vector and then its bias."""
    words, contexts, log_counts, weights = cells
    bias, cost = parameters.shape[1] - 1, 0.0
    for cell in range(len(words)):
        word, context = parameters[words[cell]], parameters[contexts[cell]]
        word_squares, context_squares = squares[words[cell]], squares[contexts[cell]]
        error = word[bias] + context[bias] - log_counts[cell]
        for k in range(bias):
            error += word[k] * context[k]
        slope = weights[cell] * error
        cost += slope * error / 2
        for k in range(bias):
            word_step, context_step = rate * slope * context[k], rate * slope * word[k]
            word[k] -= word_step / np.sqrt(word_squares[k])
            context[k] -= context_step / np.sqrt(context_squares[k])
            word_squares[k] += word_step * word_step
            context_squares[k] += context_step * context_step
        for row, row_squares in ((word, word_squares), (context, context_squares)):
            row[bias] -= slope / np.sqrt(row_squares[bias])
            row_squares[bias] += slope * slope
    return cost


def train(
    matrix: sparse.coo_matrix, settings: GloveSettings, iterations: int, threads: int
) -> tuple[np.ndarray, list[float]]:
    rng, words = np.random.default_rng(settings.seed), matrix.shape[0]
    parameters = (rng.random((2 * words, settings.dim + 1), np.float32) - 0.5) / settings.dim
    weights = np.minimum(matrix.data / settings.x_max, 1) ** settings.alpha
    columns = matrix.row, matrix.col + words, *np.float32([np.log(matrix.data), weights])
    shares = [
        tuple(column[share] for column in columns)
        for share in np.array_split(rng.permutation(matrix.nnz), threads)
    ]
    rate = np.float32(settings.learning_rate)
    train_share = partial(_train_cells, parameters, np.ones_like(parameters), rate)
    with ThreadPoolExecutor(threads) as pool:
        costs = [sum(pool.map(train_share, shares)) / matrix.nnz for _ in range(iterations)]
    return parameters[:words, :-1] + parameters[words:, :-1], costs
