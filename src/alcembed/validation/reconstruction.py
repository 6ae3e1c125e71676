"""The reconstruction test: can ALC rebuild the vectors of words that its fit never saw?"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from functools import partial
from typing import Self

import numpy as np
from numpy.typing import NDArray

from alcembed.alc.quality import LOWER_QUARTILE, WordIds, draw_held_out, embed, judge
from alcembed.model.folder import Matrix
from alcembed.model.nearest import cosines
from alcembed.runtime.files import Record
from alcembed.validation.instances import Instances
from alcembed.validation.settings import ValidationSettings
from alcembed.validation.subject import Subject

INSTANCE_COUNTS = (1, 5, 20, 100)
# With fewer words than this, the curve stops at a lower number of instances.
FEWEST_CURVE_WORDS = 10
HISTOGRAM_EDGES = np.linspace(-1, 1, 51)


@dataclass(frozen=True)
class HeldOut:
    """Two sets of words, each held out of a fit of its own.

    They are drawn from the first `candidates` words, among which each must also find itself.
    """

    above_median: WordIds
    lower_quartile: WordIds
    candidates: int

    @classmethod
    def draw(cls, counts: NDArray[np.int64], settings: ValidationSettings) -> Self:
        size, seed = settings.held_out, settings.seed
        rare = draw_held_out(counts, size, seed, LOWER_QUARTILE)
        return cls(draw_held_out(counts, size, seed), rare, len(counts))

    @property
    def words(self) -> WordIds:
        return np.concatenate([self.above_median, self.lower_quartile])


def reconstruct(subject: Subject, held_out: HeldOut, contexts: Instances, threads: int) -> Record:
    """The figures for words above the median, with all others nested within them."""
    candidates = subject.vectors[: held_out.candidates]
    counts = subject.corpus.vocabulary.counts

    def figures(transform: Matrix, words: WordIds, instances: int | None = None) -> Record:
        if instances is None:
            means: NDArray[np.floating] = contexts.means_of(words)
        else:
            means = contexts.sample_means_of(words, instances)
        quality = asdict(judge(transform, words, means, candidates))
        return quality | {"median_count": int(np.median(counts[words]))}

    common, rare = held_out.above_median, held_out.lower_quartile
    transform = subject.fit_without(common, contexts)
    steps, frequent = _curve(common, counts)
    with ThreadPoolExecutor(threads) as pool:
        main = pool.submit(figures, transform, common)
        shipped = pool.submit(figures, subject.transform, common)
        quartile = pool.submit(figures, subject.fit_without(rare, contexts), rare)
        curve = pool.map(partial(figures, transform, frequent), [*steps, None])
        return main.result() | {
            "lower_quartile": quartile.result(),
            "shipped": shipped.result(),
            "instances": dict(zip([*map(str, steps), "all"], curve, strict=True)),
            "histograms": _histograms(transform, common, contexts),
        }


def _curve(words: WordIds, counts: NDArray[np.int64]) -> tuple[list[int], WordIds]:
    """The numbers of instances to try, and the words to try them all on."""
    needed = min(FEWEST_CURVE_WORDS, len(words))
    steps = [step for step in INSTANCE_COUNTS if np.sum(counts[words] >= step) >= needed]
    return steps, words[counts[words] >= steps[-1]]


def _histograms(transform: Matrix, words: WordIds, contexts: Instances) -> Record:
    means = contexts.means_of(words)
    guesses = {
        "alc": embed(means, transform),
        "context_mean": means,
        "mean_vector": contexts.vectors.mean(axis=0, dtype=np.float64),
    }
    trained = contexts.vectors[words]
    return {
        name: np.histogram(cosines(guess, trained).clip(-1, 1), HISTOGRAM_EDGES)[0].tolist()
        for name, guess in guesses.items()
    }
