"""What an analysis returns: a tidy table that can plot and save itself."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from alcembed.analysis.results.table import Table
from alcembed.analysis.search.sample import Group, some_of
from alcembed.errors import AlcembedError
from alcembed.runtime.files import write_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Answer = TypeVar("Answer")


class Unanswerable(AlcembedError):
    """The hits of one group cannot answer the question, though those of others may."""


@dataclass(frozen=True, eq=False, repr=False)
class Result(Table):
    def plot(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        ax: Any = None,
        size: tuple[float, float] | None = None,
        font_size: float | None = None,
        labels: Mapping[Any, str] | None = None,
        title: str | None = None,
        xlabel: str | None = None,
        ylabel: str | None = None,
        events: Mapping[Any, str] | Sequence[Any] | None = None,
        counts: bool = True,
        limits: tuple[float, float] | None = None,
    ) -> "Figure":
        """A Matplotlib figure, which is also saved if a .png, .pdf or .svg is named.

        `ax` is your own axes, or one for each panel. `size` is in inches, and `labels` are those
        of `save`. `events` are dates to mark, or a name for each. `counts` shows the hits, and
        `limits` are the ends of the estimates' scale.
        """
        # Matplotlib is slow to import, and many results are never plotted.
        from alcembed.analysis.results.canvas import Canvas
        from alcembed.analysis.results.plots import draw
        from alcembed.plotting import picture_for

        named, texts = self._labels(labels), (title, xlabel, ylabel)
        figure = draw(self, Canvas(named, ax, size, font_size, *texts, events, counts, limits))
        if path is not None:
            path = Path(path).expanduser()
            write_file(path, picture_for(path, figure))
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
    """A group without an answer is named in one note. If none has one, that is an error."""
    answers, refusals = [], dict[str, Unanswerable]()
    for group in groups:
        try:
            answers.append((group, analyse(group)))
        except Unanswerable as refusal:
            if not group.key:
                raise
            refusals[group.label] = refusal
    if refusals:
        label, cause = next(iter(refusals.items()))
        note = (
            f"Left out {some_of(list(refusals))}. {f'For {label}: ' * (len(refusals) > 1)}{cause}"
        )
        if not answers:
            raise AlcembedError(f"No group is left. {note}")
        notes.append(note)
    return answers


def stacked(tables: list[tuple[Group, pd.DataFrame]]) -> pd.DataFrame:
    """One table, with each group's key in its first columns."""
    body = pd.concat([table for _, table in tables], ignore_index=True)
    keys = pd.DataFrame([group.key for group, table in tables for _ in range(len(table))])
    if clash := set(keys) & set(body):
        raise AlcembedError(f"The result has its own column {clash.pop()!r}. Rename yours.")
    return pd.concat([keys, body], axis="columns")
