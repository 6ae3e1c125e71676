"""Which columns of a design matrix some hits can estimate."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from alcembed.analysis.results.result import Unanswerable
from alcembed.analysis.statistics.fixed_effects import FixedEffects
from alcembed.analysis.statistics.partitions import count
from alcembed.model.nearest import Floats, Indices

INTERCEPT = "Intercept"


@dataclass(frozen=True)
class Design:
    """`terms` name the columns. The `lost` ones mean something else in this group than in all.

    Terms that fixed effects have `absorbed` have no column.
    """

    terms: list[str]
    matrix: Floats
    lost: tuple[str, ...] = ()
    absorbed: tuple[str, ...] = ()

    @cached_property
    def reported(self) -> list[int]:
        return [i for i, term in enumerate(self.terms) if term not in (INTERCEPT, *self.lost)]


def estimable(terms: list[str], matrix: Floats, effects: list[Indices], is_part: bool) -> Design:
    """A part of the hits keeps the terms that it can estimate. All together must estimate all."""
    varying = (
        matrix - matrix.mean(axis=0) * np.ptp(matrix, axis=0).astype(bool) if effects else matrix
    )
    varying, tolerance = varying / np.maximum(np.linalg.norm(varying, axis=0), 1e-300), 1e-9
    absorbed, spare = list[str](), len(matrix) - 2
    if effects:
        FixedEffects(effects, np.ones(len(matrix))).remove(varying)
        tolerance, spare = 1e-7, spare - max(map(count, effects))
        is_gone = (np.linalg.norm(varying, axis=0) < tolerance) & matrix.any(axis=0)
        absorbed = [terms[i] for i in np.flatnonzero(is_gone)]
    # The triangle has the columns' lengths and angles, in few rows.
    triangle = np.asarray(np.linalg.qr(varying, mode="r"))
    kept, lost = list(range(len(terms))), list[str]()
    if len(triangle) < len(terms) or np.abs(triangle.diagonal()).min() <= tolerance:
        kept.clear()
        for column, term in enumerate(terms):
            if term in absorbed or (is_part and not triangle[:, column].any()):
                continue
            shares = np.linalg.lstsq(triangle[:, kept], triangle[:, column])[0]
            if np.linalg.norm(triangle[:, column] - triangle[:, kept] @ shares) > tolerance:
                kept.append(column)
                continue
            others = [terms[kept[i]] for i in np.flatnonzero(np.abs(shares) > 1e-6)]
            if not is_part and not effects and spare >= len(terms):
                problem = f"is collinear with {', '.join(others)}" if others else "has no hits"
                raise Unanswerable(f"{term} {problem}. Take one term out of the formula.")
            lost += [*others, term] if others or not is_part else []
    if spare < (needed := len(kept if is_part or effects else terms)):
        beside = " beside the fixed effects" * bool(effects)
        raise Unanswerable(f"{len(matrix)} hits are too few for {needed} terms{beside}.")
    lost = [term for term in dict.fromkeys(lost) if term != INTERCEPT]
    matrix = matrix if len(kept) == len(terms) else matrix[:, kept]
    design = Design([terms[i] for i in kept], matrix, tuple(lost), tuple(absorbed))
    if not design.reported and effects:
        names = ", ".join(term for term in terms if term != INTERCEPT)
        raise Unanswerable(
            f"The fixed effects leave nothing of {names} to estimate. A covariate must vary "
            "within the absorbed columns, and apart from the other terms."
        )
    if not design.reported:
        raise Unanswerable("There is nothing to compare, or no hit of the reference level.")
    return design
