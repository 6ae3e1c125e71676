"""The words that a reader sees for columns, terms and values, with the user's own on top."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from alcembed.documents.printed import as_text

HEADINGS = {
    "squared_norm": "Plain squared norm",
    "squared_norm_debiased": "Squared norm",
    "similarity": "Cosine",
    "similarity_debiased": "Debiased cosine",
    "ratio_debiased": "Debiased ratio",
    "std_error": "Standard error",
    "ci_low": "Lower bound",
    "ci_high": "Upper bound",
    "p_value": "p",
    "q_value": "q",
    "f_ratio": "F",
    "specific_f_ratio": "Specific F",
    "r_squared": "R²",
    "specific_ci_low": "Specific lower bound",
    "specific_ci_high": "Specific upper bound",
    "specific_p_value": "Specific p",
    "specific_q_value": "Specific q",
    "neighbor_of": "Neighbour of",
    "source_document": "Document",
    "keyword": "Context",
}


class Part(NamedTuple):
    """One factor of a term. A number has no `level`."""

    covariate: str
    level: str | None = None
    reference: str | None = None


Terms = Mapping[str, tuple[Part, ...]]


@dataclass(frozen=True)
class Labels:
    """`own` has the user's text for any column, covariate, level, word or whole term."""

    own: Mapping[Any, str] = field(default_factory=dict)
    terms: Terms = field(default_factory=dict)
    covariates: Collection[str] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "own", {as_text(k): str(text) for k, text in self.own.items()})

    def value(self, value: object) -> str:
        return self.own.get(as_text(value), as_text(value))

    def heading(self, name: str) -> str:
        plain = name.replace("_", " ")
        return self.own.get(name) or HEADINGS.get(name) or plain[:1].upper() + plain[1:]

    def cell(self, column: str, value: object) -> str:
        return self.term(str(value)) if column == "term" else self.value(value)

    def term(self, term: str) -> str:
        if term in self.own or term not in self.terms:
            return self.text(self.value(term))
        return " × ".join(map(self._part, self.terms[term]))

    def reference(self, term: str) -> str | None:
        levels = [part.reference for part in self.terms.get(term, ()) if part.reference]
        return ", ".join(levels) or None

    def text(self, text: str) -> str:
        """A sentence, with the user's labels for the covariates that it names."""
        named = {part.covariate for parts in self.terms.values() for part in parts}
        text = text.replace(" r_squared ", f" {self.heading('r_squared')} ")
        if not (names := self.own.keys() & {*named, *self.covariates}):
            return text
        pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        return re.sub(rf"(?<![\w“])(?:{pattern})(?!\w)", lambda name: self.own[name[0]], text)

    def title(self, title: str) -> str:
        """One such as "party: R / D"."""
        return "".join(map(self.value, re.split("(: | / )", title)))

    def _part(self, part: Part) -> str:
        name = self.own.get(part.covariate) or self.text(part.covariate)
        if part.level is None or (part.level, part.reference) == ("True", "False"):
            return name
        against = f" (vs. {self.value(part.reference)})" if part.reference else ""
        return f"{name}: {self.value(part.level)}{against}"
