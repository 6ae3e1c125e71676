"""Telling lines of prose from tables, lists, headings and preformatted text."""

import re
from pathlib import Path

from alcembed.text.markup.names import canonical, read_table

# Marks a line that starts with a space in the source, as other lines do once a template is gone.
# XML cannot hold this character, and Python counts it as white space.
PREFORMATTED = "\x1f"

_REFERENCE_HEADINGS = {
    heading
    for row in read_table(Path(__file__).with_name("reference_headings.tsv"))
    for heading in row["headings"].split("|")
}
_MAX_HEADING = 150
_INDENT = re.compile("\n ")  # twice as quick as str.replace
# Editors often set off a quotation by indenting it.
_INDENTED_QUOTATION = re.compile("\n:++ *+((?:'')?[\"“„«»「『][^\n]*+)")
_TABLE_START = re.compile(r"[:\s]*+\{\|")
_SENTENCE_ENDS = tuple(".!?…。！？।॥۔؟։።။។།")


def mark_preformatted(text: str) -> str:
    return _INDENT.sub(f"\n{PREFORMATTED}", text)


def _drop_tables(lines: list[str]) -> list[str]:
    """Remove each table that has both ends. One that a template opens or closes is left."""
    kept: list[str] = []
    opened: list[int] = []
    for line in lines:
        if "{|" in line and _TABLE_START.match(line):
            opened.append(len(kept))
            line = "|"
        elif opened and "|}" in line and line.lstrip().startswith("|}"):
            kept[opened.pop() :] = [""]
            line = line.partition("|}")[2]
        kept.append(line)
    return kept


def keep_prose(text: str) -> str:
    """The lines of prose, with an empty line wherever a paragraph ends."""
    lines = _INDENTED_QUOTATION.sub(r"\n\n\1\n", f"\n{text}").split("\n")
    kept = [""]
    in_cell = in_references = False
    for line in _drop_tables(lines) if "{" in text else lines:
        bare = line.strip()
        first = bare[:1]
        if first in "*#:;•":  # a list, or an empty line
            in_cell = in_cell and bare != ""
        elif first in "|!":
            # A row of a table with a missing end. Its cell goes on until an empty line.
            in_cell = not bare.startswith("|}")
        elif first == "=":
            heading = canonical(bare[:_MAX_HEADING].strip("=:' "))
            in_cell, in_references = False, heading in _REFERENCE_HEADINGS
        elif not (in_cell or in_references or _is_code(line, bare) or _is_bold_heading(bare)):
            kept.append(f"\n{bare.lstrip('-')}" if bare.startswith("----") else bare)
            continue
        if kept[-1]:
            kept.append("")
    return "\n".join(kept)


def _is_code(line: str, bare: str) -> bool:
    """On small wikis, a leading space is more often a slip before a sentence than code."""
    return line[0] == PREFORMATTED and not bare.endswith(_SENTENCE_ENDS)


def _is_bold_heading(bare: str) -> bool:
    if not (bare.startswith("'''") and bare.rstrip(":").endswith("'''")):
        return False
    is_short_run = len(bare) <= _MAX_HEADING and bare.count("'''") == 2
    return is_short_run and not bare.rstrip("'").endswith(_SENTENCE_ENDS)
