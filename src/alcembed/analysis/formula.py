"""From a formula and the covariates to a design matrix that can be estimated."""

import keyword
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from formulaic import Formula, SimpleFormula
from formulaic.errors import FormulaicError
from formulaic.parser.types import Factor

from alcembed.analysis.results.result import Unanswerable
from alcembed.analysis.search.covariates import require_numbers_or_labels
from alcembed.analysis.search.sample import Sample, group_of_one
from alcembed.errors import AlcembedError
from alcembed.model.nearest import Floats, Indices

INTERCEPT = "Intercept"
MAX_TERMS = 64

# `C(party, ...)[T.R]` and `party[T.R]` both become `party_R`.
_CODING = re.compile(r"\bC\(`?([^,()`]+)`?(?:,.*?)?\)(?=\[(?:T\.)?[^\]]*\](?::|$))")
# In Python code: strings are skipped, and a name that is no function, module or keyword is data.
_VARIABLE = re.compile(r"""'[^']*'|"[^"]*"|`([^`]*)`|(?<![\w.])([^\W\d]\w*+)(?![(.]|=[^=])""")
_LEVEL = re.compile(r"\[(?:T\.)?(.*?)\](?=:|$)")


@dataclass(frozen=True)
class Design:
    terms: list[str]
    matrix: Floats


def _parse(text: str) -> SimpleFormula:
    """Whatever stands left of a `~` is passed over: the outcome is always the embedding."""
    try:
        formula = Formula(text.rpartition("~")[2])
    except (FormulaicError, SyntaxError) as error:
        raise _refusal(text, error) from error
    if not isinstance(formula, SimpleFormula):
        raise AlcembedError(f"The formula {text!r} has several parts. Join covariates with +.")
    return formula


def covariates_in(text: str) -> list[str]:
    """Formulaic's own list misses the arguments of `center(age)`, and cuts `speaker.sex` short."""
    names = set()
    for factor in (factor for term in _parse(text) for factor in term.factors):
        if factor.eval_method is Factor.EvalMethod.LOOKUP:
            names.add(factor.expr)
        elif factor.eval_method is Factor.EvalMethod.PYTHON:
            found = _VARIABLE.findall(factor.expr)
            names.update(quoted or bare for quoted, bare in found if not keyword.iskeyword(bare))
    if not (names := names - {""}):
        raise AlcembedError(f"The formula {text!r} names no covariate. Try 'party + gender'.")
    return sorted(names)


def _refusal(text: str, error: Exception) -> AlcembedError:
    return AlcembedError(
        f"The formula {text!r} does not work: {str(error).splitlines()[0]} "
        "Join covariates with + or *, and put a name with spaces in `backticks`."
    )


class ModelFormula:
    def __init__(self, text: str, sample: Sample) -> None:
        self.text, self._formula, names = text, _parse(text), covariates_in(text)
        self._frame = pd.DataFrame({name: _plain(sample.labels(name)) for name in names})
        self._factors = []
        for name, values in self._frame.items():
            if re.search(rf"\bC\(\s*`?{re.escape(name)}`?\s*[,)]", self.text):
                self._factors.append(name)
                continue
            require_numbers_or_labels(values)
            if not pd.api.types.is_numeric_dtype(values):
                self._factors.append(name)

    def design(self, rows: Indices, clusters: Indices, cluster: str | None) -> Design:
        frame = self._frame.take(rows).reset_index(drop=True)
        for name in frame:
            if isinstance(frame[name].dtype, pd.CategoricalDtype):
                frame[name] = frame[name].cat.remove_unused_categories()
            _require_variation(frame[name], name in self._factors, clusters, cluster)
        try:
            with np.errstate(all="ignore"):
                built = self._formula.get_model_matrix(frame, na_action="ignore", output="sparse")
        except (FormulaicError, TypeError, ValueError) as error:
            raise _refusal(self.text, error) from error
        _require_few(built.shape[1], self.text)
        names = (_CODING.sub(r"\1", name) for name in built.model_spec.column_names)
        terms = [_LEVEL.sub(r"_\1", name) for name in names]
        design = Design(terms, built.toarray().astype(np.float64))
        _require_independent(design)
        return design


def _plain(values: pd.Series) -> pd.Series:
    if values.dtype.kind == "M":
        raise AlcembedError(f"{values.name} holds dates. Use a period, such as month or year.")
    if values.dtype.kind in "iufb":
        return values.astype(float if values.dtype.kind == "f" else int)
    return values if isinstance(values.dtype, pd.CategoricalDtype) else values.astype(object)


def _require_few(terms: int, source: str) -> None:
    if terms > MAX_TERMS:
        raise AlcembedError(
            f"{source} makes {terms:,} terms, and the limit is {MAX_TERMS}. "
            "Merge rare levels, or cluster by such a column instead."
        )


def _require_variation(
    values: pd.Series, is_factor: bool, clusters: Indices, cluster: str | None
) -> None:
    codes, levels = pd.factorize(values)
    if len(levels) == 1:
        raise Unanswerable(f"{values.name} is {levels[0]} in every hit: nothing to compare.")
    if not is_factor and len(levels) > 2:
        return
    _require_few(len(levels), str(values.name))
    clusters_of_level = np.bincount(np.unique(clusters * len(levels) + codes) % len(levels))
    if lone := [str(levels[i]) for i in np.flatnonzero(clusters_of_level == 1)]:
        raise Unanswerable(
            group_of_one(f"{values.name} = {lone[0]}", cluster)
            + (f" So too: {', '.join(lone[1:9])}." if lone[1:] else "")
            + " Merge it with another, or keep the rest with --where or hits.where()."
        )


def _require_independent(design: Design) -> None:
    finite = np.isfinite(design.matrix).all(axis=0)
    if not finite.all():
        raise AlcembedError(f"{design.terms[finite.argmin()]} is not finite for every hit.")
    rows, terms = design.matrix.shape
    if rows < terms + 2:
        raise Unanswerable(f"{rows} hits are too few for {terms} terms.")
    scaled = design.matrix / np.maximum(np.linalg.norm(design.matrix, axis=0), 1e-300)
    triangle = np.asarray(np.linalg.qr(scaled, mode="r"))
    for last in np.flatnonzero(np.abs(triangle.diagonal()) < 1e-9)[:1]:
        shares = np.linalg.solve(triangle[:last, :last], triangle[:last, last])
        others = [design.terms[i] for i in np.flatnonzero(np.abs(shares) > 1e-6)]
        problem = f"is collinear with {', '.join(others)}" if others else "has no hits"
        raise Unanswerable(f"{design.terms[last]} {problem}. Take one term out of the formula.")
