"""Finding a table's header among whatever rows people put above and below it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from alcembed.documents.formats import MISSING, ReadOptions, name_key
from alcembed.errors import AlcembedError

ROWS_SEARCHED = 50
_LEAST_ROWS_TO_JUDGE = 5
_NUMBER_OR_DATE = re.compile(r"[-+−]?\d[\d\s.,:/T+-]*")

Row = Sequence[object]
AnyRow = TypeVar("AnyRow", bound=Row)


def filled(row: Row) -> list[str]:
    return [text for cell in row if (text := str(cell).strip())]


def find_header(rows: Sequence[Row], column: str) -> int | None:
    """The first row that names `column`. A row with other names goes before a bare title."""
    naming = [i for i, row in enumerate(rows) if name_key(column) in map(name_key, row)]
    return next(chain((i for i in naming if len(filled(rows[i])) > 1), naming), None)


def no_such_column(source: object, column: str, names: Row) -> AlcembedError:
    if not (shown := [name[:30] for name in filled(names)[:25]]):
        return AlcembedError(f"{source} is empty.")
    return AlcembedError(
        f"{source} has no column {column!r}, only: {', '.join(shown)}. "
        "Name the column of text (--text-column, text=, or `text` in `corpora`)."
    )


def column_names(source: object, header: Row) -> list[str]:
    """The header's names. A column without one gets its number."""
    names = [str(cell).strip() or f"column_{i}" for i, cell in enumerate(header, start=1)]
    for name, times in Counter(names).items():
        if times > 1:
            raise AlcembedError(f"{source} has {times} columns named {name!r}. Rename them.")
    return names


def choose_table(path: Path, headers: Mapping[str, Row], options: ReadOptions, noun: str) -> str:
    """Of a file's sheets or objects, the one that is asked for or has the column of text."""
    if options.sheet not in (None, *headers):
        raise AlcembedError(f"{path} has no {noun} {options.sheet!r}, only: {', '.join(headers)}.")
    asked = {name: row for name, row in headers.items() if options.sheet in (None, name)}
    fitting = [name for name, row in asked.items() if find_header([row], options.text) is not None]
    if not fitting:
        raise no_such_column(path, options.text, max(asked.values(), key=len, default=[]))
    if len(fitting) > 1:
        raise AlcembedError(
            f"{path} has a column {options.text!r} in the {noun}s {', '.join(fitting)}. "
            "Choose one (--sheet, sheet=, or `sheet` in `corpora`)."
        )
    return fitting[0]


def data_rows(source: object, header: Row, rows: Iterable[AnyRow]) -> Iterator[AnyRow]:
    """The rows below the header, less its repeats, which are left when files are joined."""
    rows = (row for row in rows if row != header or len(header) == 1)
    top = list(islice(rows, ROWS_SEARCHED))
    # Qualtrics adds a row of questions, and in CSV a row of codes that gives it away.
    if len(top) > 1 and str(top[1][0]).startswith('{"ImportId"'):
        del top[:2]
    elif len(top) > _LEAST_ROWS_TO_JUDGE and (words := _words_above_numbers(top)):
        raise AlcembedError(
            f"{source} seems to have an extra header row, such as a survey's questions: the row "
            f"below the names has {words[0][:40]!r} and {words[1][:40]!r} in columns of numbers "
            "or dates. Delete that row."
        )
    return chain(top, rows)


def _words_above_numbers(rows: Sequence[Row]) -> list[str]:
    """The first row's cells in the columns of numbers, if they are several and none is a number."""
    firsts = [
        str(first).strip()
        for first, *others in zip(*rows, strict=False)
        if (cells := filled(others)) and all(map(_NUMBER_OR_DATE.fullmatch, cells))
    ]
    words = [cell for cell in dict.fromkeys(firsts) if cell and cell not in MISSING]
    return words if len(words) > 1 and not any(map(_NUMBER_OR_DATE.fullmatch, words)) else []
