"""A word's senses, as clusters of its instances' embeddings."""

import numpy as np
import pandas as pd
from scipy import sparse

from alcembed.analysis.results.tables import Senses, stacked
from alcembed.analysis.search.sample import Group, Sample
from alcembed.analysis.similarity import Candidates, candidate_ids, nearest_words
from alcembed.errors import AlcembedError
from alcembed.model.space import Floats, Indices, require_at_least, unit

MAX_SENSES = 100
_RESTARTS = 10
_ITERATIONS = 100
_ROWS_FOR_RESTARTS = 5000


def senses(
    sample: Sample, instances: pd.DataFrame, k: int, n: int, candidates: Candidates, seed: int
) -> Senses:
    require_at_least(2, k=k)
    require_at_least(0, seed=seed)
    if k > (most := min(MAX_SENSES, len(sample) // 2)):
        raise AlcembedError(f"{len(sample):,} hits allow up to {most} senses, not {k}.")
    # A context with few known words has a long embedding, and would be a sense of its own.
    directions = unit(sample.embeddings)
    labels = k_means(directions, k, np.random.default_rng(seed))
    sizes = np.bincount(labels, minlength=k)
    if not sizes.all() or np.ptp(directions, axis=0).max() < 1e-5:
        raise AlcembedError(f"The contexts are too much alike to form {k} senses.")
    numbers = np.argsort(np.argsort(-sizes, kind="stable"))[labels] + 1
    groups = [Group({"sense": i}, np.flatnonzero(numbers == i)) for i in range(1, k + 1)]
    means, space = np.array([sample.mean(group) for group in groups]), sample.space
    found = nearest_words(sample, means, n, candidate_ids(sample, candidates))
    tables = []
    for group, mean, ids in zip(groups, means, found, strict=True):
        columns = {
            "rank": np.arange(1, len(ids) + 1),
            "word": [space.words[i] for i in ids],
            "similarity": unit(space.vectors[ids]) @ unit(mean),
            "hits": len(group.rows),
        }
        tables.append((group, pd.DataFrame(columns)))
    first, second = _principal_components(directions).T
    placed = instances.assign(sense=numbers, pc1=first, pc2=second)
    return Senses("senses", stacked(tables), ["sense"], instances=placed)


def k_means(points: Floats, k: int, rng: np.random.Generator) -> Indices:
    """Each point's cluster. The restarts run on a sample, and only the best goes on to all."""
    few = points[rng.permutation(len(points))[:_ROWS_FOR_RESTARTS]]
    runs = [_lloyd(few, _spread_centres(few, k, rng)) for _ in range(_RESTARTS)]
    _, centres, _ = max(runs, key=lambda run: run[2])
    return _lloyd(points, centres)[0]


def _spread_centres(points: Floats, k: int, rng: np.random.Generator) -> Floats:
    """k-means++ for unit vectors."""
    centres = [points[rng.integers(len(points))]]
    distances = np.full(len(points), np.inf)
    while len(centres) < k:
        distances = np.minimum(distances, (1 - points @ centres[-1]).clip(1e-12))
        centres.append(points[rng.choice(len(points), p=distances / distances.sum())])
    return np.array(centres)


def _lloyd(points: Floats, centres: Floats) -> tuple[Indices, Floats, float]:
    """The clusters, their centres, and a score that rises as the squared distances fall."""
    count, best = len(points), -np.inf
    for _ in range(_ITERATIONS):
        closeness = points @ centres.T - np.square(centres).sum(axis=1) / 2
        labels = closeness.argmax(axis=1)
        score = float(closeness[np.arange(count), labels].mean(dtype=np.float64))
        if score < best + 1e-6:
            break
        best = score
        shares = (1 / np.bincount(labels)[labels]).astype(points.dtype)
        centres = sparse.csc_array((shares, labels, np.arange(count + 1))) @ points
    return labels, centres, score


def _principal_components(points: Floats) -> Floats:
    centred = points - points.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, [-1, -min(2, points.shape[1])]]
    # An eigenvector's sign is arbitrary, and would mirror the picture between machines.
    return centred @ (axes * np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]]))
