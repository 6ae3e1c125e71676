"""Training skip-gram with subwords: threads take stretches of the corpus in a random order."""

from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from itertools import takewhile
from pathlib import Path

import numpy as np
from scipy import sparse

from alcembed.corpus.encoded import EncodedCorpus, Ids
from alcembed.kernels.rows import round_up, zero_rows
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
from alcembed.training.fasttext.shared_rows import share_rows
from alcembed.training.loop import TrainingJob, open_for_training, run_steps, write_trained

METHOD = (
    "fastText's skip-gram objective was minimised by stochastic gradient descent on batches of "
    "neighbouring words that share their negative samples, weighted to the same expected gradient."
)
BATCH = 8
STRETCH_TOKENS = 32_768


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
            [trainer.model.weights],
            snapshots,
        )
    write_trained(output, corpus, trainer.arrays(), settings, job, position, METHOD)
    snapshots.discard()


class SkipGramTrainer:
    """A step is one stretch. Its draws depend on its number alone, so a resumed run repeats."""

    def __init__(self, corpus: EncodedCorpus, settings: FastTextSettings, threads: int) -> None:
        self._ids, self._settings, self._threads = corpus.ids, settings, threads
        vocabulary, dim = corpus.vocabulary, settings.dim
        inputs, self._parts = share_rows(ngram_buckets(vocabulary.words, settings))
        self._keep = keep_probabilities(
            vocabulary.counts, corpus.record["tokens"], settings.subsample
        )

        rng = np.random.default_rng(settings.seed)
        weights = zero_rows(len(inputs.sizes) + len(vocabulary), dim)
        input_rows = weights[: len(inputs.sizes)]
        rng.random(out=input_rows, dtype=np.float32)
        input_rows -= 0.5
        # Each part starts within ±1/dim, so a sum of parts spreads by the root of their number.
        input_rows *= (2 / dim * np.sqrt(inputs.sizes))[:, None]
        input_rows[:, dim:] = 0
        negatives = plan_negatives(vocabulary.counts, self._keep, settings.negatives)
        self.model = SkipGram(weights, len(input_rows), inputs, negatives)

        # Short stretches let the rate fall smoothly, and keep threads busy, on a small corpus.
        self._stretch = int(np.clip(len(self._ids) // 256, 1024, STRETCH_TOKENS))
        starts = np.arange(0, len(self._ids), self._stretch)
        self._steps_an_epoch = len(starts)
        # One order for all epochs spaces a rare word's instances evenly, which improves its vector.
        self.schedule = np.tile(rng.permutation(starts), settings.epochs)
        # Compiling now keeps it out of the rate and the time left.
        self.train_ids(self._ids[:0], step=0, rate=0.0)

    def _shared_negatives(self) -> int:
        """Three fifths of what fastText draws for a centre word. With fewer, analogies suffer."""
        drawn = (self._settings.window + 1) * self._settings.negatives
        return round_up(max(drawn * 3 // 5, 16), TILE)

    def train_ids(self, ids: Ids, step: int, rate: float) -> tuple[float, float]:
        settings, rng = self._settings, np.random.default_rng([self._settings.seed, step])
        centers = draw_centers(ids, self._keep, settings.window, rng)
        first_negative = int(rng.integers(len(self.model.negatives.words)))
        batch = make_batch(self.model, BATCH, self._shared_negatives(), settings.window)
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
        weights, inputs, dim = self.model.weights, self.model.inputs, self._settings.dim
        scales = np.repeat(inputs.scales, np.diff(inputs.starts))
        shape = len(inputs.scales), len(weights)
        composition = sparse.csr_array((scales, inputs.rows, inputs.starts), shape=shape)
        bucket_rows = self._parts.rows[len(inputs.scales) :]
        subwords = weights[bucket_rows, :dim]
        subwords /= inputs.sizes[bucket_rows, None]
        return {
            VECTORS_FILE: np.ascontiguousarray((composition @ weights)[:, :dim]),
            SUBWORDS_FILE: subwords,
            BUCKETS_FILE: self._parts.buckets,
            OUTPUTS_FILE: weights[self.model.first_output :, :dim].copy(),
        }
