"""Data frames and quanteda corpora in R's own files."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rdata.conversion import DEFAULT_CLASS_MAP, SimpleConverter, convert_attrs, convert_char
from rdata.parser import RObject, RObjectType, parse_file

from alcembed.documents.formats import TEXT, ReadOptions, opening, suffix_of
from alcembed.documents.header import choose_table
from alcembed.documents.values import with_labels
from alcembed.errors import AlcembedError

_REMEDY = "In R, write one with saveRDS(as.data.frame(x), file)."
# A saved workspace also holds code, which need not be understood.
_CODE = (RObjectType.CLO, RObjectType.ENV, RObjectType.LANG, RObjectType.BCODE)

Attributes = Mapping[str, Any]


def read_r(path: Path, options: ReadOptions) -> pd.DataFrame:
    # rdata warns of each class that it gives as the plain vector or data frame beneath.
    with opening(path, "R data", _REMEDY), warnings.catch_warnings(action="ignore"):
        parsed = parse_file(path)
        encoding = options.encoding if options.encoding != ReadOptions.encoding else None
        converter = _Converter(_CLASSES, default_encoding=encoding or _encoding(parsed.extra))
        stored = converter.convert(parsed.object)
    objects = stored if suffix_of(path) != ".rds" else {options.sheet or path.stem: stored}
    tables = {name: each for name, each in objects.items() if isinstance(each, pd.DataFrame)}
    for name, each in objects.items():
        is_texts = isinstance(each, np.ndarray) and each.dtype == object
        if is_texts and (len(objects) == 1 or name == options.sheet):
            tables[name] = pd.DataFrame({options.text: each})
    if not tables:
        raise AlcembedError(f"{path} holds no data frame, quanteda corpus or texts. {_REMEDY}")
    headers = {str(name): list(table) for name, table in tables.items()}
    return tables[choose_table(path, headers, options, "table")]


def _encoding(extra: Any) -> str:
    """An R that runs without a locale states ASCII, and then writes the bytes that it was given."""
    return "utf-8" if extra.encoding in (None, "ANSI_X3.4-1968", "US-ASCII") else extra.encoding


class _Converter(SimpleConverter):
    def _convert_next(self, data: Any) -> Any:
        if data.info.type in _CODE:
            return None
        if data.info.type is RObjectType.STR:
            return self._strings(data)
        return super()._convert_next(data)

    def _strings(self, vector: RObject) -> Any:
        """rdata's own arrays give every speech the room of the longest."""
        cells = [
            convert_char(cell, default_encoding=self.default_encoding) for cell in vector.value
        ]
        if any(isinstance(cell, bytes) for cell in cells):
            raise ValueError(f"text that is not {self.default_encoding}: name its encoding")
        strings = np.array(cells, dtype=object)
        attributes = convert_attrs(vector, self._convert_next)
        if "corpus" in attributes.get("class", ()) and "docvars" in attributes:
            return attributes["docvars"].assign(**{TEXT: strings})
        return strings


def _numbers(vector: Any) -> np.ndarray:
    return np.ma.filled(np.ma.asarray(vector, dtype=float), np.nan)


def _factor(codes: Any, attributes: Attributes) -> Any:
    # A level may itself be NA, which pandas does not allow.
    levels = pd.Categorical(attributes["levels"], pd.Index(attributes["levels"]).dropna().unique())
    return levels.take(np.ma.filled(np.ma.asarray(codes), 0) - 1, allow_fill=True)


def _date(days: Any, _: Attributes) -> Any:
    return pd.to_datetime(np.floor(_numbers(days)).astype("datetime64[D]")).array


def _time(seconds: Any, attributes: Attributes) -> Any:
    """The time on the clock, as R shows it: in the stored zone, or else in this computer's."""
    times = pd.to_datetime(np.floor(_numbers(seconds)).astype("datetime64[s]"), utc=True)
    return times.tz_convert(f"dateutil/{attributes.get('tzone', [''])[0]}").tz_localize(None).array


def _labelled(codes: Any, attributes: Attributes) -> Any:
    if "labels" not in attributes:
        return codes
    names = {code: name for name, code in attributes["labels"].to_series().items()}
    return with_labels(pd.Series(codes), names)


_CLASSES = {
    **DEFAULT_CLASS_MAP,
    "factor": _factor,
    "ordered": _factor,
    "Date": _date,
    "POSIXct": _time,
    "haven_labelled": _labelled,
}
