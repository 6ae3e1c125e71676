"""From a formula and the covariates to a design matrix."""

import copy
import re
from typing import Any, Self

import numpy as np
import pandas as pd
from formulaic.errors import FormulaicError

from alcembed.analysis.centring import Centred
from alcembed.analysis.estimable import Design, estimable
from alcembed.analysis.formula import covariates_in, parse, refusal, variables_in
from alcembed.analysis.search.covariates import Covariates, is_value, require_numbers_or_labels
from alcembed.analysis.search.sample import Group, Sample
from alcembed.analysis.statistics.partitions import crossed, firsts, numbered
from alcembed.analysis.terms import parts_of
from alcembed.documents.formats import name_key
from alcembed.errors import AlcembedError
from alcembed.model.nearest import Floats, Indices

MAX_TERMS = 64
MAX_CELLS = 32_000_000

# `C(party, ...)[T.R]` and `party[T.R]` both become `party_R`.
_CODING = re.compile(r"\bC\(`?([^,()`]+)`?(?:,.*?)?\)(?=\[(?:T\.)?[^\]]*\](?::|$))")
_LEVEL = re.compile(r"\[(?:T\.)?(.*?)\](?=:|$)")


class ModelFormula:
    """One matrix for all hits, so that every group has the same reference levels and centres.

    `numbers` has each covariate, with whether it is taken as a number.
    """

    def __init__(self, text: str, sample: Sample) -> None:
        self._labels = {name: sample.labels(name) for name in covariates_in(text)}
        frame = pd.DataFrame({name: _plain(labels) for name, labels in self._labels.items()})
        self.numbers = {name: _is_number(frame[name], text) for name in frame}
        self.remarks = []
        for name, is_number in self.numbers.items():
            if (levels := frame[name].nunique()) == 1:
                raise AlcembedError(f"{name} is {frame[name][0]} in every hit: nothing to compare.")
            if not is_number:
                _require_few(levels, name)
            elif levels > 2 and (frame[name] % 1 == 0).all():
                self.remarks.append(
                    f"{name} was taken as a number, with one slope for each step of 1. "
                    f"If its {levels:,} values are codes, write C({name})."
                )
            if not is_number or levels == 2:
                sample.groups([name])  # which refuses groups in different languages
        try:
            with np.errstate(all="ignore"):
                self._centred = centred = Centred(parse(text), frame)
                built = centred.formula.get_model_matrix(
                    centred.with_stand_ins(frame), na_action="ignore", output="sparse"
                )
        except (FormulaicError, TypeError, ValueError) as error:
            raise refusal(text, error) from error
        _require_few(built.shape[1], text)
        if built.shape[0] * built.shape[1] > MAX_CELLS:
            raise AlcembedError(
                f"{built.shape[0]:,} hits times {built.shape[1]} terms pass the limit of "
                f"{MAX_CELLS:,}. Absorb a factor (--absorb or absorb=), or sample the documents."
            )
        self._spec = built.model_spec
        names = (_CODING.sub(r"\1", centred.shown(name)) for name in self._spec.column_names)
        self.terms = [_LEVEL.sub(r"_\1", name) for name in names]
        self.parts = dict(zip(self.terms, parts_of(self._spec, centred.shown), strict=True))
        self.remarks += centred.remarks
        self._set_rows(frame, built.toarray())

    def _set_rows(self, frame: pd.DataFrame, matrix: Floats) -> None:
        self._frame, self.matrix = frame, matrix.astype(np.float64, copy=False)
        self.patterns = crossed(*(pd.factorize(frame[name])[0] for name in frame))
        if not (finite := np.isfinite(self.matrix).all(axis=0)).all():
            raise AlcembedError(f"{self.terms[finite.argmin()]} is not finite for every hit.")

    def _built(self, frame: pd.DataFrame) -> Floats:
        with np.errstate(all="ignore"):
            return self._spec.get_model_matrix(self._centred.with_stand_ins(frame)).toarray()

    def design(self, group: Group, effects: list[Indices]) -> Design:
        return estimable(self.terms, self.matrix[group.rows], effects, is_part=bool(group.key))

    def covers(self, covariates: Covariates) -> np.ndarray:
        """A mask of the documents that have no other levels than the hits."""
        factors = [name for name, is_number in self.numbers.items() if not is_number]
        known = [covariates.column(name).isin(self._labels[name].unique()) for name in factors]
        return np.all([np.ones(len(covariates.frame), bool), *known], axis=0)

    def applied_to(self, sample: Sample) -> Self:
        """The same terms, reference levels and centres, for other rows."""
        other, frame = (
            copy.copy(self),
            pd.DataFrame({n: _plain(sample.labels(n)) for n in self.numbers}),
        )
        other._set_rows(frame, self._built(frame))
        return other

    @property
    def factors(self) -> dict[str, list[str]]:
        """The terms of each covariate, and of each product of covariates."""
        found = dict[str, list[str]]()
        for term, columns in self._spec.term_indices.items():
            shown = [self._centred.shown(str(factor.expr)) for factor in term.factors]
            names = (
                n
                for expr in shown
                for n in ([expr] if expr in self.numbers else sorted(variables_in(expr)))
            )
            if name := ":".join(dict.fromkeys(names)):
                found.setdefault(name, []).extend(self.terms[column] for column in columns)
        return found

    def terms_of(self, text: str) -> list[str]:
        """Those of the factors and products that a formula names, in any order and letter case."""
        known = {frozenset(map(name_key, k.split(":"))): v for k, v in self.factors.items()}
        if (plain := frozenset(map(name_key, text.split(":")))) in known:
            return known[plain]
        written = (":".join(map(repr, term.factors)) for term in parse(text) if term != "1")
        wanted = [frozenset(map(name_key, covariates_in(term))) for term in written]
        if not wanted or not all(names in known for names in wanted):
            raise AlcembedError(f"The formula has no {text}, only: {', '.join(self.factors)}.")
        return [term for names in wanted for term in known[names]]

    def averages(self, grid: list[dict[str, Any]], rows: Indices, weights: Floats) -> Floats:
        """For each point, the mean row of the matrix if these hits all had the point's values.

        It is NaN if the hits cannot tell what to expect there, as for a level that they lack.
        """
        kinds = numbered(self.patterns[rows])
        shares, distinct = np.bincount(kinds, weights) / weights.sum(), rows[firsts(kinds)]
        frame, points = self._frame.take(distinct).reset_index(drop=True), []
        for point in grid:
            changed = frame.assign(**dict(self._value(*pair, len(frame)) for pair in point.items()))
            points.append(shares @ self._built(changed))
        if not np.isfinite(points).all():
            raise AlcembedError("The formula is not finite at these values.")
        lengths = np.maximum(np.linalg.norm(seen := self.matrix[distinct], axis=0), 1e-300)
        scaled = np.array(points) / lengths
        unseen = scaled - scaled @ np.linalg.pinv(seen / lengths, 1e-10) @ (seen / lengths)
        is_known = np.linalg.norm(unseen, axis=1) < 1e-6 * np.linalg.norm(scaled, axis=1) + 1e-300
        return np.where(is_known[:, None], points, np.nan)

    def _value(self, given: str, value: Any, count: int) -> tuple[str, Any]:
        if not (names := [name for name in self.numbers if name_key(name) == name_key(given)]):
            raise AlcembedError(f"The formula has no {given}, only: {', '.join(self.numbers)}.")
        name, labels = names[0], self._labels[names[0]].drop_duplicates()
        if rows := [row for row, label in labels.items() if is_value(label, value)]:
            return name, self._frame[name].take(rows[:1] * count).array
        if self.numbers[name] and pd.notna(number := pd.to_numeric(str(value), "coerce")):
            return name, number
        listed = ", ".join(sorted(map(str, labels))[:25])
        raise AlcembedError(f"No hit has {name} = {value}, only: {listed}.")


def _plain(values: pd.Series) -> pd.Series:
    if values.dtype.kind == "M":
        raise AlcembedError(f"{values.name} holds dates. Use a period, such as month or year.")
    if values.dtype.kind in "iufb":
        return values.astype(float if values.dtype.kind == "f" else int)
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values.cat.remove_unused_categories()
    return values.astype(object)


def _is_number(values: pd.Series, text: str) -> bool:
    if re.search(rf"\bC\(\s*`?{re.escape(str(values.name))}`?\s*[,)]", text):
        return False
    require_numbers_or_labels(values)
    return bool(pd.api.types.is_numeric_dtype(values))


def _require_few(terms: int, source: str) -> None:
    if terms > MAX_TERMS:
        raise AlcembedError(
            f"{source} makes {terms:,} terms, and the limit is {MAX_TERMS}. "
            "Merge rare levels, or give such a column fixed effects (--absorb or absorb=)."
        )
