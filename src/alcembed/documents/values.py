"""Turning a file's cells into numbers, labels and missing values."""

import re
import unicodedata

import numpy as np
import pandas as pd

MISSING = frozenset({"", "-", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"})

# A leading zero or more digits than a float holds mark a code, which must stay as it is.
_WHOLE = r"[-+]?(?:0|[1-9]\d{0,14})"
_POINT_NUMBER = re.compile(rf"(?:{_WHOLE}(?:\.\d*)?|[-+]?\.\d+)(?:[eE][-+]?\d+)?")
_COMMA_NUMBER = re.compile(rf"{_WHOLE}(?:,\d+)?(?:[eE][-+]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[-+]?(?:[1-9]\d{0,2}[.,]\d{3}|\d+)")


def typed(column: pd.Series, semicolons: bool) -> pd.Series:
    """Numbers if every cell is plainly one, and else labels in one spelling.

    A column such as `1,964` stays text, so that a formula that uses it can say why.
    """
    if column.dtype != object and not pd.api.types.is_string_dtype(column):
        return column
    codes, cells = pd.factorize(column.map(_written, na_action="ignore"))
    labels = [None if cell in MISSING else cell for cell in map(_tidy, cells)]
    numbers = _numbers([label for label in labels if label is not None], semicolons)
    if numbers is None:
        return pd.Series(np.array([*labels, None], dtype=object)[codes], dtype=object)
    found = [np.nan if label is None else numbers[label] for label in labels]
    values = pd.Series(np.array([*found, np.nan])[codes])
    whole = all(number.is_integer() and abs(number) < 2**53 for number in numbers.values())
    return values.astype("Int64") if whole else values


def _written(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def _tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).split())


def _numbers(labels: list[str], semicolons: bool) -> dict[str, float] | None:
    plain = {label: label.replace("−", "-") for label in labels}
    cells = plain.values()
    has_comma = any("," in cell for cell in cells)
    # Where semicolons separate, the point may group thousands.
    if (has_comma or (semicolons and any("." in cell for cell in cells))) and all(
        map(_MAYBE_THOUSANDS.fullmatch, cells)
    ):
        return None
    if not all(map((_COMMA_NUMBER if has_comma else _POINT_NUMBER).fullmatch, cells)):
        return None
    return {label: float(cell.replace(",", ".")) for label, cell in plain.items()}
