"""Training GloVe without locks or races, so that any number of threads gives the same vectors."""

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
from alcembed.training.glove.cells import Cooccurrences
from alcembed.training.glove.kernel import (
    BIAS,
    BIAS_SQUARES,
    SQUARED_NORM,
    STEP_SQUARES,
    Objective,
    Side,
    train_tiles,
)
from alcembed.training.glove.schedule import Round, Schedule
from alcembed.training.loop import (
    NO_CONTEXTS,
    TrainingJob,
    open_for_training,
    run_steps,
    write_trained,
)

METHOD = (
    "GloVe's objective was minimised by AdaGrad with one accumulator for each vector, on tiles of "
    "the co-occurrence matrix in random order. {visits} A word's vector is its word plus its "
    "context vector."
)
EVERY_CELL = "Every cell was visited in every iteration."
THINNED = (
    "Cells that weigh less than {bound:.2g} were visited in fewer iterations, with their weights "
    "raised to the same total."
)
# Mapped cells count as memory in use, even those that only lie near a visited one, so their
# mapping is renewed after the tiles of this many.
_CELLS_A_MAPPING = 32_000_000
# Waking a thread for fewer cells than this takes longer than it saves.
_CELLS_A_TASK = 4000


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
            len(trainer.schedule),
            ("train GloVe", settings.iterations * counts.record["cells"], "cells"),
            [*trainer.words, *trainer.contexts],
            snapshots,
        )
    write_trained(
        output, corpus, {VECTORS_FILE: trainer.vectors()}, settings, job, position, trainer.method
    )
    snapshots.discard()


class GloveTrainer:
    def __init__(self, counts: Cooccurrences, settings: GloveSettings, threads: int) -> None:
        self._counts, self._settings = counts, settings
        self._cells, self._groups = counts.map_cells(), len(counts.tiles)
        self.schedule = Schedule(self._groups, settings)
        sizes = np.diff(counts.tiles).sum(axis=(0, 1))
        self.visited_share = sizes @ self.schedule.visits / (sizes.sum() * settings.iterations)
        a_round = self.visited_share * sizes.sum() / self._groups
        self._rounds_a_mapping = max(_CELLS_A_MAPPING * self._groups // sizes.sum(), 1)
        tasks = max(min(threads, self._groups, int(a_round / _CELLS_A_TASK)), 1)
        # The first groups have the most frequent words, so they are dealt out in turn.
        self._tasks = [np.arange(task, self._groups, tasks) for task in range(tasks)]
        self._group_rows = -(-counts.record["words"] // self._groups)
        rng = np.random.default_rng(settings.seed)
        self.words, self.contexts = self._random_side(rng), self._random_side(rng)
        constants = settings.learning_rate, settings.alpha, np.log(settings.x_max), 1 / settings.dim
        self._objective = Objective(*np.array(constants, dtype=np.float32))
        # Compiling now keeps it out of the rate and the time left.
        self._train(self.schedule[0], np.zeros(0), np.arange(0))

    @property
    def method(self) -> str:
        visits = THINNED if self.visited_share < 1 else EVERY_CELL
        return METHOD.format(visits=visits.format(bound=self._settings.boost_bound))

    def _random_side(self, rng: np.random.Generator) -> Side:
        rows, dim = self._groups * self._group_rows, self._settings.dim
        side = Side(zero_rows(rows, dim), np.empty((rows, 4), dtype=np.float32))
        rng.random(out=side.vectors, dtype=np.float32)
        side.vectors[:] -= 0.5
        side.vectors[:] *= (np.arange(side.vectors.shape[1]) < dim) / np.float32(dim)
        side.scalars[:, BIAS] = (rng.random(rows) - 0.5) / dim
        side.scalars[:, [BIAS_SQUARES, STEP_SQUARES]] = 1
        side.scalars[:, SQUARED_NORM] = np.vecdot(side.vectors, side.vectors)
        return side

    def _train(self, turn: Round, costs: np.ndarray, word_groups: np.ndarray) -> None:
        matrix = self._cells, self._counts.tiles, self._objective
        train_tiles(self.words, self.contexts, *matrix, turn, costs, word_groups)

    def take_round(self, pool: Executor, position: Position, advance: Advance) -> None:
        if position.step % self._groups == 0:
            position.losses.append([0.0, self._counts.record["cells"]])
        if position.step % self._rounds_a_mapping == 0:
            self._cells = self._counts.map_cells()
        costs = np.zeros(self._groups)
        train = partial(self._train, self.schedule[position.step], costs)
        others = pool.map(train, self._tasks[1:])
        train(self._tasks[0])
        list(others)
        position.losses[-1][0] += costs.sum()
        position.step += 1
        advance(1)

    def rows_of(self, words: np.ndarray) -> np.ndarray:
        return words % self._groups * self._group_rows + words // self._groups

    def vectors(self) -> Vectors:
        rows, dim = self.rows_of(np.arange(self._counts.record["words"])), self._settings.dim
        return self.words.vectors[rows, :dim] + self.contexts.vectors[rows, :dim]
