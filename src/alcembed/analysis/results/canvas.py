"""Where a result is drawn: a figure of its own, or the user's axes, with the user's wishes."""

import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from alcembed.analysis.results.labels import Labels
from alcembed.errors import AlcembedError
from alcembed.plotting import labels_in, make_plain, new_figure

MAX_PANELS = 36
MAX_ROWS = 100
MAX_INCHES = 40
_FONT_SIZE, _SMALL_FONT_SIZE = 10, 8
_WIDEST = 13
# Of a letter's height, on average.
_LETTER_WIDTH = 0.56


@dataclass
class Canvas:
    labels: Labels
    ax: Any = None
    size: tuple[float, float] | None = None
    font_size: float | None = None
    title: str | None = None
    xlabel: str | None = None
    ylabel: str | None = None
    events: Mapping[Any, str] | Sequence[Any] | None = None
    counts: bool = True
    limits: tuple[float, float] | None = None
    figure: Any = None
    axes: list[Any] = field(default_factory=list)
    has_time: bool = False

    def __post_init__(self) -> None:
        self.axes = [] if self.ax is None else list(np.ravel(self.ax))
        if not all(isinstance(axes, Axes) for axes in self.axes):
            raise AlcembedError("ax is a Matplotlib Axes, or one for each panel.")
        if self.size is not None:
            if self.axes:
                raise AlcembedError("Your axes have their size. Give either ax or size.")
            if np.shape(self.size) != (2,) or not all(1 <= n <= MAX_INCHES for n in self.size):
                raise AlcembedError(
                    f"size is a width and a height of 1 to {MAX_INCHES} inches, not {self.size}."
                )
        if self.limits is not None and np.shape(self.limits) != (2,):
            raise AlcembedError(f"limits are a lowest and a highest value, not {self.limits}.")
        if self.font_size is not None and not 1 <= self.font_size <= 100:
            raise AlcembedError(f"font_size is in points, such as 8, not {self.font_size}.")

    @property
    def is_one_axes(self) -> bool:
        """Whether what would be several panels must share the user's axes."""
        return self.ax is not None and len(self.axes) == 1

    @contextmanager
    def painting(self) -> Iterator[None]:
        """The user's axes keep their font size, and a size for print gets a journal's."""
        own = _SMALL_FONT_SIZE if self.size else _FONT_SIZE
        size = self.font_size or (matplotlib.rcParams["font.size"] if self.axes else own)
        before = {text: text.get_text() for axes in self.axes for text in labels_in(axes)}
        with matplotlib.rc_context({"font.size": size}):
            yield
            if self.events and not self.has_time:
                raise AlcembedError("Events need a time axis. Group by a period, such as month.")
            for axes in self.axes if self.limits else []:
                axes.set_xlim(self.limits)
            for axes in self.axes if self.ax is not None else []:
                for text in labels_in(axes):
                    if text.get_text() != before.get(text):
                        make_plain(text)
                if self.font_size:
                    axes.tick_params(labelsize=size)

    def panels(
        self,
        table: pd.DataFrame,
        by: list[str],
        width: float,
        row_height: float = 0.24,
        height: float | None = None,
        **shared: bool,
    ) -> list[tuple[Any, pd.DataFrame]]:
        """A titled panel for each group, as tall as its rows need unless `height` is given."""
        by = [] if self.is_one_axes else by
        parts = list(table.groupby(by, sort=False, observed=True)) if by else [((), table)]
        longest = max((len(part) for _, part in parts), default=0)
        if len(parts) > MAX_PANELS or not 0 < longest <= (math.inf if height else MAX_ROWS):
            raise AlcembedError(
                f"A plot holds up to {MAX_PANELS} panels of 1 to {MAX_ROWS} rows, and this one has "
                f"{len(parts):,} of up to {longest:,}. Choose other groups or words."
            )
        if self.ax is None:
            self._new_grid(len(parts), width, height or 0.6 + row_height * longest, shared)
        elif len(self.axes) < len(parts):
            raise AlcembedError(f"The plot has {len(parts)} panels. Give as many axes, or one.")
        else:
            self.figure, self.axes = self.axes[0].get_figure(root=True), self.axes[: len(parts)]
        for axes, (key, _) in zip(self.axes, parts, strict=True):
            if by:
                self.name_panel(axes, ", ".join(map(self.labels.cell, by, key)))
        return [(axes, part) for axes, (_, part) in zip(self.axes, parts, strict=True)]

    def _new_grid(self, panels: int, width: float, height: float, shared: dict[str, bool]) -> None:
        if self.size:
            # The grid in which panels of their natural shape are largest.
            across, down = self.size[0] / width, self.size[1] / height
            grids = range(1, panels + 1)
            most = max(grids, key=lambda n: min(across / n, down / math.ceil(panels / n)))
        else:
            most = max(int(_WIDEST // width), 1)
        rows = math.ceil(panels / most)
        columns = math.ceil(panels / rows)
        size = self.size or (max(width * columns, 5), height * rows + 0.7)
        self.figure, grid = new_figure(*size, rows, columns, squeeze=False, **shared)
        self.axes = list(grid.flat[:panels])
        for axes in grid.flat[panels:]:
            axes.remove()
        for axes in self.axes:
            axes.tick_params(labelbottom=True)

    def name_panel(self, axes: Any, text: str) -> None:
        axes.set_title(self._wrapped(text, axes, "width"), fontsize="medium")

    def name(self, x: str, y: str = "", title: str = "") -> None:
        """The texts along the axes and on top, unless the user has given others."""
        x, y, title = (
            ours if theirs is None else theirs
            for ours, theirs in ((x, self.xlabel), (y, self.ylabel), (title, self.title))
        )
        if self.ax is None and len(self.axes) > 1:
            for put, text, side in (
                (self.figure.supxlabel, x, "width"),
                (self.figure.supylabel, y, "height"),
                (self.figure.suptitle, title, "width"),
            ):
                if text:
                    put(self._wrapped(text, self.figure, side), fontsize="medium", ma="center")
            return
        for axes in self.axes:
            axes.set_xlabel(self._wrapped(x, axes, "width"), fontsize="medium")
            axes.set_ylabel(self._wrapped(y, axes, "height"), fontsize="medium")
        if title or (self.title is not None and len(self.axes) == 1):
            own = self.axes[0].get_title() if len(self.axes) > 1 else ""
            self.name_panel(self.axes[0], f"{title}\n{own}".strip())

    def legend(self, handles: dict[str, Any], title: str = "") -> Any:
        texts, options = list(handles), {"title": title or None, "frameon": False}
        if self.ax is not None:
            return self.axes[0].legend(list(handles.values()), texts, **options)
        place: dict[str, Any] = {"loc": "outside right upper"}
        if len(self.axes) == 1 and "\n" not in "".join(texts):
            fitting = self._letters(self.figure, "width") // (max(map(len, texts)) + 6)
            place = {"loc": "outside lower center", "ncols": max(fitting, 1), "columnspacing": 1}
        return self.figure.legend(list(handles.values()), texts, **place, **options)

    def _letters(self, artist: Any, side: str) -> int:
        points = getattr(artist.bbox, side) / self.figure.dpi * 72
        return max(int(points / (_LETTER_WIDTH * matplotlib.rcParams["font.size"])), 12)

    def _wrapped(self, text: str, artist: Any, side: str) -> str:
        letters = self._letters(artist, side)
        return "\n".join(textwrap.fill(line, letters) for line in text.split("\n"))
