"""A tidy table of findings, which can show and save itself."""

import inspect
import itertools
import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from alcembed.analysis import defaults
from alcembed.analysis.provenance import Traced
from alcembed.analysis.results import methods
from alcembed.analysis.results.labels import Labels, Terms
from alcembed.analysis.results.typesetting import lay_out
from alcembed.analysis.search.quotes import QUOTE
from alcembed.documents.printed import Printed, one_line
from alcembed.documents.tables_out import FOR_PRINT, write_printed, write_table
from alcembed.errors import require_at_least
from alcembed.runtime.files import Record, write_record

_ROWS_IN_A_NOTEBOOK = 60


class AnalysisWarning(UserWarning):
    """A part of a result is missing or weak. The result's `notes` say the same."""


def _figure(value: float) -> str:
    """Three decimals, or two digits of a number that these would round away."""
    return f"{value:.2g}" if 0 < abs(value) < 0.01 else f"{value:.3f}"


def _callers_inside() -> int:
    """How many frames lie between here and the user's own line."""
    modules = (frame.frame.f_globals.get("__name__", "") for frame in inspect.stack(0))
    return len(list(itertools.takewhile(lambda name: name.startswith("alcembed."), modules)))


@dataclass(frozen=True, eq=False, repr=False)
class Table(Traced):
    """`by` names the table's grouping columns, and `level` is that of its intervals.

    `remarks` say how to read it, the clusters first. `notes` say what is missing or weak.
    `terms` explain the column `term`, and give the table its labels and reference levels.
    """

    analysis: str
    table: pd.DataFrame
    by: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    level: float = defaults.LEVEL
    title: str = ""
    remarks: list[str] = field(default_factory=list)
    terms: Terms = field(default_factory=dict)

    def __post_init__(self) -> None:
        for note in self.notes:
            warnings.warn(note, AnalysisWarning, stacklevel=_callers_inside())
        object.__setattr__(self, "table", self._labelled(self._labels()))

    def __getitem__(self, key: Any) -> Any:
        return self.table[key]

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        table = self.table.drop(columns=["term_label", "reference_level"], errors="ignore")
        shown: dict[str, Any] = dict.fromkeys(self.by, lambda key: str(key).removesuffix(".0"))
        if "keyword" in table:
            marked = table["keyword"].where(table["keyword"] == "", "[" + table["keyword"] + "]")
            passages = (table["before"] + marked + table["after"]).map(one_line)
            table = table.drop(columns=[*QUOTE, "match", "context"], errors="ignore")
            table["context"] = passages.str.ljust(passages.str.len().max())
        text = table.to_string(index=False, float_format=_figure, formatters=shown, max_rows=200)
        return "\n".join([*map(str.rstrip, text.split("\n")), *self._remarks])

    def _repr_html_(self) -> str:
        return self._printed(self._labels(), _ROWS_IN_A_NOTEBOOK).to_html()

    @property
    def methods(self) -> str:
        """What was done, for a paper's methods section."""
        return methods.methods(self.provenance, self.table, self.level, self._remarks)

    @property
    def record(self) -> Record:
        """The model's fingerprint, each call with its settings, the seed and the versions."""
        said = {"methods": self.methods, "notes": list(self.notes)}
        return {"analysis": self.analysis, **self.provenance.record(), **said}

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        labels: Mapping[Any, str] | None = None,
        caption: str | None = None,
        columns: Sequence[str] | None = None,
        rows: int | None = None,
        digits: int = defaults.DIGITS,
    ) -> None:
        """Write the table for print (.tex, .docx), or whole as .csv, .tsv, .xlsx, .parquet,
        .jsonl, .dta or .rds. A .json gets the `record`.

        `labels` rename columns, covariates, levels and terms. `columns` are those to print, and
        `rows` how many of the first.
        """
        path, named = Path(path).expanduser(), self._labels(labels)
        if path.suffix.lower() == ".json":
            write_record(path, self.record)
        elif path.suffix.lower() in FOR_PRINT:
            write_printed(self._printed(named, rows, caption, columns, digits), path)
        else:
            headings = {name: named.heading(name) for name in self.table}
            caption = self._caption(named) if caption is None else caption
            write_table(self._labelled(named), path, headings, caption, [self.methods, *self.notes])

    def _labels(self, own: Mapping[Any, str] | None = None) -> Labels:
        covariates = self.provenance.facts.get("documents", {}).get("covariates", [])
        return Labels(own or {}, self.terms, [*covariates, *self.by])

    @property
    def _remarks(self) -> list[str]:
        """With the reference levels, for where the terms have no labels to say them."""
        parts = (part for term in self.terms.values() for part in term if part.reference)
        levels = ", ".join(dict.fromkeys(f"{p.covariate} = {p.reference}" for p in parts))
        return self.remarks + [f"Reference levels: {levels}."] * bool(levels)

    def _labelled(self, labels: Labels) -> pd.DataFrame:
        if not self.terms or "term" not in self.table:
            return self.table
        terms = self.table["term"]
        names = {term: labels.term(term) for term in terms.unique()}
        references = {term: labels.reference(term) for term in names}
        return self.table.assign(term_label=terms.map(names), reference_level=terms.map(references))

    def _caption(self, labels: Labels) -> str:
        title = f", {labels.title(self.title)}" if self.title else ""
        return methods.caption(self.analysis, self.provenance) + title

    def _printed(
        self,
        labels: Labels,
        rows: int | None,
        caption: str | None = None,
        columns: Sequence[str] | None = None,
        digits: int = defaults.DIGITS,
    ) -> Printed:
        require_at_least(1, rows=1 if rows is None else rows)
        table = self.table[:rows]
        printed = lay_out(table, self.by, self.level, labels, columns, digits)
        cut = [f"The first {rows} of {len(self):,} rows."] * (len(table) < len(self))
        notes = [*cut, *printed.notes, *map(labels.text, [*self.remarks, *self.notes])]
        caption = self._caption(labels) if caption is None else caption
        return replace(printed, caption=caption, notes=notes)
