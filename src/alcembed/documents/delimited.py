"""CSV and TSV files as spreadsheets, R and people save them."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from alcembed.documents.formats import MAX_LINE, name_key, read_lines
from alcembed.documents.header import (
    ROWS_SEARCHED,
    column_names,
    data_rows,
    filled,
    find_header,
    no_such_column,
)
from alcembed.errors import AlcembedError

SEPARATORS = ",\t;|"
_QUOTED = re.compile(r'"(?:""|\\"(?!$)|[^"])*+"')
_COLUMN_NAME = re.compile(r"(?:[^\W\d]\S{0,39}(?: \S{1,20}){0,2})?")

# The limit is the module's own, and its default of 131,072 is below a long speech.
csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))

Cells = list[str]


def read_delimited(path: Path, column: str, encoding: str) -> tuple[str, Cells, Iterator[Cells]]:
    """The separator, names and rows. The header is the line that reveals the named column."""
    top = list(islice(read_lines(path, encoding), ROWS_SEARCHED))
    readings = _readings(top)
    if (found := find_header([row for *_, row in readings], column)) is None:
        rows = [row for *_, row in readings if filled(row)][: len(SEPARATORS) + 1]
        raise no_such_column(path, column, max(rows, key=len, default=[]))
    start, separator, header = readings[found]
    names, width = column_names(path, header), len(header)
    # R's write.table gives each row a name that the header lacks, and writes a quote as \".
    first = list(islice(filter(filled, _reader(top[start:], separator, escapechar="\\")), 5))
    may_be_r = separator == "\t" or top[start - 1].startswith('"')
    is_wider = any(filled(row[width:]) for row in first) and width not in map(len, first[:2])
    row_names = int(may_be_r and is_wider)

    def lines() -> Iterator[str]:
        return islice(read_lines(path, encoding), start, None)

    def checked() -> Iterator[Cells]:
        for line, row in split_rows(path, lines, separator, width, start + 1, row_names):
            # A separator at the end of the header adds a column that rows may leave out.
            if len(row) == width - 1 and not header[-1].strip():
                row.append("")
            if len(row) < width or any(map(str.strip, row[width:])):
                raise AlcembedError(
                    f"{path}, line {line:,}: {len(row)} fields, but the header has {width}. "
                    f"Put text that holds {separator!r} or a line break in double quotes."
                )
            yield row[:width]

    return separator, names, data_rows(path, header, checked())


def is_delimited(top: list[str], column: str) -> bool:
    """Whether a file that starts with these lines is a table, as Excel and R name some .txt."""
    word = name_key(column).partition("_")[0]
    headers = (
        [top[0], *(line if word in line.casefold() else "" for line in top[1:])] if top else []
    )
    readings = [each for each in _readings(headers) if len(filled(each[2])) > 1]
    if (found := find_header([row for *_, row in readings], column)) is not None:
        line, separator, _ = readings[found]
        # In a sentence, a space follows the comma.
        if separator != "," or ", " not in top[line - 1]:
            return True
    for line, separator, header in readings:
        if line == 1 and all(_COLUMN_NAME.fullmatch(name.strip()) for name in header):
            # The last row may be cut short with the sample.
            widths = [len(row) for row in _reader(top[1:], separator) if row][:-1]
            if len(widths) > 2 and set(widths) in ({len(header)}, {len(header) + 1}):
                return f"{separator} " not in top[0] or found is not None
    return False


def _readings(lines: list[str]) -> list[tuple[int, str, Cells]]:
    """Each line's number and cells by each separator. R may part quoted names by spaces."""
    return [
        (number, separator, next(_reader([line], separator), []))
        for number, line in enumerate(lines, start=1)
        if line
        for separator in SEPARATORS + " " * bool(re.fullmatch(r'"[^"]*"( "[^"]*")+\s*', line))
    ]


def _reader(lines: Iterable[str], separator: str, escapechar: str | None = None) -> Iterator[Cells]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, escapechar=escapechar)


def split_rows(
    source: object,
    lines: Callable[[], Iterable[str]],
    separator: str,
    width: int,
    start: int = 1,
    row_names: int = 0,
) -> Iterator[tuple[int, Cells]]:
    """The cells of each row that is not empty, with the number of its first line."""
    # Many TSV files have no quoting, and a quotation mark in their text means nothing.
    unquoted = separator == "\t" and all(
        line.rstrip().count("\t") < width + row_names <= line.count("\t") + 1 or not line.strip()
        for line in lines()
    )
    reader = csv.reader(
        lines(),
        delimiter=separator,
        skipinitialspace=not unquoted,
        quoting=csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
        escapechar="\\" if row_names and not unquoted else None,
        strict=True,
    )
    line, recent = start, deque[Cells](maxlen=ROWS_SEARCHED)
    try:
        for row in reader:
            following = start + reader.line_num
            if any(map(str.strip, row)):
                recent.append(row)
                if following > line + 1 and _swallows_rows(recent, separator):
                    raise csv.Error(f"it runs over the rows down to line {following - 1:,}")
                yield line, list(map(_unquote, row[row_names:])) if unquoted else row[row_names:]
            line = following
    except csv.Error as error:
        raise AlcembedError(
            f"{source}, line {line:,}: a quoted field does not end properly ({error}). Put text "
            'that has a quotation mark in double quotes, and write the mark itself as "".'
        ) from error


def _unquote(cell: str) -> str:
    if cell.startswith('"') and _QUOTED.fullmatch(cell):
        return cell[1:-1].replace('""', '"').replace('\\"', '"')
    return cell


def _swallows_rows(recent: deque[Cells], separator: str) -> bool:
    """Whether a cell of the last row is really rows between two stray quotation marks.

    Then each of its lines is as wide as a row, and the cells around the text look as they do above.
    """
    row = recent[-1]
    column = max(range(len(row)), key=lambda i: row[i].count("\n"))
    lines = separator.join(row).split("\n")
    pieces = [line.split(separator) for line in lines if line.strip()]
    if len(pieces) < 2 or any(len(cells) < len(row) for cells in pieces):
        return False
    others = [*range(column), *range(column + 1 - len(row), 0)]
    seen = {(i, _shape(each[i])) for each in recent if len(each) == len(row) for i in others}
    return any(
        2 * sum((i, _shape(cells[i])) in seen for i in others) > len(others)
        # In running text, a space or the rest of a number follows the comma.
        and not (len(row) == 2 and re.match(r" |\d", cells[1]) and column)
        for cells in (pieces[1:] if column else pieces[:-1])
    )


def _shape(cell: str) -> str:
    return re.sub(r"-?\d+", "0", cell.strip())
