"""Turning a file's cells into numbers, labels and missing values."""

import re
import unicodedata

import numpy as np
import pandas as pd

MISSING = frozenset({"", "-", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"})

# A leading zero or more digits than a float holds mark a code, which must stay as it is.
_CODE = re.compile(r"[-+]?(?:0\d|\d{16})")
_MAYBE_THOUSANDS = re.compile(r"[-+]?(?:[1-9]\d{0,2}[.,]\d{3}|\d+)")


def typed(column: pd.Series, semicolons: bool) -> pd.Series:
    """Numbers if every cell is plainly one, and else labels in one spelling.

    A column such as `1,964` stays text, so that a formula that uses it can say why.
    """
    if column.dtype != object and not pd.api.types.is_string_dtype(column):
        return column
    codes, cells = pd.factorize(column.map(_written, na_action="ignore"))
    labels = pd.Series(
        [None if cell in MISSING else cell for cell in map(_tidy, cells)], dtype=object
    )
    numbers = _numbers(labels.dropna(), semicolons)
    # A code of -1 stands for a missing cell, and finds no row.
    return (labels if numbers is None else numbers).reindex(codes).reset_index(drop=True)


def _written(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).split())


def _numbers(labels: pd.Series, semicolons: bool) -> pd.Series | None:
    cells = labels.astype(str).str.replace("−", "-")
    commas, points = (cells.str.contains(mark, regex=False).any() for mark in ",.")
    # Where semicolons separate, the point may group thousands.
    unclear = (commas or (semicolons and points)) and cells.str.fullmatch(_MAYBE_THOUSANDS).all()
    if unclear or (commas and points) or cells.str.match(_CODE).any():
        return None
    numbers = pd.to_numeric(cells.str.replace(",", "."), errors="coerce").astype(float)
    if not np.isfinite(numbers).all():
        return None
    return (
        numbers.astype("Int64") if ((numbers % 1 == 0) & (numbers.abs() < 2**53)).all() else numbers
    )
