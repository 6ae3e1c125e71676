"""A tidy table of findings, which can show and save itself."""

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


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """`by` names the table's grouping columns, and `level` is that of its intervals."""

    analysis: str
    table: pd.DataFrame
    by: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    level: float = defaults.LEVEL
    title: str = ""

    def __post_init__(self) -> None:
        for note in self.notes:
            warnings.warn(note, AnalysisWarning, stacklevel=5)

    def __getitem__(self, key: Any) -> Any:
        return self.table[key]

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return self._shown().to_string(index=False, float_format="{:.3f}".format, max_rows=200)

    def _repr_html_(self) -> str:
        return self._shown().to_html(index=False, float_format="{:.3f}".format, max_rows=200)

    def _shown(self) -> pd.DataFrame:
        """A group such as 1.1 is a label, and is not rounded like a figure."""
        floats = self.table.select_dtypes("floating")
        return self.table.astype({name: str for name in self.by if name in floats})

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the table as .csv, .tsv, .xlsx, .parquet or .jsonl."""
        write_table(self.table, Path(path))
