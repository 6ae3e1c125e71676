"""Files of running text (plain, Word and PDF): telling them from tables, and their paragraphs."""

from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path

from alcembed.documents.delimited import is_delimited
from alcembed.documents.formats import (
    FORMATS,
    REFUSED,
    Format,
    ReadOptions,
    opening,
    read_lines,
    refusal,
    suffix_of,
)
from alcembed.documents.header import ROWS_SEARCHED
from alcembed.documents.listing import metadata_file
from alcembed.documents.unwrap import paragraphs
from alcembed.errors import AlcembedError, import_extra

# Word keeps moved text in both places, and each text box in two versions.
_WORD_RUNS = ".//w:r[not(ancestor::w:moveFrom or ancestor::*[local-name()='Fallback'])]"
_CHARACTERS_SAMPLED = 100_000


def format_of(path: Path, options: ReadOptions) -> Format:
    """The suffix decides, but a table may pass under the name of a text file."""
    if suffix_of(path) in REFUSED:
        raise AlcembedError(refusal(path))
    if (named := FORMATS.get(suffix_of(path), "text")) != "text":
        return named
    if metadata_file(path):
        return "parlamint"
    lines = islice(read_lines(path, options.encoding), ROWS_SEARCHED)
    top = [line[:_CHARACTERS_SAMPLED] for line in lines]
    if top and top[0].startswith("ParlaMint-") and "\t" in top[0]:
        raise AlcembedError(f"{path} is from ParlaMint, and needs its -meta.tsv beside it.")
    return "delimited" if is_delimited(top, options.text) else "text"


def read_paragraphs(path: Path, kind: Format, options: ReadOptions) -> Iterator[str]:
    if kind == "word":
        return filter(None, (" ".join(text.split()) for text in _word_paragraphs(path)))
    if kind == "pdf":
        return paragraphs(_pdf_lines(path), is_typeset=True)
    return paragraphs(read_lines(path, options.encoding))


def _word_paragraphs(path: Path) -> list[str]:
    """The body with its tables and text boxes, as if all tracked changes were accepted."""
    docx = import_extra("docx", "files", f"Reading {path.name}")
    with opening(path, "a Word document", "Save it again as .docx, without a password."):
        runs = docx.Document(str(path)).element.body.xpath(_WORD_RUNS)
        by_paragraph = groupby(runs, lambda run: next(run.iterancestors("{*}p"), None))
        return ["".join(run.text for run in group) for _, group in by_paragraph]


def _pdf_lines(path: Path) -> list[str]:
    pdfium = import_extra("pypdfium2", "files", f"Reading {path.name}")
    with (
        opening(path, "a PDF", "Save it again, without a password."),
        pdfium.PdfDocument(path) as pdf,
    ):
        pages = [page.get_textpage().get_text_range() for page in pdf]
    if 2 * sum(not page.strip() for page in pages) > len(pages):
        raise AlcembedError(
            f"{path} has pictures of pages, and little or no text. "
            "Have its text recognised first, as with OCRmyPDF."
        )
    # PDFium joins a line that ends in a hyphen to the next, and puts this mark in between.
    return "\n".join(pages).replace("\ufffe", "-\n").splitlines()
