"""Training skip-gram with subwords: threads take stretches of the corpus in a random order."""

from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial
from itertools import takewhile
from pathlib import Path

import numpy as np

from alcembed.corpus.encoded import EncodedCorpus, Ids
from alcembed.kernels.rows import zero_rows
from alcembed.kernels.simd import HAS_HALVES, for_kernels
from alcembed.model.folder import BUCKETS_FILE, OUTPUTS_FILE, SUBWORDS_FILE, VECTORS_FILE
from alcembed.model.ngrams import ngram_buckets
from alcembed.runtime.parallel import map_ordered
from alcembed.runtime.progress import Advance
from alcembed.runtime.snapshots import Position, Snapshots
from alcembed.settings import FastTextSettings
from alcembed.training.fasttext.batch import SkipGram, make_batch
from alcembed.training.fasttext.damping import center_limit
from alcembed.training.fasttext.frequent import FrequentWords, count_frequent
from alcembed.training.fasttext.kernel import train_batches
from alcembed.training.fasttext.sampling import (
    Layout,
    deal_batches,
    keep_probabilities,
    negative_weights,
)
from alcembed.training.fasttext.shared_rows import add_rows, compose_all, share_rows
from alcembed.training.fasttext.stretches import PIECES, Stretches
from alcembed.training.loop import TrainingJob, open_for_training, run_steps, write_trained

METHOD = (
    "fastText's skip-gram objective was minimised by damped stochastic gradient descent on batches "
    "of short passages that served as each other's negative samples, weighted to fastText's "
    "distribution. Frequent words passed their updates on to their n-grams at intervals."
)
# At a lower rate, too many steps would be lost in rounding to 16 bits.
LEAST_RATE_FOR_HALVES = 0.02
# The noise of the steps lengthens the vectors, which a setback undoes. It would also slow their
# first growth, so it comes in over so many tokens of training. A window times negatives beyond the
# usual makes larger steps, which need part of it from the start.
SETBACK, TOKENS_TO_SETBACK, _USUAL_DRAWS = 0.5, 30_000_000, 50
_ROWS_A_DRAW = 1024


def train_fasttext(
    encoded: Path, output: Path, settings: FastTextSettings, job: TrainingJob
) -> None:
    corpus = open_for_training(encoded, output, settings.dim, job)
    identity = {"corpus": corpus.record["fingerprint"], **settings.model_dump()}
    snapshots = Snapshots(job.resume, identity, job.snapshot_seconds)
    with ThreadPoolExecutor(job.threads) as pool:
        trainer = SkipGramTrainer(corpus, settings, pool)
        position = run_steps(
            partial(trainer.take_steps, job.threads, snapshots),
            trainer.steps,
            ("train fastText", settings.epochs * corpus.record["tokens"], "words"),
            [trainer.rows],
            snapshots,
        )
        arrays = trainer.arrays()
    write_trained(output, corpus, arrays, settings, job, position, METHOD)
    snapshots.discard()


class SkipGramTrainer:
    """A step is one stretch. Its draws depend on its number alone, so a resumed run repeats.

    `rows` has the parts, then two rows for each frequent word, then the output rows.
    """

    def __init__(self, corpus: EncodedCorpus, settings: FastTextSettings, pool: Executor) -> None:
        self._settings, self._pool, self._layout = settings, pool, Layout.of(settings)
        counts, self._tokens = corpus.vocabulary.counts, corpus.record["tokens"]
        self.keep = keep_probabilities(counts, self._tokens, settings.subsample)
        self.stretches = Stretches(corpus.ids, np.random.default_rng(settings.seed))
        self.steps = settings.epochs * len(self.stretches)

        self._whole, self._parts = share_rows(ngram_buckets(corpus.vocabulary.words, settings))
        parts = len(self._parts.sizes)
        frequent = count_frequent(counts * self.keep, len(self.stretches))
        first_output = parts + 2 * frequent
        in_halves = HAS_HALVES and settings.learning_rate >= LEAST_RATE_FOR_HALVES
        dtype = np.float16 if in_halves else np.float32
        self.rows = zero_rows(first_output + len(counts), settings.dim, dtype)
        rows = for_kernels(self.rows)
        self.frequent = FrequentWords(rows, parts, frequent, self._whole)
        weights = negative_weights(counts, self.keep, settings.negatives)
        limit = center_limit(settings.negatives)
        self.model = SkipGram(rows, self.frequent.parts, first_output, weights, settings.dim, limit)

        list(pool.map(self._randomize, range(0, parts, _ROWS_A_DRAW)))
        self.frequent.settle()
        # Compiling now keeps it out of the rate and the time left.
        self.train_ids(corpus.ids[:0], step=0, rate=0.0, setback=0.0)

    def _randomize(self, start: int) -> None:
        """Each part starts within ±1/dim, so a sum of parts spreads by the root of their number."""
        dim, sizes = self._settings.dim, self._parts.sizes[start : start + _ROWS_A_DRAW]
        rows = self.model.rows[start : start + len(sizes)]
        rng = np.random.default_rng([self._settings.seed, start, 1])
        draws = rng.random(rows.shape, dtype=np.float32) - 0.5
        draws[:, dim:] = 0
        add_rows(rows, 2 / dim * np.sqrt(sizes), draws)

    def train_ids(self, ids: Ids, step: int, rate: float, setback: float) -> tuple[float, float]:
        rng = np.random.default_rng([self._settings.seed, step, 2])
        batches = deal_batches(ids, self.keep, self._layout, PIECES, rng)
        return train_batches(
            self.model, batches, rate, setback, make_batch(self.model, self._layout)
        )

    def train_stretch(self, step: int) -> tuple[float, float]:
        rate = self._settings.learning_rate * (1 - (step + 0.5) / self.steps)
        trained = self._tokens * step / len(self.stretches)
        at_first = max(1 - _USUAL_DRAWS / (self._settings.window * self._settings.negatives), 0)
        setback = SETBACK * min(at_first + trained / TOKENS_TO_SETBACK, 1)
        self.frequent.settle(step)
        return self.train_ids(self.stretches.read(step), step, rate, setback)

    def take_steps(
        self, threads: int, snapshots: Snapshots, position: Position, advance: Advance
    ) -> None:
        """Train to the end of the epoch, or until a snapshot is due, and then leave all at rest."""
        if position.step % len(self.stretches) == 0:
            position.losses.append([0.0, 0.0])
        first, stop = position.step, len(position.losses) * len(self.stretches)
        steps = takewhile(lambda step: step == first or not snapshots.is_due(), range(first, stop))
        for loss, pairs in map_ordered(self._pool, self.train_stretch, steps, 4 * threads):
            position.losses[-1][0] += loss
            position.losses[-1][1] += pairs
            position.step += 1
            advance(1)

    def arrays(self) -> dict[str, np.ndarray]:
        self.frequent.settle()
        rows, dim = self.model.rows, self._settings.dim
        return {
            VECTORS_FILE: compose_all(rows, self._whole, dim, self._pool),
            SUBWORDS_FILE: compose_all(rows, self._parts.of_buckets(), dim, self._pool),
            BUCKETS_FILE: self._parts.buckets,
            OUTPUTS_FILE: self.rows[self.model.first_output :, :dim].astype(np.float32),
        }
