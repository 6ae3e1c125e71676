"""Counting a number from its mean where a formula would report an effect at a zero never seen.

In `party * year`, the term `party` is the gap in the year 0, and so is `year` in
`year + I(year ** 2)` the slope then. Centring moves that point, and leaves the fit as it is.
"""

import re

import pandas as pd
from formulaic import ModelSpec, SimpleFormula
from formulaic.parser.types import Factor, Term

_POWER = re.compile(r"I\(`?(.+?)`? ?\*\* ?(\d)\)")


class Centred:
    """`formula` has a stand-in for each centred number, which `shown` names again."""

    def __init__(self, formula: SimpleFormula, frame: pd.DataFrame) -> None:
        self.remarks, self._centres = list[str](), dict[str, tuple[ModelSpec, float]]()
        self._stand_ins: dict[str, str] = {}
        terms = [frozenset(f.expr for f in term.factors) - {"1"} for term in formula]
        for expr, factor in {f.expr: f for term in formula for f in term.factors}.items():
            if not _POWER.fullmatch(expr) and _shifts_only_other_terms(expr, terms):
                self._centre(factor, frame)
        self.formula = SimpleFormula([Term(map(self._factor, term.factors)) for term in formula])

    def _centre(self, factor: Factor, frame: pd.DataFrame) -> None:
        spec = ModelSpec(
            formula=SimpleFormula([Term([factor])]), na_action="ignore", output="sparse"
        )
        built = spec.get_model_matrix(frame)
        if list(built.model_spec.column_names) != [factor.expr]:
            return
        if (values := built.toarray()).min() <= 0 <= values.max():
            return
        name = self._stand_ins[factor.expr] = f"centred_{len(self._stand_ins)}_"
        self._centres[name] = built.model_spec, (mean := values.mean())
        self.remarks.append(
            f"{factor.expr} is counted from its mean, {mean:.6g}, so the terms that it is "
            "multiplied with show their effect there."
        )

    def with_stand_ins(self, frame: pd.DataFrame) -> pd.DataFrame:
        centres = self._centres.items()
        return frame.assign(
            **{n: s.get_model_matrix(frame).toarray()[:, 0] - mean for n, (s, mean) in centres}
        )

    def _factor(self, factor: Factor) -> Factor:
        if factor.expr in self._stand_ins:
            return Factor(self._stand_ins[factor.expr], eval_method="lookup")
        if (power := _POWER.fullmatch(factor.expr)) and power[1] in self._stand_ins:
            return Factor(f"I({self._stand_ins[power[1]]} ** {power[2]})", eval_method="python")
        return factor

    def shown(self, column: str) -> str:
        for expr, name in self._stand_ins.items():
            column = column.replace(name, expr)
        return column


def _shifts_only_other_terms(expr: str, terms: list[frozenset[str]]) -> bool:
    """Whether the factor is in a product, and the formula has every product one degree lower."""
    lower = []
    for term in terms:
        for factor in term:
            power = _POWER.fullmatch(factor)
            if factor == expr:
                lower.append(term - {factor})
            elif power and power[1] == expr:
                below = expr if power[2] == "2" else factor[:-2] + f"{int(power[2]) - 1})"
                lower.append(term - {factor} | {below})
    return any(lower) and all(term in terms for term in lower)
