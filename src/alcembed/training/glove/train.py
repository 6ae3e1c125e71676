"""Training GloVe without locks or races, so that any number of threads gives the same vectors.

An iteration has as many rounds as there are groups. In a round each group of words meets another
group of contexts, so no two threads touch one row.
"""

from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from alcembed.errors import AlcembedError
from alcembed.kernels.rows import zero_rows
from alcembed.model.folder import VECTORS_FILE, Vectors
from alcembed.runtime.files import require_apart
from alcembed.runtime.progress import Advance
from alcembed.runtime.snapshots import Position, Snapshots
from alcembed.settings import GloveSettings
from alcembed.training.glove.cells import MAX_GROUPS, Cooccurrences
from alcembed.training.glove.kernel import (
    BIAS,
    BIAS_SQUARES,
    SQUARED_NORM,
    STEP_SQUARES,
    Objective,
    Side,
    train_groups,
)
from alcembed.training.loop import (
    NO_CONTEXTS,
    TrainingJob,
    open_for_training,
    run_steps,
    write_trained,
)

METHOD = (
    "GloVe's objective was minimised by AdaGrad with one accumulator for each vector, on tiles of "
    "the co-occurrence matrix in random order. A word's vector is its word plus its context vector."
)
# Mapped cells count as memory in use, so their mapping is renewed after this many.
_CELLS_A_MAPPING = 32_000_000
# Waking a thread for fewer cells than this takes longer than it saves.
_CELLS_A_TASK = 10_000


def train_glove(
    encoded: Path, cooccurrences: Path, output: Path, settings: GloveSettings, job: TrainingJob
) -> None:
    require_apart(output, cooccurrences)
    corpus = open_for_training(encoded, output, settings.dim, job)
    counts = Cooccurrences.open(cooccurrences)
    identity = {"corpus": corpus.record["fingerprint"], "window": settings.window}
    if not identity.items() <= counts.record.items():
        raise AlcembedError(f"{cooccurrences} was counted on another corpus or window.")
    if not counts.record["cells"]:
        raise AlcembedError(NO_CONTEXTS)

    trainer = GloveTrainer(counts, settings, job.threads)
    snapshots = Snapshots(job.resume, identity | settings.model_dump(), job.snapshot_seconds)
    with ThreadPoolExecutor(job.threads) as pool:
        position = run_steps(
            partial(trainer.take_round, pool),
            settings.iterations * trainer.groups,
            ("train GloVe", settings.iterations * counts.record["cells"], "cells"),
            [*trainer.words, *trainer.contexts],
            snapshots,
        )
    write_trained(
        output, corpus, {VECTORS_FILE: trainer.vectors()}, settings, job, position, METHOD
    )
    snapshots.discard()


class GloveTrainer:
    def __init__(self, counts: Cooccurrences, settings: GloveSettings, threads: int) -> None:
        self._counts, self._settings = counts, settings
        self._cells = counts.map_cells()
        self._bands = len(counts.tiles)
        self.groups = min(self._bands, MAX_GROUPS)
        worth_it = counts.record["cells"] // (self.groups * _CELLS_A_TASK)
        self._tasks = max(min(threads, self.groups, worth_it), 1)
        self._band_rows = -(-counts.record["words"] // self._bands)
        rng = np.random.default_rng(settings.seed)
        self.words, self.contexts = self._random_side(rng), self._random_side(rng)
        constants = settings.learning_rate, settings.alpha, np.log(settings.x_max), 1 / settings.dim
        self._objective = Objective(*np.array(constants, dtype=np.float32))
        self._rounds_a_mapping = max(_CELLS_A_MAPPING * self.groups // len(self._cells), 1)
        # Compiling now keeps it out of the rate and the time left.
        self._train_pairs(np.zeros(0), self.group_pairs(0)[:0])

    def _random_side(self, rng: np.random.Generator) -> Side:
        rows, dim = self._bands * self._band_rows, self._settings.dim
        side = Side(zero_rows(rows, dim), np.empty((rows, 4), dtype=np.float32))
        side.vectors[:, :dim] = (rng.random((rows, dim), dtype=np.float32) - 0.5) / dim
        side.scalars[:, BIAS] = (rng.random(rows) - 0.5) / dim
        side.scalars[:, [BIAS_SQUARES, STEP_SQUARES]] = 1
        side.scalars[:, SQUARED_NORM] = np.vecdot(side.vectors, side.vectors)
        return side

    def group_pairs(self, step: int) -> np.ndarray:
        """The word group and context group of each task in a round."""
        iteration, number = divmod(step, self.groups)
        rng = np.random.default_rng([self._settings.seed, iteration])
        partners, shifts = rng.permutation(self.groups), rng.permutation(self.groups)
        return np.column_stack([np.arange(self.groups), np.roll(partners, shifts[number])])

    def _train_pairs(self, costs: np.ndarray, pairs: np.ndarray) -> None:
        parameters, tiles = (self.words, self.contexts), (self._cells, self._counts.tiles)
        train_groups(*parameters, *tiles, self._bands // self.groups, self._objective, costs, pairs)

    def take_round(self, pool: Executor, position: Position, advance: Advance) -> None:
        if position.step % self.groups == 0:
            position.losses.append([0.0, len(self._cells)])
        if position.step % self._rounds_a_mapping == 0:
            self._cells = self._counts.map_cells()
        costs = np.zeros(self.groups)
        train = partial(self._train_pairs, costs)
        own, *shares = np.array_split(self.group_pairs(position.step), self._tasks)
        others = pool.map(train, shares)
        train(own)
        list(others)
        position.losses[-1][0] += costs.sum()
        position.step += 1
        advance(1)

    def rows_of(self, words: np.ndarray) -> np.ndarray:
        return words % self._bands * self._band_rows + words // self._bands

    def vectors(self) -> Vectors:
        rows, dim = self.rows_of(np.arange(self._counts.record["words"])), self._settings.dim
        return self.words.vectors[rows, :dim] + self.contexts.vectors[rows, :dim]
