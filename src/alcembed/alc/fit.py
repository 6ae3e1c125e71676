"""Fitting A, the matrix that turns the mean of a word's contexts into the word's vector."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from alcembed.alc.weights import require_enough_words, word_weights
from alcembed.corpus.encoded import EncodedCorpus, IdFile, Ids
from alcembed.errors import AlcembedError
from alcembed.kernels.compile import hot_kernel
from alcembed.kernels.rows import prefetch_row
from alcembed.model.folder import Matrix, Vectors, open_vectors, write_transform
from alcembed.runtime.files import atomic
from alcembed.runtime.progress import progress
from alcembed.settings import AlcSettings, Weighting
from alcembed.training.glove.pairs import (
    Chunk,
    Integers,
    PairCounts,
    count_pairs,
    index_chunk,
    read_chunks,
)

CHUNK_TOKENS = 64_000_000
_WORDS_A_TASK = 512
_WORDS_A_PRODUCT = 8192
_PREFETCH_DISTANCE = 4


def fit_transform(
    encoded: Path, trained: Path, output: Path, settings: AlcSettings, threads: int = 1
) -> None:
    corpus, vectors = EncodedCorpus.open(encoded), open_vectors(trained)
    if len(vectors) != len(corpus.vocabulary):
        raise AlcembedError(f"The vectors in {trained} were not trained on {encoded}.")
    means = context_means(corpus.ids, vectors, settings.window, threads, show_progress=True)
    weights = _usable_weights(means, corpus.vocabulary.counts, settings.weighting)
    with threadpool_limits(threads):
        gram, moments = normal_equations(vectors, means, weights)
        transform = solve_equations(gram, moments)
    with atomic(output) as scratch:
        write_transform(scratch, transform, vectors, settings, gram=gram, moments=moments)


def context_means(
    ids: Ids | IdFile,
    vectors: Vectors,
    window: int,
    threads: int = 1,
    chunk_tokens: int = CHUNK_TOKENS,
    show_progress: bool = False,
) -> Matrix:
    """For each word, the mean vector of all known words near any instance; zero if none is."""
    vectors = np.ascontiguousarray(vectors, dtype=np.float32).view()
    vectors.flags.writeable = False  # one signature of the kernel, mapped or not
    words = len(vectors)
    sums, sizes = np.zeros(vectors.shape), np.zeros(words, dtype=np.int64)
    equal_weights = np.ones(window, dtype=np.int64)
    # Taking every n-th word gives each task its share of the frequent ones.
    step = words // _WORDS_A_TASK + threads
    tasks = [np.arange(first, words, step) for first in range(step)]

    def add_contexts(chunk: Chunk, rows: Integers) -> None:
        _add_contexts(count_pairs(chunk, rows, equal_weights), rows, vectors, sums, sizes)

    with (
        ThreadPoolExecutor(threads) as pool,
        progress("contexts", len(ids), "words", visible=show_progress) as advance,
    ):
        for chunk_ids, carried in read_chunks(ids, window, chunk_tokens, drop_unknown=False):
            for _ in pool.map(partial(add_contexts, index_chunk(chunk_ids, carried, words)), tasks):
                advance((len(chunk_ids) - carried - 1) / len(tasks))
    sums /= np.maximum(sizes, 1)[:, None]
    return sums


@hot_kernel
def _add_contexts(
    counts: PairCounts, rows: Integers, vectors: Vectors, sums: Matrix, sizes: Integers
) -> None:
    last_cell = len(counts.columns) - 1
    for row, word in enumerate(rows):
        word_sum = sums[word]
        for cell in range(counts.starts[row], counts.starts[row + 1]):
            prefetch_row(vectors, counts.columns[min(cell + _PREFETCH_DISTANCE, last_cell)])
            neighbor, times = vectors[counts.columns[cell]], np.float64(counts.sums[cell])
            for column in range(len(word_sum)):
                word_sum[column] += times * neighbor[column]
            sizes[word] += counts.sums[cell]


def solve_transform(
    vectors: Vectors,
    means: NDArray[np.floating],
    counts: Integers,
    weighting: Weighting = "log",
    exclude: NDArray[np.integer] | None = None,
) -> Matrix:
    """A by weighted least squares, without the words of `exclude`. Rows transform as U @ A.T."""
    weights = _usable_weights(means, counts, weighting, exclude)
    return solve_equations(*normal_equations(vectors, means, weights))


def _usable_weights(
    means: NDArray[np.floating],
    counts: Integers,
    weighting: Weighting,
    exclude: NDArray[np.integer] | None = None,
) -> NDArray[np.float64]:
    weights = word_weights(counts, weighting) * means.any(axis=1)
    if exclude is not None:
        weights[exclude] = 0
    require_enough_words(weights, means.shape[1], weighting)
    return weights


def normal_equations(
    vectors: Vectors, means: NDArray[np.floating], weights: NDArray[np.float64]
) -> tuple[Matrix, Matrix]:
    """U'WU and U'WV. They are sums over the words, so some words' share can be taken out again."""
    dim = vectors.shape[1]
    gram, moments = np.zeros((dim, dim)), np.zeros((dim, dim))
    for start in range(0, len(vectors), _WORDS_A_PRODUCT):
        block = slice(start, start + _WORDS_A_PRODUCT)
        roots = np.sqrt(weights[block, None])
        contexts = roots * means[block]
        gram += contexts.T @ contexts
        moments += contexts.T @ (roots * vectors[block])
    return gram, moments


def solve_equations(gram: Matrix, moments: Matrix) -> Matrix:
    if (rank := np.linalg.matrix_rank(gram, hermitian=True)) < len(gram):
        raise AlcembedError(
            f"The corpus cannot determine A: its words' contexts span only {rank} of {len(gram)} "
            "dimensions. Add more varied text, or lower dim."
        )
    return np.ascontiguousarray(np.linalg.solve(gram, moments).T)
