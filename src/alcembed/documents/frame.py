"""The user's documents, from memory or from files, as one table with a `text` column."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa

from alcembed.documents.formats import PROSE, TEXT, ReadOptions, name_key
from alcembed.documents.listing import list_files
from alcembed.documents.tables_in import read_table, with_text
from alcembed.documents.text_files import format_of, read_paragraphs
from alcembed.documents.values import typed
from alcembed.errors import AlcembedError

Documents: TypeAlias = pd.DataFrame | pa.Table | str | os.PathLike[str] | Iterable[Any]


def read_documents(source: Documents, options: ReadOptions) -> pd.DataFrame:
    """A string is a path. A list holds either the texts themselves or `Path` objects."""
    frame = _as_frame(source, options)
    if frame.empty:
        raise AlcembedError("There are no documents: the input has no rows.")
    return frame


def _as_frame(source: Documents, options: ReadOptions) -> pd.DataFrame:
    if isinstance(source, str | os.PathLike):
        if len(os.fspath(source)) > 1000 or "\n" in os.fspath(source):
            raise AlcembedError("A single string is taken for a path. Pass a text as [text].")
        return _read_files([Path(source).expanduser()], options)
    if isinstance(source, dict):
        source = pd.DataFrame(source)
    elif not isinstance(source, pd.DataFrame) and _is_arrow_table(source):
        source = pa.table(source).to_pandas()
    if isinstance(source, pd.DataFrame):
        return with_text(source, options.text, "The table")
    items = source.to_pylist() if isinstance(source, pa.Array | pa.ChunkedArray) else list(source)
    if items and all(isinstance(item, os.PathLike) for item in items):
        return _read_files([Path(item) for item in items], options)
    if items and all(isinstance(item, dict) for item in items):
        return with_text(pd.DataFrame(items), options.text, "The list")
    return with_text(pd.DataFrame({TEXT: pd.Series(items, dtype=object)}), TEXT, "The list")


def _is_arrow_table(source: object) -> bool:
    return hasattr(source, "__arrow_c_stream__") and hasattr(source, "columns")


def _read_files(paths: list[Path], options: ReadOptions) -> pd.DataFrame:
    kinds = {path: format_of(path, options) for path in list_files(paths).files}
    is_one_file = len(paths) == 1 and not paths[0].is_dir()
    parts: list[pd.DataFrame] = []
    texts = []
    for path, kind in kinds.items():
        if kind not in PROSE:
            parts.extend(read_table(path, kind, options))
        elif is_one_file:
            parts.append(pd.DataFrame({TEXT: read_paragraphs(path, kind, options)}, dtype=object))
        else:
            text = "\n".join(read_paragraphs(path, kind, options))
            texts.append({"file": path.stem, "folder": path.resolve().parent.name, TEXT: text})
    if texts:
        parts.append(pd.DataFrame(texts, dtype=object))
    if not parts:
        return pd.DataFrame()
    frame = pd.concat(_with_shared_names(parts), ignore_index=True)
    # A spreadsheet that writes a thousand as 1.000 parts its cells by semicolons or tabs.
    grouping = any(part.attrs.get("separator") in (";", "\t") for part in parts)
    # The other formats have a missing value of their own, so NA in them is a label.
    missing = options.missing if {"delimited", "excel"} & set(kinds.values()) else ()
    untyped = [name for name in frame if name != TEXT and frame[name].dtype == object]
    return frame.assign(**{name: typed(frame[name], missing, grouping) for name in untyped})


def _with_shared_names(parts: list[pd.DataFrame]) -> Iterable[pd.DataFrame]:
    """Files of one corpus may spell a column in two ways, as ParlaMint's releases do."""
    spellings: dict[str, str] = {}
    for part in parts:
        names = [spellings.setdefault(name_key(name), name) for name in part.columns]
        yield part.set_axis(names, axis="columns") if len(set(names)) == len(names) else part
