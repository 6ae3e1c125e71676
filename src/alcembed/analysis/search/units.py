"""Finding the unit that a covariate is assigned to, such as the speaker for a party.

The table shows it, whatever its columns are called: the covariate is the same within that unit
(Abadie, Athey, Imbens and Wooldridge). Of several such columns, the widest counts.
"""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from alcembed.analysis.search.covariates import DOCUMENT, Covariates
from alcembed.analysis.statistics.partitions import (
    count,
    crossed,
    firsts,
    lies_within,
    numbered,
    outermost,
)
from alcembed.documents.tables_in import TEXT
from alcembed.model.nearest import Floats, Indices

# From this many values up, a column must explain this share of a covariate. People change party
# and share surnames, but a column of few values is more often a category than a unit.
_SHARE_NEEDED = {20: 0.5, 10: 0.8, 0: 0.999}
_FEWEST_REPEATS = 4
# A year lies within a president, though two of them spoke in 1961.
_STRAYS = 0.05
_WORDS_A_SENTENCE = 60
_RUNS = "runs of like rows"
_DAY = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
_CALENDAR = re.compile(r"\d{4}(\.0|-?[QHW]?\d\d?)?")


@dataclass(frozen=True, eq=False)
class Unit:
    """`codes` has a number for each document, or -1 where the column is empty."""

    name: str
    codes: Indices
    values: pd.Index

    @cached_property
    def kind(self) -> str:
        first = str(self.values[0])
        return "day" if re.match(_DAY, first) else "calendar" * bool(_CALENDAR.fullmatch(first))


@dataclass(frozen=True, eq=False)
class Assignment:
    """`codes` numbers the `unit` for all documents. It is `exact` if the covariate never varies."""

    covariate: str
    unit: str
    codes: Indices
    exact: bool


class Units:
    def __init__(self, covariates: Covariates) -> None:
        self._covariates = covariates
        self._found: dict[tuple[str, bool], list[Assignment]] = {}

    def of(self, name: str, is_number: bool) -> list[Assignment]:
        """The widest units of a covariate. An empty list means that it varies by document."""
        if (name, is_number) not in self._found:
            column = self._covariates.column(name)
            rows = np.flatnonzero(column.notna())
            self._found[name, is_number] = self.of_values(column.iloc[rows], rows, is_number)
        return self._found[name, is_number]

    def speeches(self, mean_length: float) -> list[Assignment]:
        """What the rows were cut from, if they are as short as sentences and the table shows it.

        That is the finest column which repeats and fixes most of the coarser ones, or else a run.
        """
        for unit in self._candidates("") if mean_length <= _WORDS_A_SENTENCE else []:
            if not max(_SHARE_NEEDED) <= len(unit.values) <= len(unit.codes) / 2:
                continue
            known = unit.codes >= 0
            coarser = [
                one
                for one in self._columns
                if len(one.values) <= len(unit.values) and one is not unit
            ]
            fixed = [lies_within(unit.codes[known], one.codes[known]) for one in coarser]
            if unit.name in (_RUNS, *self._runs) or (fixed and np.mean(fixed) >= 0.5):
                codes = numbered(np.where(known, unit.codes, -1 - self.texts))
                return [Assignment("", unit.name, codes, True)]
        return []

    @cached_property
    def texts(self) -> Indices:
        """A number for each document, which those with the same text share."""
        return pd.factorize(self._covariates.frame[TEXT])[0]

    @cached_property
    def documents(self) -> Indices:
        """The rows, or the values of a column that is called `document`."""
        codes = pd.factorize(self._covariates.column(DOCUMENT))[0]
        return numbered(np.where(codes < 0, -1 - np.arange(len(codes)), codes))

    @cached_property
    def _columns(self) -> list[Unit]:
        """From the most values to the fewest. Of equal ones, a name goes before a measurement."""
        columns = [self._covariates.frame[name] for name in self._covariates.names]
        columns.sort(key=lambda column: column.dtype.kind == "f")
        units = [unit for column in columns for unit in _units_in(column)]
        return sorted(units, key=lambda unit: -len(unit.values))

    @cached_property
    def _runs(self) -> dict[str, np.ndarray]:
        """Where each column changes, for those that mostly repeat the row above."""
        changes = {unit.name: np.diff(unit.codes, prepend=-2) != 0 for unit in self._columns}
        return {name: changed for name, changed in changes.items() if changed.mean() < 0.5}

    def _candidates(self, covariate: str) -> list[Unit]:
        """Sentences may lack their speech's id, but they follow each other with its covariates."""
        units = [unit for unit in self._columns if unit.name.casefold() != covariate.casefold()]
        changes = [self._runs[unit.name] for unit in units if unit.name in self._runs]
        # A few runs only show how the table is sorted, and very short ones are chance.
        codes = np.any(changes, axis=0).cumsum() - 1
        if max(_SHARE_NEEDED) <= count(codes) <= len(codes) / 2:
            units.append(Unit(_RUNS, codes, pd.RangeIndex(count(codes))))
        return sorted(units, key=lambda unit: -len(unit.values))

    def of_values(self, column: pd.Series, rows: Indices, is_number: bool) -> list[Assignment]:
        """`rows` has the document of each value. A document may have several, one for each hit."""
        levels = numbered(column.to_numpy())
        numbers = column.to_numpy().astype(float) if is_number else None
        # Each candidate is judged on the last unit found, so that a big speaker counts once.
        inner, found, is_daily = numbered(self.texts[rows]), [], False
        for unit in self._candidates(str(column.name)):
            if len(unit.values) < 2 * (2 if is_number else count(levels)):
                break
            codes = unit.codes[rows]
            known = np.flatnonzero(codes >= 0)
            if not len(known) or (is_daily and _cuts_a_period(unit, codes[known], levels[known])):
                continue
            cells = known[firsts(crossed(inner[known], codes[known], levels[known]))]
            within = numbered(codes[cells])
            share = _explained(within, levels[cells], None if numbers is None else numbers[cells])
            repeats = len(cells) - count(within)
            needed = next(need for size, need in _SHARE_NEEDED.items() if len(unit.values) >= size)
            # By chance, the share varies by about one over the root of the repeats.
            if repeats >= _FEWEST_REPEATS and share >= max(needed, min(3 / repeats**0.5, 0.999)):
                filled = self._filled(unit.codes, len(np.unique(levels[codes < 0])) == 1)
                found.append(Assignment(str(column.name), unit.name, filled, share > 1 - 1e-9))
                inner, is_daily = filled[rows], is_daily or unit.kind == "day"
        return widest(found)

    def _filled(self, codes: Indices, are_alike: bool) -> Indices:
        """Documents without the unit are one unit if they share the covariate, as a chair's do."""
        return numbered(np.where(codes < 0, -1 - (0 if are_alike else self.texts), codes))


