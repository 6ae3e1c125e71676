"""What is known about each document, looked up by name and checked before it is used."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from alcembed.analysis.search.dates import PERIODS, periods
from alcembed.documents.formats import TEXT, name_key
from alcembed.errors import AlcembedError
from alcembed.model.nearest import Indices

DOCUMENT = "document"

Names = str | Sequence[str] | None

_NUMBER_LIKE = re.compile(r"[-+−(]?[$€£]?\d[\d.,' ]*(?:[eE][-+]?\d+)?[-)%]?")


def as_list(names: Names) -> list[str]:
    return [] if names is None else [names] if isinstance(names, str) else list(names)


@dataclass(frozen=True, eq=False)
class Covariates:
    """A name is a column in any letter case, or else `document` (the row) or a period.

    With `check_language`, the groups that a column forms must be in the model's language.
    Dates may name their months in `language`.
    """

    frame: pd.DataFrame
    date: str | None = None
    date_format: str | None = None
    check_language: bool = True
    language: str = "en"
    _found: dict[str, pd.Series] = field(default_factory=dict, repr=False)

    @property
    def names(self) -> list[str]:
        return [name for name in self.frame.columns if name != TEXT]

    def column(self, name: str) -> pd.Series:
        """A value for each document."""
        if not isinstance(name, str):
            raise AlcembedError(f"Name one column here, not {name!r}.")
        if name not in self._found:
            self._found[name] = self._find(name).rename(name)
        return self._found[name]

    def complete(self, name: str, documents: Indices) -> pd.Series:
        """The value for each of `documents`, none of which may lack one."""
        values = self.column(name).take(documents).reset_index(drop=True)
        if (missing := values.isna().to_numpy()).any():
            raise AlcembedError(
                f"{missing.sum():,} of {len(values):,} hits have no {name} (empty, NA or -), the "
                f"first in document {documents[missing][0] + 1:,}. If NA is a label, say what "
                "stands for a missing one (--missing=- or missing='-'). Else fill it in, or leave "
                f"them out with --drop-missing or hits.dropna({name!r})."
            )
        return values

    def _find(self, name: str) -> pd.Series:
        key = name_key(name)
        if name in self.names:
            return tidied(self.frame[name])
        if matching := [column for column in self.names if name_key(column) == key]:
            return tidied(self.frame[matching[0]])
        if key == DOCUMENT:
            return pd.Series(np.arange(1, len(self.frame) + 1))
        if key in PERIODS:
            dates = self.column(self._date_column(key))
            return periods(dates, key, self.date_format, self.language)
        raise AlcembedError(
            f"The documents have no column {name!r}, only: {', '.join(self.names) or 'their text'}."
        )

    def _date_column(self, period: str) -> str:
        named = [name for name in self.names if name_key(name) == name_key(self.date or "date")]
        if not (named or self.date):
            named = [
                name
                for name in self.names
                if "date" in name_key(name).split("_") or self.frame[name].dtype.kind == "M"
            ]
        if len(named) != 1:
            raise AlcembedError(
                f"Grouping by {period} needs one column of dates. "
                f"Name it (--date or date=) among: {', '.join(named or self.names)}."
            )
        return named[0]


def tidied(column: pd.Series) -> pd.Series:
    """Labels without stray spaces. An empty one is missing."""
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
        return column
    cells = [
        unicodedata.normalize("NFC", cell).strip() or None if isinstance(cell, str) else cell
        for cell in column.tolist()
    ]
    if pd.api.types.infer_dtype(cells) in ("mixed", "mixed-integer"):
        return pd.Series(cells, dtype=object).map(str, na_action="ignore")
    return pd.Series(cells, dtype=object).infer_objects()


def require_one_spelling(values: pd.Series) -> None:
    """`PSOE` and `psoe` as two groups would be a wrong result that is easy to overlook."""
    spellings: dict[str, str] = {}
    for label in values.unique():
        if isinstance(label, str):
            key = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
            if spellings.setdefault(key, label) != label:
                raise AlcembedError(
                    f"{values.name} has both {spellings[key]!r} and {label!r}. "
                    "Spell them alike, or give them different names."
                )


def require_numbers_or_labels(values: pd.Series) -> None:
    """A column of numbers with one stray cell must not turn into a factor of many levels."""
    if values.dtype.kind == "f" and np.isinf(values.to_numpy(float)).any():
        raise AlcembedError(f"{values.name} has an infinite value. Correct it, or leave it empty.")
    if isinstance(values.dtype, pd.CategoricalDtype):
        return
    labels = [label for label in values.unique() if isinstance(label, str)]
    numbers = [label for label in labels if _NUMBER_LIKE.fullmatch(label)]
    is_period = all(re.fullmatch(r"\d{4}", label) for label in labels)
    if 2 * len(numbers) > len(labels) and not is_period:
        odd = min(labels, key=lambda label: (label in numbers, _is_plain(label), -len(label)))
        raise AlcembedError(
            f"{values.name} looks like numbers but is text, with values such as {odd!r}. "
            f"Write numbers as -1234.5, or use C({values.name}) to treat them as labels."
        )


def _is_plain(number: str) -> bool:
    return bool(re.fullmatch(r"-?\d+(\.\d+)?", number))


def is_value(value: object, wanted: object) -> bool:
    """Whether the user means this value. On the command line, 1 can only be given as text."""
    return value == wanted or str(wanted).casefold() in (
        str(value).casefold(),
        str(value).removesuffix(".0").removesuffix(" 00:00:00"),
    )
