"""CSV and TSV files as spreadsheets, R and people save them."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from alcembed.documents.formats import read_lines
from alcembed.documents.header import (
    ROWS_SEARCHED,
    column_names,
    filled,
    find_header,
    no_such_column,
)
from alcembed.errors import AlcembedError

SEPARATORS = ",\t;|"
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')


@dataclass(frozen=True)
class DelimitedFile:
    path: Path
    encoding: str
    separator: str
    header_line: int
    names: list[str]

    def rows(self) -> Iterator[list[str]]:
        """The rows that are not empty, each as wide as the header."""
        width = len(self.names)
        rows = split_rows(self.path, self._lines, self.separator, width, self.header_line + 1)
        for line, row in rows:
            # A separator at the end of the header adds a column that rows may leave out.
            if len(row) == width - 1 and self.names[-1] == f"column_{width}":
                row.append("")
            if len(row) < width or any(map(str.strip, row[width:])):
                raise AlcembedError(
                    f"{self.path}, line {line:,}: {len(row)} fields, but the header has {width}. "
                    f"Put text that holds {self.separator!r} or a line break in double quotes."
                )
            yield row[:width]

    def _lines(self) -> Iterator[str]:
        return islice(read_lines(self.path, self.encoding), self.header_line, None)


def split_rows(
    source: object, lines: Callable[[], Iterable[str]], separator: str, width: int, start: int = 1
) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row that is not empty, with the number of its first line."""
    # Many TSV files have no quoting, and a quotation mark in their text means nothing.
    unquoted = separator == "\t" and all(
        line.count("\t") == width - 1 or not line.strip() for line in lines()
    )
    reader = csv.reader(
        lines(),
        delimiter=separator,
        skipinitialspace=not unquoted,
        quoting=csv.QUOTE_NONE if unquoted else csv.QUOTE_MINIMAL,
        strict=True,
    )
    line = start
    try:
        for row in reader:
            if any(map(str.strip, row)):
                yield line, list(map(_unquote, row)) if unquoted else row
            line = start + reader.line_num
    except csv.Error as error:
        raise AlcembedError(
            f"{source}, line {line:,}: a quoted field does not end properly ({error}). "
            'Inside one, write a quotation mark as "".'
        ) from error


def _unquote(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def open_delimited(path: Path, column: str, encoding: str) -> DelimitedFile:
    """The separator and the header's line are those that reveal a column of the given name."""
    lines = list(islice(read_lines(path, encoding), ROWS_SEARCHED))
    readings = [
        (separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))
        for line in lines
        for separator in SEPARATORS
    ]
    found = find_header([row for _, row in readings], column)
    if found is None:
        rows = [row for _, row in readings if filled(row)][: len(SEPARATORS)]
        raise no_such_column(path, column, max(rows, key=len, default=[]))
    separator, header = readings[found]
    line = found // len(SEPARATORS) + 1
    return DelimitedFile(path, encoding, separator, line, column_names(path, header))
