"""Writing a table so that no program ever runs its text as a formula or a command."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from alcembed.documents.latex import to_latex
from alcembed.documents.printed import Printed
from alcembed.documents.statistical_files import write_rds, write_stata
from alcembed.documents.word_table import word_library, write_word
from alcembed.errors import AlcembedError
from alcembed.runtime.files import atomic

FOR_PRINT = (".tex", ".docx")
SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".dta", ".rds", *FOR_PRINT)
EXCEL_ROWS = 1_048_575
EXCEL_CHARACTERS = 32_767
_FORMULA_STARTS = ("=", "+", "-", "@")


def check_table_path(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise AlcembedError(f"Cannot write a table as {path.name}: use {', '.join(SUFFIXES)}.")
    if path.suffix.lower() == ".docx":
        word_library()


def write_printed(table: Printed, path: Path) -> None:
    with atomic(path) as scratch:
        if path.suffix.lower() == ".tex":
            scratch.write_text(to_latex(table, path.stem), "utf-8")
        else:
            write_word(table, scratch)


def write_table(
    frame: pd.DataFrame,
    path: Path,
    labels: Mapping[str, str] | None = None,
    caption: str = "",
    notes: Sequence[str] = (),
) -> None:
    """Write `frame` without its index, in the format that the suffix names.

    Stata's and R's files have room for the columns' `labels`, a `caption` and, in R, `notes`.
    """
    check_table_path(path)
    suffix, labels = path.suffix.lower(), labels or {}
    if suffix in FOR_PRINT:
        return write_printed(Printed.of(frame), path)
    with atomic(path) as scratch:
        if suffix == ".dta":
            write_stata(frame, scratch, labels, caption)
        elif suffix == ".rds":
            described = [labels.get(name, str(name)) for name in frame]
            extras = {"labels": described, "caption": [caption], "notes": list(notes)}
            write_rds(frame, scratch, extras if labels else {})
        elif suffix == ".parquet":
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
