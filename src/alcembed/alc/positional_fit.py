"""Fitting the positional estimator. docs/estimators.md gives the reasons for the constants."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from alcembed.alc.equations import Equations, Means
from alcembed.alc.estimators import NearWords
from alcembed.alc.positional import PositionalEstimator
from alcembed.alc.samples import sample_windows
from alcembed.corpus.encoded import IdFile, Ids
from alcembed.corpus.positions import Integers
from alcembed.model.folder import Vectors
from alcembed.model.nearest import lengths_of, unit

WINDOW = 20
SIDE_WINDOW = 4
# In the wide part, a word of this frequency counts half.
_HALF_WEIGHT_FREQUENCY = 1e-3

# A rare word's vector repeats its few contexts, so the fit keeps to frequent words if it can.
_FREQUENT = 100
_FEWEST_WORDS_A_DIMENSION = 10
_MOST_WORDS = 10_000
_INSTANCES_IN_A_MEAN = 32
_SINGLE_INSTANCES = 3

# The fit is best for means of so many instances. Fewer favour tests, and more the naming of a
# meaning, in which skip-gram vectors have the more to spare.
INSTANCES = {"fasttext": 1, "glove": 4}
# Of the mean variance. It keeps the directions in which nothing varies from being blown up.
_VARIANCE_FLOOR = {"profiles": 1e-3, "vectors": 0.1}
_PROFILE_DEVIATIONS = 4
_WORDS_A_BLOCK = 2000


def profiles_of(means: Means, counts: Integers) -> NDArray[np.int8]:
    """Each word's mean context, whitened and of one length, in a byte for each dimension."""
    frequent = means[_fitted_words(counts, means.shape[1])]
    centre = frequent.mean(axis=0)
    whitening = _whitening(frequent - centre, _VARIANCE_FLOOR["profiles"])
    length = 127 * np.sqrt(means.shape[1]) / _PROFILE_DEVIATIONS
    profiles = np.empty(means.shape, np.int8)
    for start in range(0, len(means), _WORDS_A_BLOCK):
        rows = slice(start, start + _WORDS_A_BLOCK)
        directions = unit((means[rows] - centre).astype(np.float32) @ whitening)
        profiles[rows] = np.rint(directions * np.float32(length)).clip(-127, 127)
    return profiles


def filled_in(means: Means, counts: Integers, vectors: Vectors) -> Vectors:
    """The mean contexts of a corpus that has few or no instances of many of the words.

    Each is drawn towards what the word's vector predicts, as if that were some more instances.
    """
    words = _fitted_words(counts, vectors.shape[1])
    origin, centre = vectors[words].mean(axis=0), means[words].mean(axis=0)
    equations = Equations.of(means[words] - centre, vectors[words] - origin, np.ones(len(words)))
    slopes = equations.solve(ridge=0.01).T.astype(np.float32)
    blend = vectors @ slopes + (centre - origin @ slopes).astype(np.float32)
    met = np.flatnonzero(counts)
    blend[met] += (counts[met] / (counts[met] + _FREQUENT))[:, None] * (means[met] - blend[met])
    return blend


def fit_positional(
    ids: Ids | IdFile,
    counts: Integers,
    vectors: Vectors,
    profiles: NDArray[np.int8],
    kind: str | None,
    seed: int = 1,
) -> PositionalEstimator:
    """`counts` are those of `ids`. Vectors of no known `kind` are fitted like GloVe's."""
    dim, instances = vectors.shape[1], INSTANCES.get(kind or "", INSTANCES["glove"])
    words = _fitted_words(counts, dim)
    sample = sample_windows(ids, counts, words, _INSTANCES_IN_A_MEAN, WINDOW, seed)
    singles = sample[:, :_SINGLE_INSTANCES]
    estimator = _centred(_unfitted(profiles, counts), NearWords.of(np.concatenate(singles)))

    targets = unit(vectors[words])
    targets -= targets.mean(axis=0)
    # A word with fewer instances than a mean takes has empty ones, which must not dilute it.
    drawn = np.minimum(counts[words], _INSTANCES_IN_A_MEAN).astype(np.float32)[:, None]
    means = np.vstack(list(_parts(estimator, sample, _INSTANCES_IN_A_MEAN)))
    means *= _INSTANCES_IN_A_MEAN / drawn
    between = Equations.of(targets, means, np.ones(len(words), np.float32))
    single = sum(parts.T @ parts for parts in _parts(estimator, singles, 1)) / _SINGLE_INSTANCES
    # The Gram matrix of means of k instances lies 1/k of the way from the words' to a single one's.
    gram = between.gram + (single - between.gram) / instances
    matrix = Equations(gram, between.moments).solve(ridge=instances**-2).T.astype(np.float32)

    # The few directions that all words share would otherwise decide every cosine.
    matrix = matrix @ _whitening(targets, _VARIANCE_FLOOR["vectors"])
    length = lengths_of(vectors[words]).mean() / lengths_of(means @ matrix).mean()
    return replace(estimator, matrix=length * matrix)


def _fitted_words(counts: Integers, dim: int) -> Integers:
    wanted = max(min(np.sum(counts >= _FREQUENT), _MOST_WORDS), _FEWEST_WORDS_A_DIMENSION * dim)
    return np.sort(np.argsort(-counts, kind="stable")[: min(wanted, np.count_nonzero(counts))])


def _whitening(centred: Means, floor: float) -> Vectors:
    variances, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64))
    variances = variances / max(variances.mean(), np.finfo(float).tiny) + floor
    return (axes / np.sqrt(variances) @ axes.T).astype(np.float32)


def _unfitted(profiles: NDArray[np.int8], counts: Integers) -> PositionalEstimator:
    """The parts: the few words on the left, those on the right, and the wide window."""
    offsets = np.arange(-WINDOW, WINDOW + 1)
    distances = np.maximum(np.abs(offsets), 1).astype(np.float32)
    side = (distances <= SIDE_WINDOW) / distances**2
    places = np.array([side * (offsets < 0), side * (offsets > 0), distances**-0.75])
    scales = np.ones((len(places), len(counts)), np.float32)
    scales[-1] = _HALF_WEIGHT_FREQUENCY / (_HALF_WEIGHT_FREQUENCY + counts / counts.sum())
    centres = np.zeros((len(places), profiles.shape[1]), np.float32)
    return PositionalEstimator(profiles, places, scales, centres, np.empty((0, 0), np.float32))


def _centred(estimator: PositionalEstimator, near: NearWords) -> PositionalEstimator:
    """With the centres that give the instances' parts a mean of zero."""
    size = len(near.bounds) - 1
    means = estimator.parts(near, size).reshape(estimator.centres.shape)
    # Centres of one take off the share of the instances that have a word in the part.
    probe = replace(estimator, centres=np.ones_like(estimator.centres))
    filled = means - probe.parts(near, size).reshape(means.shape)
    return replace(estimator, centres=means / np.maximum(filled, 1 / size))


def _parts(estimator: PositionalEstimator, sample: Ids, pool: int) -> Iterator[Vectors]:
    for block in np.array_split(sample, -(-len(sample) // _WORDS_A_BLOCK)):
        yield estimator.parts(NearWords.of(np.concatenate(block)), pool)
