"""Writing a table so that a spreadsheet never runs its text as a formula."""

from pathlib import Path

import pandas as pd

from alcembed.errors import AlcembedError
from alcembed.runtime.files import atomic

SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl")
EXCEL_ROWS = 1_048_575
EXCEL_CHARACTERS = 32_767
_FORMULA_STARTS = ("=", "+", "-", "@")


def check_table_path(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise AlcembedError(f"Cannot write a table as {path.name}: use {', '.join(SUFFIXES)}.")


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """Write `frame` without its index, in the format that the suffix names."""
    check_table_path(path)
    suffix = path.suffix.lower()
    with atomic(path) as scratch:
        if suffix == ".parquet":
            frame.to_parquet(scratch, index=False)
        elif suffix == ".jsonl":
            frame.to_json(
                scratch, orient="records", lines=True, force_ascii=False, date_format="iso"
            )
        elif suffix == ".xlsx":
            _write_excel(frame, scratch)
        else:
            # Excel takes a file for UTF-8 only if it starts with a byte-order mark. With CRLF as
            # the line end, a bare CR in a cell is quoted too, and cannot start a new row.
            _without_formulas(frame).to_csv(
                scratch,
                sep="," if suffix == ".csv" else "\t",
                index=False,
                encoding="utf-8-sig",
                lineterminator="\r\n",
            )


def _write_excel(frame: pd.DataFrame, path: Path) -> None:
    if len(frame) > EXCEL_ROWS or any(
        isinstance(cell, str) and len(cell) > EXCEL_CHARACTERS
        for cell in frame.select_dtypes(exclude="number").to_numpy().flat
    ):
        raise AlcembedError(
            f"An Excel sheet holds {EXCEL_ROWS:,} rows and {EXCEL_CHARACTERS:,} characters a "
            "cell, and this table has more. Write it as .csv or .parquet."
        )
    # A cell cannot hold a time zone.
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("datetimetz"), str))
    with path.open("wb") as file, pd.ExcelWriter(file, engine="xlsxwriter") as writer:
        sheet = writer.book.add_worksheet("Sheet1")
        sheet.add_write_handler(str, lambda _, *cell: sheet.write_string(*cell) if cell[2] else 0)
        frame.to_excel(writer, index=False)


def _without_formulas(frame: pd.DataFrame) -> pd.DataFrame:
    safe = frame.copy()
    for name in frame.select_dtypes(exclude=["number", "bool"]):
        safe[name] = frame[name].astype(object).map(_as_text)
    return safe.rename(columns=_as_text)


def _as_text(cell: object) -> object:
    if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS):
        return f"'{cell}"
    return cell
