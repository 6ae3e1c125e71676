"""Training skip-gram with subwords: threads take stretches of the corpus in a random order."""

from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from itertools import takewhile
from pathlib import Path

import numpy as np

from alcembed.corpus.encoded import EncodedCorpus, Ids
from alcembed.kernels.rows import Rows, round_up, zero_rows
from alcembed.kernels.simd import HAS_HALVES, for_kernels
from alcembed.kernels.tiles import TILE
from alcembed.model.folder import BUCKETS_FILE, OUTPUTS_FILE, SUBWORDS_FILE, VECTORS_FILE
from alcembed.model.ngrams import ngram_buckets
from alcembed.runtime.parallel import map_ordered
from alcembed.runtime.progress import Advance
from alcembed.runtime.snapshots import Position, Snapshots
from alcembed.settings import FastTextSettings
from alcembed.training.fasttext.batch import SkipGram, make_batch
from alcembed.training.fasttext.kernel import train_centers
from alcembed.training.fasttext.sampling import draw_centers, keep_probabilities, plan_negatives
from alcembed.training.fasttext.shared_rows import SharedRows, add_rows, compose_all, share_rows
from alcembed.training.loop import TrainingJob, open_for_training, run_steps, write_trained

METHOD = (
    "fastText's skip-gram objective was minimised by stochastic gradient descent on batches of "
    "neighbouring words that share their negative samples, weighted to the same expected gradient."
)
STRETCH_TOKENS = 32_768
# At a lower rate, too many steps would be lost in rounding to 16 bits.
LEAST_RATE_FOR_HALVES = 0.02
_ROWS_A_DRAW = 1024


def train_fasttext(
    encoded: Path, output: Path, settings: FastTextSettings, job: TrainingJob
) -> None:
    corpus = open_for_training(encoded, output, settings.dim, job)
    trainer = SkipGramTrainer(corpus, settings, job.threads)
    identity = {"corpus": corpus.record["fingerprint"], **settings.model_dump()}
    snapshots = Snapshots(job.resume, identity, job.snapshot_seconds)
    with ThreadPoolExecutor(job.threads) as pool:
        position = run_steps(
            partial(trainer.take_steps, pool, snapshots),
            len(trainer.schedule),
            ("train fastText", settings.epochs * corpus.record["tokens"], "words"),
            trainer.parameters,
            snapshots,
        )
    write_trained(output, corpus, trainer.arrays(), settings, job, position, METHOD)
    snapshots.discard()


class SkipGramTrainer:
    """A step is one stretch. Its draws depend on its number alone, so a resumed run repeats."""

    def __init__(self, corpus: EncodedCorpus, settings: FastTextSettings, threads: int) -> None:
        self._ids, self._settings, self._threads = corpus.ids, settings, threads
        vocabulary, dim = corpus.vocabulary, settings.dim
        shared, self._parts = share_rows(ngram_buckets(vocabulary.words, settings))
        self._keep = keep_probabilities(
            vocabulary.counts, corpus.record["tokens"], settings.subsample
        )

        rng = np.random.default_rng(settings.seed)
        in_halves = HAS_HALVES and settings.learning_rate >= LEAST_RATE_FOR_HALVES
        inputs = zero_rows(len(shared.sizes), dim, np.float16 if in_halves else np.float32)
        self.parameters = [inputs, zero_rows(len(vocabulary), dim)]
        negatives = plan_negatives(vocabulary.counts, self._keep, settings.negatives)
        self.model = SkipGram(for_kernels(inputs), self.parameters[1], shared, negatives, dim)
        _randomize(self.model.inputs, shared.sizes, dim, rng)

        # Short stretches let the rate fall smoothly, and keep threads busy, on a small corpus.
        self._stretch = int(np.clip(len(self._ids) // 256, 1024, STRETCH_TOKENS))
        starts = np.arange(0, len(self._ids), self._stretch)
        self._steps_an_epoch = len(starts)
        # One order for all epochs spaces a rare word's instances evenly, which improves its vector.
        self.schedule = np.tile(rng.permutation(starts), settings.epochs)
        # Compiling now keeps it out of the rate and the time left.
        self.train_ids(self._ids[:0], step=0, rate=0.0)

    @property
    def shared_negatives(self) -> int:
        """Three fifths of what fastText draws for a centre word. With fewer, quality falls."""
        drawn = (self._settings.window + 1) * self._settings.negatives
        return round_up(max(drawn * 3 // 5, 16), TILE)

    def train_ids(self, ids: Ids, step: int, rate: float) -> tuple[float, float]:
        settings, rng = self._settings, np.random.default_rng([self._settings.seed, step])
        centers = draw_centers(ids, self._keep, settings.window, rng)
        first_negative = int(rng.integers(len(self.model.negatives.words)))
        batch = make_batch(self.model, self.shared_negatives, settings.window)
        return train_centers(self.model, centers, rate, first_negative, batch)

    def train_stretch(self, step: int) -> tuple[float, float]:
        start = self.schedule[step]
        rate = self._settings.learning_rate * (1 - (step + 0.5) / len(self.schedule))
        return self.train_ids(self._ids[start : start + self._stretch], step, rate)

    def take_steps(
        self, pool: Executor, snapshots: Snapshots, position: Position, advance: Advance
    ) -> None:
        """Train to the end of the epoch, or until a snapshot is due, and then leave all at rest."""
        if position.step % self._steps_an_epoch == 0:
            position.losses.append([0.0, 0.0])
        first, stop = position.step, len(position.losses) * self._steps_an_epoch
        steps = takewhile(lambda step: step == first or not snapshots.is_due(), range(first, stop))
        for loss, pairs in map_ordered(pool, self.train_stretch, steps, 4 * self._threads):
            position.losses[-1][0] += loss
            position.losses[-1][1] += pairs
            position.step += 1
            advance(1)

    def arrays(self) -> dict[str, np.ndarray]:
        inputs, outputs, shared, _, dim = self.model
        rows = self._parts.rows[len(outputs) :].astype(np.int32)
        # A bucket is composed like a word, of its share of one row.
        shares = np.reciprocal(shared.sizes[rows])
        buckets = SharedRows(np.arange(len(rows) + 1), rows, shares, shared.sizes)
        return {
            VECTORS_FILE: compose_all(inputs, shared, dim),
            SUBWORDS_FILE: compose_all(inputs, buckets, dim),
            BUCKETS_FILE: self._parts.buckets,
            OUTPUTS_FILE: outputs[:, :dim].copy(),
        }


def _randomize(inputs: Rows, sizes: np.ndarray, dim: int, rng: np.random.Generator) -> None:
    """Each part starts within ±1/dim, so a sum of parts spreads by the root of their number."""
    scales = 2 / dim * np.sqrt(sizes)
    for start in range(0, len(inputs), _ROWS_A_DRAW):
        block = slice(start, start + _ROWS_A_DRAW)
        draws = rng.random(inputs[block].shape, dtype=np.float32) - 0.5
        draws[:, dim:] = 0
        add_rows(inputs[block], scales[block], draws)
