"""Finding the user's files, telling their formats apart and opening those that hold text."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from io import TextIOWrapper
from pathlib import Path
from typing import Literal, TextIO

from alcembed.errors import AlcembedError
from alcembed.runtime.compressed import open_bytes
from alcembed.runtime.progress import log

Format = Literal["text", "parlamint", "delimited", "excel", "parquet", "json"]

COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
FORMATS: dict[str, Format] = {
    ".txt": "text",
    ".md": "text",
    ".csv": "delimited",
    ".tsv": "delimited",
    ".tab": "delimited",
    ".xlsx": "excel",
    ".xlsm": "excel",
    ".xls": "excel",
    ".ods": "excel",
    ".parquet": "parquet",
    ".jsonl": "json",
    ".ndjson": "json",
    ".json": "json",
}
UNREADABLE = (".pdf", ".doc", ".docx", ".rtf", ".xml", ".html", ".rds", ".dta", ".sav", ".zip")
METADATA_ENDINGS = ("-meta.tsv", "-meta-en.tsv")
MAX_LINE = 100_000_000

# The limit is the module's own, and its default of 131,072 is below a long speech.
csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))


@dataclass(frozen=True)
class ReadOptions:
    """`text` names a table's column of text, and `sheet` a workbook's sheet."""

    text: str = "text"
    sheet: str | None = None
    encoding: str = "utf-8-sig"


def name_key(name: object) -> str:
    """Column names that differ only in letter case or word spacing are the same name."""
    return "_".join(str(name).casefold().replace("_", " ").split())


def list_files(paths: Sequence[Path]) -> list[Path]:
    """The named files, and the documents in the named folders, each once."""
    files: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise AlcembedError(f"{path} does not exist.")
        for file in _documents_in(path) if path.is_dir() else [path]:
            if not _is_metadata(file):
                files.setdefault(file.resolve(), file)
    if not files:
        raise AlcembedError(
            f"No documents in {', '.join(map(str, paths))}. These are read: {' '.join(FORMATS)}, "
            "and ParlaMint's .txt files with their -meta.tsv beside them."
        )
    return list(files.values())


def _documents_in(folder: Path) -> list[Path]:
    visible = [
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file()
        and not any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
    ]
    documents = [
        file for file in visible if _suffix(file) in FORMATS and "README" not in file.name.upper()
    ]
    if others := sorted(set(visible) - set(documents)):
        log(f"{folder}: left out {len(others):,} file(s) of other kinds, such as {others[0].name}")
    return documents


def _suffix(path: Path) -> str:
    plain = path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path
    return plain.suffix.lower()


def metadata_file(path: Path) -> Path | None:
    """The table of speakers and dates that ParlaMint keeps beside a file of speeches."""
    beside = (path.with_name(path.stem + ending) for ending in METADATA_ENDINGS)
    return next((file for file in beside if file.is_file()), None)


def _is_metadata(path: Path) -> bool:
    return any(
        path.name.endswith(ending) and path.with_name(path.name[: -len(ending)] + ".txt").exists()
        for ending in METADATA_ENDINGS
    )


def format_of(path: Path, options: ReadOptions) -> Format:
    if _suffix(path) in UNREADABLE:
        raise AlcembedError(f"Cannot read {path}: save it as plain text, CSV, Excel or Parquet.")
    if (named := FORMATS.get(_suffix(path), "text")) != "text":
        return named
    if metadata_file(path):
        return "parlamint"
    with open_text(path, options.encoding) as file:
        cells = file.readline(10_000).split("\t")
    if len(cells) > 1 and cells[0].startswith("ParlaMint-"):
        raise AlcembedError(f"{path} is from ParlaMint, and needs its -meta.tsv beside it.")
    # Excel names a tab-delimited table .txt.
    names = {name_key(cell.strip('"\n')) for cell in cells}
    return "delimited" if len(cells) > 1 and name_key(options.text) in names else "text"


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    """Open a file that may be compressed. Every kind of line end reads as a newline."""
    try:
        "".encode(encoding)
    except LookupError as error:
        raise AlcembedError(f"Unknown encoding {encoding!r}: try cp1252 or utf-16.") from error
    try:
        with open_bytes(path) as (content, _), TextIOWrapper(content, encoding) as file:
            yield file
    except UnicodeError as error:
        raise AlcembedError(
            f"{path} is not {encoding.removesuffix('-sig').upper()} text. Save it as UTF-8, or "
            "name its encoding (--encoding or encoding=, such as cp1252 or utf-16)."
        ) from error


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    """The lines of a text file, each with its line end."""
    with open_text(path, encoding) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), start=1):
            if len(line) == MAX_LINE:
                raise AlcembedError(
                    f"{path}, line {number:,}: longer than {MAX_LINE:,} characters. "
                    "Break the text into paragraphs."
                )
            if number == 1 and line.count("\0") > len(line) // 4:
                raise AlcembedError(f"{path} is binary or UTF-16. Save it as UTF-8 text.")
            yield line
