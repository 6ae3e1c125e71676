"""Reading a formula: its covariates, and the target word that conText puts on its left."""

import re

from formulaic import Formula, SimpleFormula
from formulaic.errors import FormulaicError
from formulaic.parser.types import Factor

from alcembed.analysis.search.added_covariates import variables_in
from alcembed.analysis.search.corpus import Corpus
from alcembed.analysis.search.summary import Summary
from alcembed.errors import AlcembedError


def parse(text: str) -> SimpleFormula:
    """The right side. The outcome is always the embedding."""
    try:
        formula = Formula(text.rpartition("~")[2])
    except (FormulaicError, SyntaxError) as error:
        raise refusal(text, error) from error
    if not isinstance(formula, SimpleFormula):
        raise AlcembedError(f"The formula {text!r} has several parts. Join covariates with +.")
    return formula


def covariates_in(text: str) -> list[str]:
    """Formulaic's own list misses the arguments of `center(age)`, and cuts `speaker.sex` short."""
    names = set()
    for factor in (factor for term in parse(text) for factor in term.factors):
        if factor.eval_method is Factor.EvalMethod.LOOKUP:
            names.add(factor.expr)
        elif factor.eval_method is Factor.EvalMethod.PYTHON:
            names |= variables_in(factor.expr)
    if not names:
        raise AlcembedError(f"The formula {text!r} names no covariate. Try 'party + gender'.")
    return sorted(names)


def refusal(text: str, error: Exception) -> AlcembedError:
    return AlcembedError(
        f"The formula {text!r} does not work: {str(error).splitlines()[0]} "
        "Join covariates with + or *, and put a name with spaces in `backticks`."
    )


def targets_in(text: str) -> list[str]:
    """The words left of a `~`: one, a quoted phrase, or R's `c("tax", "taxes")`. A dot is none."""
    left = re.sub(r"^c\((.*)\)$", r"\1", text.rpartition("~")[0].strip())
    return [word for part in left.split(",") if (word := part.strip(" '\"`")) not in ("", ".")]


def require_own_targets(text: str, summary: Summary, corpus: Corpus) -> None:
    """A left side must name what the hits are of, since it cannot choose others."""
    targets = targets_in(text)
    spelled = {" ".join(corpus.split(target)) for target in targets}
    if targets and set(targets) != set(summary.patterns) and spelled != set(summary.forms):
        searched = ", ".join(summary.patterns) or "whole documents"
        raise AlcembedError(
            f"The formula names the target {', '.join(targets)}, but the hits are of {searched}. "
            "Search for that word (--pattern or model.contexts), or leave out the left side."
        )
