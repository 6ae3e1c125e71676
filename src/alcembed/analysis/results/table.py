"""A tidy table of findings, which can show and save itself."""

import html
import os
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from alcembed.analysis import defaults
from alcembed.documents.tables_out import write_table


class AnalysisWarning(UserWarning):
    """A part of a result is missing or weak. The result's `notes` say the same."""


def _figure(value: float) -> str:
    """Three decimals, or two digits of a number that these would round away."""
    return f"{value:.2g}" if 0 < abs(value) < 0.01 else f"{value:.3f}"


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """`by` names the table's grouping columns, and `level` is that of its intervals.

    `remarks` say how to read it, the clusters first. `notes` say what is missing or weak.
    """

    analysis: str
    table: pd.DataFrame
    by: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    level: float = defaults.LEVEL
    title: str = ""
    remarks: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        for note in self.notes:
            warnings.warn(note, AnalysisWarning, stacklevel=5)

    def __getitem__(self, key: Any) -> Any:
        return self.table[key]

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return "\n".join([self.table.to_string(**self._display), *self.remarks])

    def _repr_html_(self) -> str:
        remarks = "".join(f"<p>{html.escape(remark)}</p>" for remark in self.remarks)
        return self.table.to_html(**self._display) + remarks

    @property
    def _display(self) -> dict[str, Any]:
        keys = dict.fromkeys(self.by, lambda key: str(key).removesuffix(".0"))
        return {"index": False, "float_format": _figure, "formatters": keys, "max_rows": 200}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the table as .csv, .tsv, .xlsx, .parquet or .jsonl."""
        write_table(self.table, Path(path))
