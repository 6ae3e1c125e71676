"""Covariates that the user adds after reading, by an expression or from another table."""

import keyword
import os
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from alcembed.analysis.search.covariates import Covariates, tidied
from alcembed.analysis.search.dates import periods
from alcembed.documents.formats import TEXT, ReadOptions, name_key
from alcembed.documents.frame import read_documents
from alcembed.documents.printed import as_text
from alcembed.errors import AlcembedError
from alcembed.model.nearest import Indices

# In Python code: strings are skipped, and a name that is no function, module or keyword is data.
_VARIABLE = re.compile(r"""'[^']*'|"[^"]*"|`([^`]*)`|(?<![\w.])([^\W\d]\w*+)(?![(.]|=[^=])""")
_COMPARED_WITH_A_DATE = r"""(?<!\w)`?{0}`?\s*[<>=!]=?\s*['"]{1}|{1}['"]\s*[<>=!]=?\s*`?{0}(?!\w)"""
_DATE = r"\d{4}-\d\d-\d\d"


def assigned(covariates: Covariates, name: str, value: Any, documents: Indices) -> pd.Series:
    """From an expression, a function of the documents' table, or a value a document or a hit.

    `documents` are those of the hits. Only values that differ within one stay a value a hit.
    """
    if name_key(name) == TEXT:
        raise AlcembedError(f"{name} is the documents' own column. Choose another name.")
    if isinstance(value, str):
        return _evaluated(covariates, value)
    values = pd.Series(value(covariates.frame.copy()) if callable(value) else value)
    values, size = values.reset_index(drop=True), len(covariates.frame)
    is_ambiguous = len(documents) == size and (documents != np.arange(size)).any()
    if len(values) == size and (callable(value) or not is_ambiguous):
        return values
    if len(values) != len(documents) or is_ambiguous or callable(value):
        raise AlcembedError(
            f"{name} has {len(values):,} values, and there are {size:,} documents. "
            "It must be clear which documents or hits they belong to. Give an expression such as "
            '"year >= 2020", a function of the documents\' table, or use join.'
        )
    if (values.groupby(documents).nunique(dropna=False) > 1).any():
        return values
    first = ~pd.Index(documents).duplicated()
    return _nullable(values[first].set_axis(documents[first])).reindex(range(size))


def variables_in(code: str) -> set[str]:
    found = _VARIABLE.findall(code)
    return {quoted or bare for quoted, bare in found if not keyword.iskeyword(bare)} - {""}


def _evaluated(covariates: Covariates, expression: str) -> pd.Series:
    columns = {}
    for name in variables_in(expression):
        column = covariates.column(name)
        if re.search(_COMPARED_WITH_A_DATE.format(re.escape(name), _DATE), expression):
            days = periods(column, "day", covariates.date_format, covariates.language)
            column = pd.to_datetime(days)
        elif name_key(name) == "year" and column.dropna().astype(str).str.isdigit().all():
            column = pd.to_numeric(column)
        columns[name] = column
    frame = pd.DataFrame(columns)
    try:
        values = pd.Series(frame.eval(expression, engine="python", local_dict={}), frame.index)
    except Exception as error:  # An expression raises whatever Python happens to meet.
        raise AlcembedError(f"The expression {expression!r} does not work: {error}") from error
    if not columns:
        raise AlcembedError(f"The expression {expression!r} names no column.")
    # A comparison with a missing value is False, which would pass for an answer.
    return _nullable(values).where(frame.notna().all(axis="columns"))


def joined(
    covariates: Covariates,
    table: pd.DataFrame | str | os.PathLike[str],
    on: list[str],
    reading: ReadOptions,
) -> pd.DataFrame:
    """The table's other columns. A document whose key it lacks has missing values in them."""
    if not on:
        raise AlcembedError("Name the column that both tables have (--on or on=).")
    # The reader wants a column of text, and a key is compared as text.
    try:
        table = read_documents(table, replace(reading, text=on[0])).rename(columns={TEXT: on[0]})
    except AlcembedError as error:
        cause = str(error).partition(" Name the column of text")[0]
        raise AlcembedError(f"Cannot join by {on[0]}. {cause}") from error
    other = Covariates(table.rename(columns=str))
    ours, theirs = [], []
    for name in on:
        mine, their = covariates.column(name), tidied(other.column(name))
        if mine.dtype.kind in "iuf":
            their = pd.to_numeric(their, errors="coerce")
        ours.append(_key(mine))
        theirs.append(_key(their))
    names = [name for name in other.names if name_key(name) not in map(name_key, on)]
    if not names:
        raise AlcembedError(f"The table has no column to add, beside {', '.join(on)}.")
    rows = pd.concat([*theirs, other.frame[names]], axis="columns", ignore_index=True)
    keys = list(range(len(on)))
    rows = rows.dropna(subset=keys).drop_duplicates()
    if len(twice := rows[rows.duplicated(keys)]):
        key = ", ".join(twice.iloc[0][keys])
        raise AlcembedError(f"The table has different rows for {key}. Keep one, or add a key.")
    wanted = pd.concat(ours, axis="columns", ignore_index=True)
    found = wanted.merge(rows.apply(_nullable), "left", keys, indicator=True)
    if (found.pop("_merge") == "left_only").all():
        raise AlcembedError(
            f"No {' and '.join(on)} of the documents, such as {wanted[0].dropna().max()!r}, is in "
            f"the table, which has {rows[0].max()!r}. Spell them alike."
        )
    taken = set(map(name_key, covariates.names))
    names = [f"{name}_joined" if name_key(name) in taken else name for name in names]
    return found.drop(columns=keys).set_axis(names, axis="columns")


def _key(column: pd.Series) -> pd.Series:
    texts = {value: as_text(value).removesuffix(" 00:00:00") for value in column.dropna().unique()}
    return column.astype(object).map(texts).astype(object)


def _nullable(values: pd.Series) -> pd.Series:
    """Of a type that stays as it is when values go missing."""
    return values.astype("boolean") if values.dtype == bool else values
