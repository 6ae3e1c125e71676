"""A table as a data file of Stata or R."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from alcembed.documents.printed import as_text

_STATA_NAME = 32
_STATA_LABEL = 80
_SECONDS_A_DAY = 86_400
_LARGEST_INTEGER = 2_147_483_620


def write_stata(frame: pd.DataFrame, path: Path, labels: Mapping[str, str], title: str) -> None:
    """Stata has no infinity, but its missing value also counts as larger than any number."""
    names, columns, described = list[str](), [], {}
    for name, column in _plain(frame).items():
        names.append(short := _stata_name(str(name), names))
        described[short] = labels.get(str(name), str(name))[:_STATA_LABEL]
        if column.dtype == object or isinstance(column.dtype, pd.CategoricalDtype):
            column = column.astype(object).fillna("")
        elif column.dtype.kind == "f":
            column = column.where(np.isfinite(column))
        columns.append(column.rename(short))
    table = pd.concat(columns, axis="columns")
    table.to_stata(
        path,
        write_index=False,
        version=118,
        convert_dates={name: "td" for name in table if _holds_days(table[name])},
        data_label=title[:_STATA_LABEL],
        variable_labels=described,
    )


def write_rds(frame: pd.DataFrame, path: Path, attributes: Mapping[str, list[str]]) -> None:
    """A data frame, with `attributes` for R's `attr`."""
    # It brings xarray, which is slow to import.
    import rdata
    from rdata.conversion import ConverterFromPythonToR
    from rdata.missing import R_FLOAT_NA, R_INT_NA

    converter = ConverterFromPythonToR()

    def classed(vector: Any, own: dict[str, Any]) -> Any:
        vector.info.object = vector.info.attributes = True
        vector.attributes = converter.convert_to_r_attributes(own)
        return vector

    def converted(column: pd.Series) -> Any:
        values, own = column.to_numpy(), dict[str, Any]()
        if isinstance(column.dtype, pd.CategoricalDtype):
            codes = column.cat.codes.to_numpy(np.int32)
            values = np.ma.array(codes + 1, mask=codes < 0, fill_value=R_INT_NA)
            own = {"levels": column.cat.categories.to_numpy(object), "class": "factor"}
        elif column.dtype.kind == "M":
            values = (values - np.datetime64(0, "s")) / np.timedelta64(1, "s")
            own = {"class": np.array(["POSIXct", "POSIXt"]), "tzone": "UTC"}
            if _holds_days(column):
                values, own = values / _SECONDS_A_DAY, {"class": "Date"}
        if values.dtype.kind == "f":
            values = np.where(np.isnan(values), R_FLOAT_NA, values)
        vector = converter.convert_to_r_object(values)
        return classed(vector, own) if own else vector

    stored = converter.convert_to_r_data([])
    stored.object.value = [converted(column) for _, column in _plain(frame).items()]
    own = {
        "names": np.array(list(map(str, frame)), object),
        "class": "data.frame",
        "row.names": np.arange(1, len(frame) + 1, dtype=np.int32),
    }
    classed(stored.object, own | {name: np.array(v, object) for name, v in attributes.items()})
    rdata.unparser.unparse_file(path, stored, file_type="rds")


def _plain(frame: pd.DataFrame) -> pd.DataFrame:
    """Only what both programs have: 32-bit integers, doubles, booleans, times, factors and text."""
    columns = [_plain_column(column) for _, column in frame.reset_index(drop=True).items()]
    return pd.concat(columns, axis="columns")


def _plain_column(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.rename_categories(_text)
    if pd.api.types.infer_dtype(column) == "date":
        column = pd.to_datetime(column)
    kind, is_whole = column.dtype.kind, column.notna().all()
    if kind == "M":
        return column.dt.tz_localize(None)
    if kind == "b" and is_whole:
        return column.astype(bool)
    if kind in "iu" and is_whole and column.between(-_LARGEST_INTEGER, _LARGEST_INTEGER).all():
        return column.astype(np.int32)
    # A long id, such as a tweet's, would lose its last digits as a double.
    if kind in "fb" or (kind in "iu" and column.dropna().between(-(2**53), 2**53).all()):
        return column.astype(np.float64)
    cells = column.astype(object)
    return pd.Series([_text(cell) or None for cell in cells], name=column.name, dtype=object)


def _text(cell: object) -> str:
    """A zero byte ends a string in both programs."""
    return as_text(cell).replace("\0", "")


def _holds_days(column: pd.Series) -> bool:
    return column.dtype.kind == "M" and column.equals(column.dt.normalize())


def _stata_name(name: str, taken: list[str]) -> str:
    stem = re.sub(r"^(?=\d|$)", "_", re.sub(r"\W", "_", name))
    if stem in pd.io.stata.StataParser().RESERVED_WORDS:
        stem = f"_{stem}"
    endings = ("", *(f"_{i}" for i in range(2, len(taken) + 2)))
    names = (stem[: _STATA_NAME - len(ending)] + ending for ending in endings)
    return next(name for name in names if name not in taken)
