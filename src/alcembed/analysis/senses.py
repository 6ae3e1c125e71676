"""A word's senses, as clusters of its instances' embeddings."""

import numpy as np
import pandas as pd
from scipy.cluster.vq import kmeans, vq

from alcembed.analysis.results.result import Senses, stacked
from alcembed.analysis.search.sample import Group, Sample
from alcembed.analysis.similarity import Candidates, candidate_ids
from alcembed.errors import AlcembedError, require_at_least
from alcembed.model.nearest import Floats, unit

MAX_SENSES = 100
_RESTARTS = 10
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
    # The restarts run on a sample, and only the best goes on to all hits.
    rng = np.random.default_rng(seed)
    few = directions[rng.permutation(len(directions))[:_ROWS_FOR_RESTARTS]]
    centres, _ = kmeans(directions, kmeans(few, k, iter=_RESTARTS, rng=rng)[0])
    labels, _ = vq(directions, centres)
    sizes = np.bincount(labels, minlength=k)
    if not sizes.all() or np.ptp(directions, axis=0).max() < 1e-5:
        raise AlcembedError(f"The contexts are too much alike to form {k} senses.")
    numbers = np.argsort(np.argsort(-sizes, kind="stable"))[labels] + 1
    groups = [Group({"sense": i}, np.flatnonzero(numbers == i)) for i in range(1, k + 1)]
    means, space = np.array([sample.mean(group) for group in groups]), sample.space
    found = space.nearest_ids(means, n, candidate_ids(sample, candidates))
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


def _principal_components(points: Floats) -> Floats:
    centred = points - points.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, [-1, -min(2, points.shape[1])]]
    # An eigenvector's sign is arbitrary, and would mirror the picture between machines.
    return centred @ (axes * np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]]))
