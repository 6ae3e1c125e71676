"""The test on unseen text: is a word recognised from contexts that the training never had?"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from alcembed.alc.estimators import Estimator, NearWords
from alcembed.alc.intervals import share_interval
from alcembed.alc.quality import WordIds, own_ranks, retrieves
from alcembed.alc.samples import sample_windows
from alcembed.corpus.encoded import LINE_END, UNKNOWN, EncodedCorpus, Ids
from alcembed.model.folder import Vectors
from alcembed.model.nearest import cosines, unit
from alcembed.runtime.files import Record
from alcembed.validation.repetition import repeats_training
from alcembed.validation.settings import ValidationSettings

# A word is recognised if it is among the NEIGHBORS nearest to the embedding of its INSTANCES.
# The rivals are the same in number for all corpora, or a larger vocabulary would score worse.
INSTANCES = 10
NEIGHBORS = 10
RIVALS = 10_000
# The most frequent words are grammar, which nobody studies.
FUNCTION_WORDS = 100
FEWEST_WORDS = 100
STEPS = (1, 2, 5, 10, 20, 50, 100)
_FEWEST_CURVE_WORDS = 200
_MOST_CURVE_WORDS = 500
# A number of instances is enough if it has so many of the words recognised.
ENOUGH = 0.75


@dataclass(frozen=True)
class FreshText:
    """The ids of a text, less the passages that the training corpus has too."""

    ids: Ids
    counts: NDArray[np.int64]
    repeated_share: float

    @classmethod
    def kept_out_of(cls, corpus: EncodedCorpus) -> Self | None:
        return None if (unseen := corpus.unseen()) is None else cls.of(unseen.ids, corpus)

    @classmethod
    def of(cls, ids: Ids, corpus: EncodedCorpus) -> Self:
        repeated = repeats_training(corpus, ids)
        ids = np.where(repeated, UNKNOWN, ids)
        counts = np.bincount(ids[ids >= 0], minlength=len(corpus.vocabulary))
        return cls(ids, counts, float(repeated.sum() / np.sum(ids != LINE_END)))

    def words_with(self, instances: int) -> WordIds:
        return FUNCTION_WORDS + np.flatnonzero(self.counts[FUNCTION_WORDS:RIVALS] >= instances)

    def draw(self, instances: int, most: int, window: int, seed: int) -> "Trial":
        """Up to `most` random words that have so many instances."""
        words = np.sort(np.random.default_rng(seed).permutation(self.words_with(instances))[:most])
        return Trial(words, sample_windows(self.ids, self.counts, words, instances, window, seed))


@dataclass(frozen=True)
class Trial:
    """`near[i, j]` is the window of instance j of `words[i]`."""

    words: WordIds
    near: Ids

    def windows(self, estimator: Estimator, instances: int) -> NearWords:
        middle = self.near.shape[2] // 2
        near = self.near[:, :instances, middle - estimator.window : middle + estimator.window]
        return NearWords.of(near.reshape(-1, 2 * estimator.window))

    def embed(self, estimator: Estimator, instances: int) -> Vectors:
        # A damaged transform gives rows that are not finite, which are then recognised as nothing.
        with np.errstate(all="ignore"):
            return estimator.embed(self.windows(estimator, instances), instances)


def measure_unseen(
    corpus: EncodedCorpus,
    models: dict[str, tuple[Vectors, dict[str, Estimator]]],
    settings: ValidationSettings,
    threads: int = 1,
) -> Record:
    """`models` has the vectors and the estimators of each kind. Untested, the record has none."""
    text = FreshText.kept_out_of(corpus)
    record = {
        "instances": INSTANCES,
        "neighbors": NEIGHBORS,
        "rivals": min(RIVALS, len(corpus.vocabulary)),
        "enough": ENOUGH,
        "fewest_words": FEWEST_WORDS,
        "testable_words": len(text.words_with(INSTANCES)) if text else 0,
        "repeated_share": text.repeated_share if text else 0,
    }
    if text is None or record["testable_words"] < FEWEST_WORDS:
        return record | {"models": {}}
    window = max(each.window for _, estimators in models.values() for each in estimators.values())
    steps = [n for n in STEPS if n <= INSTANCES or len(text.words_with(n)) >= _FEWEST_CURVE_WORDS]
    main = text.draw(INSTANCES, max(settings.held_out, FEWEST_WORDS), window, settings.seed)
    curve = text.draw(steps[-1], _MOST_CURVE_WORDS, window, settings.seed)
    counts = corpus.vocabulary.counts

    def figures(estimator: Estimator, vectors: Vectors) -> Record:
        embeddings, rivals = main.embed(estimator, INSTANCES), unit(vectors[:RIVALS])
        ranks = own_ranks(embeddings, main.words, rivals)
        frequent, _, rare = np.array_split(np.arange(len(ranks)), 3)
        by_step = {
            n: _recognition(
                own_ranks(curve.embed(estimator, n), curve.words, rivals), counts[curve.words]
            )
            for n in steps
        }
        return _recognition(ranks, counts[main.words]) | {
            "mean_cosine": float(cosines(embeddings, vectors[main.words]).mean()),
            "self_retrieval": float(retrieves(embeddings, main.words, vectors).mean()),
            "frequent": _recognition(ranks[frequent], counts[main.words[frequent]]),
            "rare": _recognition(ranks[rare], counts[main.words[rare]]),
            "instances": {str(n): step for n, step in by_step.items()},
            "instances_needed": instances_needed({n: s["recognized"] for n, s in by_step.items()}),
        }

    with ThreadPoolExecutor(threads) as pool:
        tasks = {
            kind: {name: pool.submit(figures, each, vectors) for name, each in estimators.items()}
            for kind, (vectors, estimators) in models.items()
        }
    found = {kind: {name: t.result() for name, t in each.items()} for kind, each in tasks.items()}
    return record | {"models": found}


def _recognition(ranks: NDArray[np.int64], counts: NDArray[np.int64]) -> Record:
    recognized = int(np.sum(ranks <= NEIGHBORS))
    return {
        "words": len(ranks),
        "median_count": int(np.median(counts)),
        "recognized": recognized / len(ranks),
        "interval": share_interval(recognized, len(ranks)),
        "reciprocal_rank": float(np.mean(1 / ranks)),
    }


def instances_needed(curve: dict[int, float]) -> int | None:
    """Where the curve first reaches ENOUGH, between its steps on a log scale. None if never."""
    for (low, before), (high, after) in pairwise([(1, 0.0), *curve.items()]):
        if after >= ENOUGH:
            return round(low * (high / low) ** ((ENOUGH - before) / (after - before)))
    return None
