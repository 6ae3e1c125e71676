"""Turning a file's cells into numbers, labels and missing values."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from alcembed.documents.formats import MISSING

# A leading zero or more digits than a float holds mark a code, which must stay as it is.
_CODE = re.compile(r"[-+]?(?:0\d|\d{16})")
_MAYBE_THOUSANDS = re.compile(r"[-+]?(?:[1-9]\d{0,2}[.,]\d{3}|\d+)")
_ASCII = str.maketrans("−－．０１２３４５６７８９", "--.0123456789")
_CELLS_TRIED_FIRST = 20


def typed(column: pd.Series, missing: Collection[str], points_may_group: bool) -> pd.Series:
    """Numbers if every cell is plainly one, and else labels as they were typed.

    A column such as `1,964` stays text, so that a formula that uses it can say why.
    """
    if pd.api.types.infer_dtype(column) != "string":
        column = column.map(written, na_action="ignore")
    codes, cells = pd.factorize(column)
    labels = pd.Series([_tidy(cell) for cell in cells.tolist()], dtype=object)
    # Among numbers, NA is no label.
    present = labels[~labels.isin(["", *MISSING, *missing])]
    values = _numbers(present, points_may_group)
    if values is None or present.empty:
        values = labels[~labels.isin(["", *missing])]
    # A missing cell finds no row.
    return values.reindex(codes).reset_index(drop=True)


def with_labels(codes: pd.Series, labels: Mapping[Any, str]) -> pd.Categorical:
    """The labels in the order of their codes. A code without a label stands for itself."""
    names = {code: labels.get(code) or written(code) for code in sorted(codes.dropna().unique())}
    return pd.Categorical(codes.map(names), categories=list(dict.fromkeys(names.values())))


def written(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).split())


def _numbers(labels: pd.Series, points_may_group: bool) -> pd.Series | None:
    if _parsed(_in_ascii(labels.iloc[:_CELLS_TRIED_FIRST])).isna().any():
        return None
    cells = _in_ascii(labels)
    commas, points = (cells.str.contains(mark, regex=False).any() for mark in ",.")
    may_group = commas or (points and points_may_group)
    unclear = may_group and cells.str.fullmatch(_MAYBE_THOUSANDS).all()
    if unclear or (commas and points) or cells.str.match(_CODE).any():
        return None
    numbers = _parsed(cells)
    # Sections 1.1 and 1.10 are two labels, whereas 2 and 2.0 are one number.
    decimal = cells.str.fullmatch(r"\d+[.,]\d*[1-9]\d*")
    if not np.isfinite(numbers).all() or numbers[decimal].nunique() < cells[decimal].nunique():
        return None
    return (
        numbers.astype("Int64") if ((numbers % 1 == 0) & (numbers.abs() < 2**53)).all() else numbers
    )


def _in_ascii(labels: pd.Series) -> pd.Series:
    return labels.map(lambda cell: cell if cell.isascii() else cell.translate(_ASCII)).astype(str)


def _parsed(cells: pd.Series) -> pd.Series:
    return pd.to_numeric(cells.str.replace(",", "."), errors="coerce").astype(float)
