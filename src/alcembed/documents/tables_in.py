"""One reader for each format of table. Each yields the rows in parts, with the text as `text`."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from alcembed.documents.delimited import open_delimited
from alcembed.documents.formats import Format, ReadOptions, metadata_file, name_key, read_lines
from alcembed.documents.header import (
    ROWS_SEARCHED,
    column_names,
    filled,
    find_header,
    no_such_column,
)
from alcembed.errors import AlcembedError

TEXT = "text"
ROWS_A_PART = 20_000
_TRANSCRIBERS_NOTE = re.compile(r"\[\[[^\[\]]*\]\]")

Parts = Iterator[pd.DataFrame]


def read_table(path: Path, kind: Format, options: ReadOptions) -> Parts:
    readers = {
        "delimited": _read_delimited,
        "excel": _read_excel,
        "parquet": _read_parquet,
        "json": _read_json,
        "parlamint": _read_parlamint,
    }
    for part in readers[kind](path, options):
        yield with_text(part, TEXT if kind == "parlamint" else options.text, path)


def with_text(frame: pd.DataFrame, column: str, source: object) -> pd.DataFrame:
    """A copy in which the column of text is named `text` and holds nothing but strings."""
    names = column_names(source, list(frame.columns))
    matching = [name for name in names if name == column] or [
        name for name in names if name_key(name) == name_key(column)
    ]
    if not matching:
        raise no_such_column(source, column, names)
    frame = frame.set_axis(names, axis="columns").reset_index(drop=True)
    texts = [_as_text(cell, source) for cell in frame.pop(matching[0]).tolist()]
    frame = frame.rename(columns={TEXT: "other_text"})
    frame[TEXT] = pd.Series(texts, dtype=object)
    return frame


def _as_text(cell: Any, source: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bytes) or not pd.api.types.is_scalar(cell):
        raise AlcembedError(
            f"{source}: a document must be one string, not {type(cell).__name__}. "
            "Join tokens with spaces, and decode bytes."
        )
    return "" if pd.isna(cell) else str(cell)


def _in_parts(rows: Iterable[Any], names: list[str] | None = None) -> Parts:
    remaining = iter(rows)
    while part := list(islice(remaining, ROWS_A_PART)):
        yield pd.DataFrame(part, columns=names, dtype=object)


def _read_delimited(path: Path, options: ReadOptions) -> Parts:
    file = open_delimited(path, options.text, options.encoding)
    for part in _in_parts(file.rows(), file.names):
        part.attrs["separator"] = file.separator
        yield part


def _read_excel(path: Path, options: ReadOptions) -> Parts:
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        if options.sheet not in (None, *book.sheet_names):
            raise AlcembedError(
                f"{path} has no sheet {options.sheet!r}, only: {', '.join(book.sheet_names)}."
            )
        names = [options.sheet] if options.sheet else book.sheet_names
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in names
        }
    except CalamineError as error:
        raise AlcembedError(f"{path} does not open as a workbook ({error}).") from error
    headers = {
        name: header
        for name, rows in sheets.items()
        if (header := find_header(rows[:ROWS_SEARCHED], options.text)) is not None
    }
    if not headers:
        tops = (row for rows in sheets.values() for row in rows[:ROWS_SEARCHED])
        raise no_such_column(path, options.text, max(map(filled, tops), key=len, default=[]))
    if len(headers) > 1:
        raise AlcembedError(
            f"{path} has a column {options.text!r} in the sheets {', '.join(headers)}. "
            "Choose one (--sheet or sheet=)."
        )
    [(name, header)] = headers.items()
    rows = sheets[name]
    yield from _in_parts(filter(filled, rows[header + 1 :]), column_names(path, rows[header]))


def _read_parquet(path: Path, _: ReadOptions) -> Parts:
    try:
        for batch in pq.ParquetFile(path).iter_batches(ROWS_A_PART):
            yield batch.to_pandas(ignore_metadata=True)
    except pa.ArrowException as error:
        raise AlcembedError(f"{path} does not open as Parquet ({error}).") from error


def _read_json(path: Path, options: ReadOptions) -> Parts:
    yield from _in_parts(_json_records(path, options.encoding))


def _json_records(path: Path, encoding: str) -> Iterator[dict[str, Any]]:
    lines = read_lines(path, encoding)
    for number, line in enumerate(lines, start=1):
        if line.isspace():
            continue
        is_array = line.lstrip().startswith("[")
        try:
            records = json.loads("".join(chain([line], lines)) if is_array else line.rstrip())
        except json.JSONDecodeError as error:
            raise AlcembedError(
                f"{path}, line {number + error.lineno - 1:,}: {error.msg}. "
                "Write one JSON object a line, or one array of objects."
            ) from error
        except (RecursionError, ValueError) as error:
            raise AlcembedError(f"{path}, line {number:,}: too deep or too long.") from error
        for record in records if is_array else [records]:
            if not isinstance(record, dict):
                raise AlcembedError(f'{path}, line {number:,}: not an object like {{"text": ...}}.')
            yield record


def _read_parlamint(path: Path, options: ReadOptions) -> Parts:
    beside = metadata_file(path)
    assert beside is not None
    table = open_delimited(beside, "ID", options.encoding)
    key = [name_key(name) for name in table.names].index("id")
    metadata = {row[key].strip(): row for row in table.rows()}

    def speeches() -> Iterator[list[str]]:
        for number, line in enumerate(read_lines(path, options.encoding), start=1):
            if line.isspace():
                continue
            identifier, _, speech = line.partition("\t")
            if (row := metadata.get(identifier.strip())) is None:
                raise AlcembedError(
                    f"{path}, line {number:,}: {beside.name} has no ID {identifier[:60].strip()!r}."
                )
            yield [*row, _TRANSCRIBERS_NOTE.sub(" ", speech).strip()]

    yield from _in_parts(speeches(), [*table.names, TEXT])
