"""One reader for each format of table. Each yields the rows in parts, with the text as `text`.

Cells that a file holds without a type are objects. A column of any other type is final.
"""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineWorkbook

from alcembed.documents.delimited import read_delimited
from alcembed.documents.formats import TEXT, Format, ReadOptions, name_key, opening, read_lines
from alcembed.documents.header import (
    ROWS_SEARCHED,
    Row,
    choose_table,
    column_names,
    data_rows,
    filled,
    find_header,
    no_such_column,
)
from alcembed.documents.parlamint import read_parlamint
from alcembed.documents.values import with_labels
from alcembed.errors import AlcembedError, import_extra

ROWS_A_PART = 20_000

Parts = Iterator[pd.DataFrame]


def read_table(path: Path, kind: Format, options: ReadOptions) -> Parts:
    readers = {
        "delimited": _read_delimited,
        "excel": _read_excel,
        "json": _read_json,
        "parquet": _read_parquet,
        "feather": _read_feather,
        "r": _read_r,
        "stata": _read_labelled,
        "spss": _read_labelled,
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


def _in_parts(rows: Iterable[Any], names: list[str] | None = None, separator: str = "") -> Parts:
    remaining = iter(rows)
    while part := list(islice(remaining, ROWS_A_PART)):
        frame = pd.DataFrame(part, columns=names, dtype=object)
        frame.attrs["separator"] = separator
        yield frame


def _read_delimited(path: Path, options: ReadOptions) -> Parts:
    separator, names, rows = read_delimited(path, options.text, options.encoding)
    return _in_parts(rows, names, separator)


def _read_parlamint(path: Path, options: ReadOptions) -> Parts:
    names, rows = read_parlamint(path, options.encoding)
    return _in_parts(rows, names, "\t")


def _read_excel(path: Path, options: ReadOptions) -> Parts:
    with opening(path, "a workbook", "Save it again as .xlsx."), path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in book.sheet_names
        }
    headers: dict[str, Row] = {}
    for name, rows in sheets.items():
        top = rows[:ROWS_SEARCHED]
        if (found := find_header(top, options.text)) is not None:
            headers[name], sheets[name] = top[found], rows[found + 1 :]
        else:
            headers[name] = max(map(filled, top), key=len, default=[])
    name = choose_table(path, headers, options, "sheet")
    body = data_rows(path, headers[name], filter(filled, sheets[name]))
    return _in_parts(body, column_names(path, headers[name]))


def _read_parquet(path: Path, _: ReadOptions) -> Parts:
    with opening(path, "Parquet", "Write it again."), pq.ParquetFile(path) as file:
        for batch in file.iter_batches(ROWS_A_PART):
            yield _from_arrow(batch, path)


def _read_feather(path: Path, _: ReadOptions) -> Parts:
    with opening(path, "Feather", "Write it as Parquet."), pa.ipc.open_file(path) as file:
        for number in range(file.num_record_batches):
            yield _from_arrow(file.get_batch(number), path)


def _from_arrow(batch: pa.RecordBatch, path: Path) -> pd.DataFrame:
    """A partitioned table keeps some columns in the names of its folders, as `year=2020`."""
    frame = batch.to_pandas(ignore_metadata=True, integer_object_nulls=True).convert_dtypes()
    for name, equals, value in (part.partition("=") for part in path.absolute().parent.parts):
        if equals and unquote(name) not in frame:
            label = None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            frame[unquote(name)] = pd.Series([label] * len(frame), dtype=object)
    return frame


def _read_r(path: Path, options: ReadOptions) -> Parts:
    # It brings xarray, which is slow to import.
    from alcembed.documents.r_files import read_r

    yield read_r(path, options).convert_dtypes()


def _read_labelled(path: Path, options: ReadOptions) -> Parts:
    """Stata and SPSS. A column gives its labels, and keeps its numbers as NAME_code."""
    readstat = import_extra("pyreadstat", "files", f"Reading {path.name}")
    is_stata = path.suffix.lower() == ".dta"
    encoding = None if options.encoding == ReadOptions.encoding else options.encoding
    with opening(path, "Stata data" if is_stata else "SPSS data", "Save it again, or as CSV."):
        read = readstat.read_dta if is_stata else readstat.read_sav
        frame, about = read(str(path), dates_as_pandas_datetime=True, encoding=encoding)
    for name, labels in about.variable_value_labels.items():
        # Labels may be for missing values alone, and then the column stays one of numbers.
        if frame[name].isin(labels).any():
            frame[f"{name}_code"] = frame.get(f"{name}_code", frame[name])
            frame[name] = with_labels(frame[name], labels)
    yield frame.convert_dtypes()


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
