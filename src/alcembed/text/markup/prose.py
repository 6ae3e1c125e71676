"""Telling lines of prose from tables, lists, headings and preformatted text."""

from functools import lru_cache
from pathlib import Path

from alcembed.text.markup.expressions import (
    PAGE_END,
    PREFORMATTED,
    REFERENCES,
    SPACE,
    Pattern,
    any_of,
    on_text,
)
from alcembed.text.markup.names import canonical, read_table

_REFERENCE_HEADINGS = {
    heading
    for row in read_table(Path(__file__).with_name("reference_headings.tsv"))
    for heading in row["headings"].split("|")
}
_MAX_HEADING = 150
_SENTENCE_ENDS = tuple(".!?…。！？।॥۔؟։።။។།")

_LINE_START = rf"\n{SPACE}*+"
_REST = r"[^\n]*+"
_INDENT = Pattern(r"\n (?<!\x00\n )")
# Editors often set off a quotation by indenting it.
_QUOTATION_MARK = any_of('"“„«»「『')
_INDENTED_QUOTATION = Pattern(rf"\n:++ *+((?:'')?{_QUOTATION_MARK}{_REST})")
_TABLE_EDGE = Pattern(rf"\x00|\n(?:(?::|{SPACE})*+\{{\||{SPACE}*+\|\}})")
_HEADING = Pattern(rf"{_LINE_START}={_REST}")
_MARKED_HEADING = f"\n={REFERENCES}".encode()
_REFERENCE_SECTION = rf"={REFERENCES}(?:(?!{_LINE_START}=)\n{_REST})*+"
# A row of a table with a missing end. Its cell goes on until an empty line.
_CELL = rf"(?:!|\|(?!\}})){_REST}(?:(?!{_LINE_START}(?:[=\n\x00]|\|\}}))\n{_REST})*+"
_ITEM = rf"(?:[*#:;=|]|•){_REST}"
_NOT_PROSE = Pattern(rf"(?:{_LINE_START}(?:{_REFERENCE_SECTION}|{_CELL}|{_ITEM}))++")
_ALL_BOLD = rf"'''[^\n]*'''(?::|{SPACE})*+(?=[\n\x00])"
_DOUBTFUL = Pattern(rf"\n(?:{PREFORMATTED}|{SPACE}*+(?:----|{_ALL_BOLD})){_REST}")
# Empty lines, and the line end that opens a page, become one line end. Any other becomes a tab.
_LINE_END = Pattern(f"\n(?:(?:(?:{SPACE}*+\n)++|(?<=\\x00\n))(*:\n)|(*:\t))")


def mark_preformatted(text: bytes) -> bytes:
    """Other lines, too, will start with a space once a template is gone."""
    return _INDENT.sub(f"\n{PREFORMATTED}", text)


def keep_prose(text: bytes) -> bytes:
    """The lines of prose, with an empty line wherever a paragraph ends."""
    text = _drop_tables(_INDENTED_QUOTATION.sub("\n\n$1\n", text))
    text = _NOT_PROSE.sub("\n", _HEADING.map(_heading_mark, text))
    return _DOUBTFUL.map(_prose_of, text)


def paragraphs_as_lines(text: bytes) -> bytes:
    """Join the lines of each paragraph by tabs. Each end of a page gets a line of its own."""
    return _LINE_END.sub("$*MARK", text).replace(PAGE_END.encode(), f"\n{PAGE_END}".encode())


def _drop_tables(text: bytes) -> bytes:
    """Remove each table that has both ends. One that a template opens or closes is left."""
    first, *pieces = _TABLE_EDGE.split(text)
    kept = [first]
    opened: list[int] = []
    for edge, following in zip(pieces[::2], pieces[1::2], strict=True):
        if edge.endswith(b"{|"):
            opened.append(len(kept))
            edge = b"\n| "
        elif not edge.endswith(b"|}"):  # the page ends
            opened.clear()
        elif opened:
            del kept[opened.pop() :]
            edge = b"\n\n"
        kept += edge, following
    return b"".join(kept)


@lru_cache(maxsize=1024)
def _heading_mark(line: bytes) -> bytes:
    heading = canonical(line.decode().strip()[:_MAX_HEADING].strip("=:' "))
    return _MARKED_HEADING if heading in _REFERENCE_HEADINGS else b"\n="


@on_text
def _prose_of(line: str) -> str:
    bare = line.strip()
    if _is_code(line, bare) or _is_bold_heading(bare):
        return "\n"
    return f"\n\n{bare.lstrip('-')}" if bare.startswith("----") else line


def _is_code(line: str, bare: str) -> bool:
    """On small wikis, a leading space is more often a slip before a sentence than code."""
    return line.startswith(f"\n{PREFORMATTED}") and not bare.endswith(_SENTENCE_ENDS)


def _is_bold_heading(bare: str) -> bool:
    if not (bare.startswith("'''") and bare.rstrip(":").endswith("'''")):
        return False
    is_short_run = len(bare) <= _MAX_HEADING and bare.count("'''") == 2
    return is_short_run and not bare.rstrip("'").endswith(_SENTENCE_ENDS)
