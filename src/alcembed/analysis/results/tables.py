"""What an analysis returns: a tidy table that can plot and save itself."""

import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from alcembed.analysis.search.sample import Group
from alcembed.documents.tables_out import write_table
from alcembed.errors import AlcembedError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Answer = TypeVar("Answer")


class AnalysisWarning(UserWarning):
    """A part of a result is missing or weak. The result's `notes` say the same."""


class Unanswerable(AlcembedError):
    """The hits of one group cannot answer the question, though those of others may."""


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """`by` names the table's grouping columns, and `level` is that of its intervals."""

    analysis: str
    table: pd.DataFrame
    by: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    level: float = 0.95
    title: str = ""

    def __post_init__(self) -> None:
        for note in self.notes:
            warnings.warn(note, AnalysisWarning, stacklevel=5)

    def __getitem__(self, key: Any) -> Any:
        return self.table[key]

    def __len__(self) -> int:
        return len(self.table)

    def __repr__(self) -> str:
        return self.table.to_string(index=False, float_format="{:.3f}".format, max_rows=200)

    def _repr_html_(self) -> str:
        return self.table.to_html(index=False, float_format="{:.3f}".format, max_rows=200)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the table as .csv, .tsv, .xlsx, .parquet or .jsonl."""
        write_table(self.table, Path(path))

    def plot(self, path: str | os.PathLike[str] | None = None) -> "Figure":
        """A Matplotlib figure, which is also saved if a .png, .pdf or .svg is named."""
        from alcembed.analysis.results.plots import draw
        from alcembed.plotting import save_figure

        figure = draw(self)
        if path is not None:
            save_figure(figure, Path(path))
        return figure


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Regression(Result):
    """`coefficients` has a row for each term, the intercept too, and a column a dimension."""

    coefficients: pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Senses(Result):
    """`instances` has each hit's sense and its place on the first two principal components."""

    instances: pd.DataFrame


def for_each_group(
    groups: list[Group], analyse: Callable[[Group], Answer], notes: list[str]
) -> list[tuple[Group, Answer]]:
    """A group without an answer gets a note instead. If none has one, that is an error."""
    answers, refusals = [], []
    for group in groups:
        try:
            answers.append((group, analyse(group)))
        except Unanswerable as refusal:
            if not group.key:
                raise
            refusals.append(f"Left out {group.label}. {refusal}")
    if not answers:
        raise AlcembedError(f"No group is left. {refusals[0]}")
    notes.extend(refusals)
    return answers


def stacked(tables: list[tuple[Group, pd.DataFrame]]) -> pd.DataFrame:
    """One table, with each group's key in its first columns."""
    body = pd.concat([table for _, table in tables], ignore_index=True)
    keys = pd.DataFrame([group.key for group, table in tables for _ in range(len(table))])
    if clash := set(keys) & set(body):
        raise AlcembedError(f"The result has its own column {clash.pop()!r}. Rename yours.")
    return pd.concat([keys, body], axis="columns")
