"""Ways of sorting rows into clusters, each an array of numbers from zero."""

import numpy as np
import pandas as pd
from scipy import sparse

from alcembed.model.nearest import Floats, Indices


def numbered(labels: np.ndarray) -> Indices:
    return pd.factorize(labels)[0]


def count(codes: Indices) -> int:
    return int(codes.max()) + 1


def crossed(first: Indices, *others: Indices) -> Indices:
    """Rows are together if they are together in every one of the ways."""
    codes = first if others else numbered(first)
    for other in others:
        codes = numbered(codes * np.int64(count(other)) + other)
    return codes


def firsts(codes: Indices) -> Indices:
    """The first row of each cluster."""
    rows = np.zeros(count(codes), int)
    rows[codes[::-1]] = np.arange(len(codes))[::-1]
    return rows


def strays(inner: Indices, outer: Indices) -> float:
    """The share of rows that would have to move for each `inner` cluster to lie in one `outer`."""
    cells = crossed(inner, outer)
    largest = np.zeros(count(inner), int)
    np.maximum.at(largest, inner[firsts(cells)], np.bincount(cells))
    return float(1 - largest.sum() / len(inner))


def lies_within(inner: Indices, outer: Indices) -> bool:
    return bool((outer[firsts(inner)[inner]] == outer).all())


def outermost(ways: list[Indices], tolerance: float = 0) -> list[int]:
    """The places of the ways that lie within no other. Of two equal ones, the first stays."""

    def is_inside(inner: Indices, outer: Indices) -> bool:
        return strays(inner, outer) <= tolerance if tolerance else lies_within(inner, outer)

    kept: list[int] = []
    for place in sorted(range(len(ways)), key=lambda place: count(ways[place])):
        if not any(is_inside(ways[place], ways[other]) for other in kept):
            kept.append(place)
    return sorted(kept)


def sums(codes: Indices, factors: Floats, values: Floats, rows: Indices | None = None) -> Floats:
    """For each cluster, the sum of its rows of `values`, each times its factor.

    `codes` and `factors` may be of only some `rows`, in rising order.
    """
    bounds = np.arange(len(values) + 1)
    if rows is not None and len(rows) < len(values):
        bounds[:] = 0
        bounds[rows + 1] = 1
        bounds = bounds.cumsum()
    columns = factors.astype(values.dtype), codes, bounds
    return sparse.csc_array(columns, (count(codes), len(values))) @ values
