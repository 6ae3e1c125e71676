"""The formats that are read or refused, the options of reading, and opening files of text."""

import json
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedReader, TextIOWrapper
from pathlib import Path
from typing import Literal, TextIO, cast, get_args

from alcembed.errors import AlcembedError
from alcembed.runtime.compressed import COMPRESSIONS, open_bytes

Prose = Literal["text", "word", "pdf"]
Table = Literal["delimited", "excel", "json", "parquet", "feather", "r", "stata", "spss"]
Format = Prose | Table | Literal["parlamint"]

_SUFFIXES: dict[Format, str] = {
    "text": ".txt .md",
    "delimited": ".csv .tsv .tab",
    "excel": ".xlsx .xlsm .xls .ods",
    "json": ".jsonl .ndjson .json",
    "parquet": ".parquet",
    "feather": ".feather .arrow",
    "r": ".rds .rdata .rda",
    "stata": ".dta",
    "spss": ".sav .zsav",
    "word": ".docx",
    "pdf": ".pdf",
}
FORMATS = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
PROSE = get_args(Prose)

_WAYS_FORWARD = {
    ".xml .tei": "TEI or other XML. Take ParlaMint's plain-text edition (.txt with -meta.tsv), "
    "or convert each file, as with xml2::xml_text() in R",
    ".conllu .conll .conllup": "CoNLL-U, with a token a line. Take the corpus's plain-text "
    "edition, or keep the sentences: sed -n 's/^# text = //p' *.conllu > sentences.txt",
    ".vert .vrt": "a vertical file, with a token a line. Take the corpus's plain-text edition",
    ".zip .tar .tgz .tbz2 .txz .7z .rar": "an archive. Unpack it, and name the folder",
    ".html .htm .xhtml .epub": "HTML. Convert it: pandoc -t plain --wrap=none FILE -o FILE.txt",
    ".doc .rtf .odt .pages": "from a word processor. Save it as .docx",
    ".qs .fst .sas7bdat .por .pkl .pickle .sqlite .db": "a table in a format that is not read. "
    "Save it as CSV or Parquet",
}
REFUSED = {suffix: way for suffixes, way in _WAYS_FORWARD.items() for suffix in suffixes.split()}

MISSING = ("-", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null")
MAX_LINE = 100_000_000
TEXT = "text"


@dataclass(frozen=True)
class ReadOptions:
    """`text` names a table's column of text, and `sheet` a workbook's sheet or an R object.

    `missing` is what stands for a missing label in a CSV file or a workbook.
    """

    text: str = TEXT
    sheet: str | None = None
    encoding: str = "utf-8-sig"
    missing: tuple[str, ...] = MISSING


def name_key(name: object) -> str:
    """Column names that differ only in letter case or word spacing are the same name."""
    return "_".join(unicodedata.normalize("NFKC", str(name)).casefold().replace("_", " ").split())


def uncompressed(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


def suffix_of(path: Path) -> str:
    return uncompressed(path).suffix.lower()


def refusal(path: Path) -> str:
    return f"{path} is {REFUSED[suffix_of(path)]}."


@contextmanager
def opening(path: Path, format_name: str, remedy: str) -> Iterator[None]:
    """A library that meets a damaged file raises whatever its parser happens to."""
    try:
        yield
    except (AlcembedError, MemoryError):
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        raise AlcembedError(f"{path} does not open as {format_name} ({cause}). {remedy}") from error


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    """Open a file that may be compressed. Every kind of line end reads as a newline."""
    try:
        "".encode(encoding)
    except LookupError as error:
        raise AlcembedError(f"Unknown encoding {encoding!r}: try cp1252 or utf-16.") from error
    try:
        with open_bytes(path) as (content, _):
            # A byte-order mark, as on Excel's "Unicode Text", states the encoding.
            stated = json.detect_encoding(cast(BufferedReader, content).peek(4)[:4])
            encoding = stated if stated in ("utf-8-sig", "utf-16", "utf-32") else encoding
            with TextIOWrapper(content, encoding) as file:
                yield file
    except UnicodeError as error:
        raise AlcembedError(
            f"{path} is not {encoding.removesuffix('-sig').upper()} text. Save it as UTF-8. For "
            "documents, you may instead name the encoding, such as cp1252 (--encoding, encoding=, "
            "or `encoding` in `corpora`)."
        ) from error


def read_lines(path: Path, encoding: str = ReadOptions.encoding) -> Iterator[str]:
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
