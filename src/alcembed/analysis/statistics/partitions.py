"""Ways of sorting rows into clusters, each an array of numbers from zero."""

import numpy as np
import pandas as pd
from scipy import sparse

from alcembed.analysis.statistics.least_squares import squares
from alcembed.model.nearest import Floats, Indices

_NUMBERS_A_BLOCK = 1 << 24


def numbered(labels: np.ndarray) -> Indices:
    return pd.factorize(labels)[0]


def count(codes: Indices) -> int:
    return int(codes.max()) + 1


def crossed(first: Indices, *others: Indices) -> Indices:
    """Rows are together if they are together in every one of the ways."""
    codes = numbered(first)
    for other in others:
        codes = numbered(codes * count(other) + other)
    return codes


def firsts(codes: Indices) -> Indices:
    """The first row of each cluster."""
    rows = np.empty(count(codes), int)
    rows[codes[::-1]] = np.arange(len(codes))[::-1]
    return rows


def strays(inner: Indices, outer: Indices) -> float:
    """The share of rows that would have to move for each `inner` cluster to lie in one `outer`."""
    cells = crossed(inner, outer)
    largest = np.zeros(count(inner), int)
    np.maximum.at(largest, inner[firsts(cells)], np.bincount(cells))
    return float(1 - largest.sum() / len(inner))


def outermost(ways: list[Indices], tolerance: float = 0) -> list[int]:
    """The places of the ways that lie within no other. Of two equal ones, the first stays."""
    kept: list[int] = []
    for place in sorted(range(len(ways)), key=lambda place: count(ways[place])):
        if all(strays(ways[place], ways[other]) > tolerance for other in kept):
            kept.append(place)
    return sorted(kept)


def sums(codes: Indices, factors: Floats, values: Floats) -> Floats:
    """For each cluster, the sum of its rows of `values`, each times its factor."""
    columns = factors.astype(values.dtype), codes, np.arange(len(codes) + 1)
    return sparse.csc_array(columns, (count(codes), len(codes))) @ values


def squared_sums(codes: Indices, factors: Floats, values: Floats) -> float:
    """The sum of the squares of `sums`, never all held at once. A code of -1 is left out."""
    rows = slice(None) if codes.min() >= 0 else np.flatnonzero(codes >= 0)
    codes, factors = codes[rows], factors[rows]
    step = max(_NUMBERS_A_BLOCK // count(codes), 16)
    columns = (values[rows, start : start + step] for start in range(0, values.shape[1], step))
    return sum(float(squares(sums(codes, factors, block)).sum()) for block in columns)