def widest(assignments: list[Assignment]) -> list[Assignment]:
    return [assignments[i] for i in outermost([one.codes for one in assignments], _STRAYS)]


def _units_in(column: pd.Series) -> list[Unit]:
    """The column's values, and also their days if they are times."""
    try:
        codes, values = pd.factorize(column)
    except TypeError:  # cells that are lists
        return []
    if values.inferred_type == "string":
        of_values, values = pd.factorize(values.str.strip())
        codes = np.append(of_values, -1)[codes]
    units = [Unit(str(column.name), codes, values)] if len(values) else []
    if units and re.match(_DAY + r"[ T]\d", str(values[0])):
        of_values, days = pd.factorize(values.astype(str).str.replace(r"[ T].*", "", regex=True))
        if len(days) < len(values):
            return [*units, Unit(f"day of {column.name}", np.append(of_values, -1)[codes], days)]
    return units


def _explained(units: Indices, levels: Indices, numbers: Floats | None) -> float:
    """The adjusted R² of a number, or of a factor's dummies, on the units."""

    def spread(groups: Indices) -> float:
        sizes = np.bincount(groups)
        if numbers is not None:
            total = np.square(numbers - (np.bincount(groups, numbers) / sizes)[groups]).sum()
        else:
            cells = crossed(groups, levels)
            total = len(groups) - np.sum(np.bincount(cells) ** 2 / sizes[groups[firsts(cells)]])
        return float(total / max(len(groups) - len(sizes), 1))

    overall = spread(np.zeros_like(units))
    return 1 - spread(units) / overall if overall else 0.0


def _cuts_a_period(unit: Unit, codes: Indices, levels: Indices) -> bool:
    """Whether the unit is a month or a year, and the covariate a longer stretch of the calendar."""
    if unit.kind != "calendar":
        return False
    in_time = levels[np.argsort(np.argsort(np.argsort(unit.values.astype(str)))[codes])]
    return bool(np.count_nonzero(np.diff(in_time)) <= count(levels))
