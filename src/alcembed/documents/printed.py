"""A table as a reader sees it: cells of text under headings, with a caption and notes."""

import html
import re
from dataclasses import dataclass, field
from typing import Self

import pandas as pd

from alcembed.errors import AlcembedError

MAX_ROWS = 10_000
# Longer cells are broken into lines.
_LONGEST_LINE = 45
# No format can show these, and XML cannot hold them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

# Plain and bold parts in turn.
Cell = tuple[str, ...]


@dataclass(frozen=True)
class Column:
    heading: str
    cells: list[Cell]
    is_numeric: bool = False

    @property
    def width(self) -> int:
        return max((len("".join(cell)) for cell in self.cells), default=0)

    @property
    def narrowest(self) -> int:
        """The letters of what cannot be broken: a number with its interval, or a word."""
        texts = [] if self.is_numeric else ["".join(cell) for cell in self.cells]
        words = " ".join([self.heading, *texts]).split()
        longest = min(max(map(len, words), default=0), _LONGEST_LINE // 2)
        return max(longest, self.width * self.is_numeric)

    @property
    def wraps(self) -> bool:
        return self.width > _LONGEST_LINE


@dataclass(frozen=True)
class Printed:
    """`breaks` are the rows that start a new group."""

    columns: list[Column]
    caption: str = ""
    notes: list[str] = field(default_factory=list)
    breaks: frozenset[int] = frozenset()

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Self:
        """The frame as it is, with numbers to six digits."""
        require_few_rows(len(frame))
        columns = [
            Column(str(name), [(as_text(cell),) for cell in cells], cells.dtype.kind in "iuf")
            for name, cells in frame.items()
        ]
        return cls(columns)

    @property
    def rows(self) -> list[tuple[Cell, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    def to_html(self) -> str:
        def cell(tag: str, column: Column, parts: Cell) -> str:
            texts = (html.escape(one_line(part)) for part in parts)
            text = "".join(f"<b>{part}</b>" if i % 2 else part for i, part in enumerate(texts))
            style = f"text-align:{'right' if column.is_numeric else 'start'}"
            style += "" if column.wraps or tag == "th" else ";white-space:nowrap"
            return f'<{tag} dir="auto" style="{style}">{text}</{tag}>'

        head = "".join(cell("th", column, (column.heading,)) for column in self.columns)
        body = "".join(
            ('<tr style="border-top:1px solid #bbb">' if i in self.breaks else "<tr>")
            + "".join(cell("td", *pair) for pair in zip(self.columns, row, strict=True))
            + "</tr>"
            for i, row in enumerate(self.rows)
        )
        notes = "<br>".join(map(html.escape, self.notes))
        return html_block(
            f"<p><b>{html.escape(self.caption)}</b></p>"
            f'<table style="margin-left:0;table-layout:auto"><thead><tr>{head}</tr></thead>'
            f'<tbody>{body}</tbody></table><p style="font-size:90%;text-align:start">{notes}</p>'
        )


def html_block(markup: str) -> str:
    """A notebook would take the text between two dollar signs for a formula."""
    spaced = markup.replace("$", "<span>$</span>")
    return f'<div class="tex2jax_ignore mathjax_ignore">{spaced}</div>'


def as_text(value: object) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else f"{value:.6g}"
    return value if isinstance(value, str) else str(value).removesuffix(" 00:00:00")


def one_line(text: str) -> str:
    return re.sub(r"\s+", " ", _UNPRINTABLE.sub("", text))


def require_few_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise AlcembedError(
            f"A table for print holds {MAX_ROWS:,} rows, and this one has {rows:,}. "
            "Keep fewer, or write it as .csv or .xlsx."
        )
