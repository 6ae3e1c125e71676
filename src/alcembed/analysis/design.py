"""From a formula and the covariates to a design matrix that can be estimated."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from formulaic.errors import FormulaicError

from alcembed.analysis.centring import Centred
from alcembed.analysis.formula import covariates_in, parse, refusal
from alcembed.analysis.results.result import Unanswerable
from alcembed.analysis.search.covariates import require_numbers_or_labels
from alcembed.analysis.search.sample import Group, Sample
from alcembed.analysis.terms import parts_of
from alcembed.errors import AlcembedError
from alcembed.model.nearest import Floats

INTERCEPT = "Intercept"
MAX_TERMS = 64

# `C(party, ...)[T.R]` and `party[T.R]` both become `party_R`.
_CODING = re.compile(r"\bC\(`?([^,()`]+)`?(?:,.*?)?\)(?=\[(?:T\.)?[^\]]*\](?::|$))")
_LEVEL = re.compile(r"\[(?:T\.)?(.*?)\](?=:|$)")


@dataclass(frozen=True)
class Design:
    """`terms` name the columns. The `lost` ones mean something else in this group than in all."""

    terms: list[str]
    matrix: Floats
    lost: tuple[str, ...] = ()

    @property
    def reported(self) -> list[int]:
        return [i for i, term in enumerate(self.terms) if term not in (INTERCEPT, *self.lost)]


class ModelFormula:
    """One matrix for all hits, so that every group has the same reference levels and centres.

    `numbers` has each covariate, with whether it is taken as a number.
    """

    def __init__(self, text: str, sample: Sample) -> None:
        frame = pd.DataFrame({name: _plain(sample.labels(name)) for name in covariates_in(text)})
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
                centred = Centred(parse(text), frame)
                built = centred.formula.get_model_matrix(
                    centred.frame, na_action="ignore", output="sparse"
                )
        except (FormulaicError, TypeError, ValueError) as error:
            raise refusal(text, error) from error
        _require_few(built.shape[1], text)
        names = (_CODING.sub(r"\1", centred.shown(name)) for name in built.model_spec.column_names)
        self.terms = [_LEVEL.sub(r"_\1", name) for name in names]
        self.parts = dict(zip(self.terms, parts_of(built.model_spec, centred.shown), strict=True))
        self.remarks += centred.remarks
        self._matrix = built.toarray().astype(np.float64, copy=False)
        if not (finite := np.isfinite(self._matrix).all(axis=0)).all():
            raise AlcembedError(f"{self.terms[finite.argmin()]} is not finite for every hit.")

    def design(self, group: Group) -> Design:
        """A group keeps the terms that it can estimate. All hits together must estimate all."""
        matrix = self._matrix[group.rows] if group.key else self._matrix
        lengths = np.linalg.norm(matrix, axis=0)
        # The triangle has the columns' lengths and angles, in few rows.
        triangle = np.asarray(np.linalg.qr(matrix / np.maximum(lengths, 1e-300), mode="r"))
        kept, lost = list[int](), list[str]()
        for column, term in enumerate(self.terms):
            shares = np.linalg.lstsq(triangle[:, kept], triangle[:, column])[0]
            if np.linalg.norm(triangle[:, column] - triangle[:, kept] @ shares) > 1e-9:
                kept.append(column)
                continue
            others = [self.terms[kept[i]] for i in np.flatnonzero(np.abs(shares) > 1e-6)]
            if not group.key and len(matrix) >= len(self.terms) + 2:
                problem = f"is collinear with {', '.join(others)}" if others else "has no hits"
                raise Unanswerable(f"{term} {problem}. Take one term out of the formula.")
            lost += [*others, term] if others else []
        if len(matrix) < (terms := len(kept if group.key else self.terms)) + 2:
            raise Unanswerable(f"{len(matrix)} hits are too few for {terms} terms.")
        names, lost = [self.terms[i] for i in kept], list(dict.fromkeys(lost))
        matrix = matrix if len(kept) == len(self.terms) else matrix[:, kept]
        design = Design(names, matrix, tuple(term for term in lost if term != INTERCEPT))
        if not design.reported:
            raise Unanswerable("There is nothing to compare, or no hit of the reference level.")
        return design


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
            "Merge rare levels, or cluster by such a column instead."
        )
