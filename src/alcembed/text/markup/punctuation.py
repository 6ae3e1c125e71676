"""The quote marks of bold and italics, and the punctuation that removed markup leaves behind."""

import re

_EMPHASIS = re.compile(r"''++")
# An apostrophe beside bold or italic marks, as in `l'''amore''` or `''Titanic'''s`.
_BEFORE_BOLD = re.compile(r"'(?<=\w')'''(?=\w)")
_BEFORE_ITALICS = re.compile(r"'(?<=\w')''(?=\w)")
_APOSTROPHE = "&#39;"
_STRAY_BRACES = re.compile(r"\}\}++|\{\}")
_OPENING_LEFTOVERS = re.compile(r"\([\s,;:]++")
_EMPTY_BRACKETS = re.compile(r"（[\s、，；：,;:]*+）")


def strip_emphasis(line: str) -> str:
    """Remove bold and italic marks, which MediaWiki pairs within one line."""
    if "'''" in line:
        line = _BEFORE_BOLD.sub(_APOSTROPHE, line)
        lengths = [len(marks) for marks in _EMPHASIS.findall(line)]
        if lengths.count(2) % 2 and lengths.count(3) % 2:
            line = _BEFORE_ITALICS.sub(_APOSTROPHE, line, count=1)
    return _EMPHASIS.sub("", line)


def tidy(text: str) -> str:
    """Remove stray braces, and brackets that have lost their content."""
    if "}" in text:
        text = _STRAY_BRACES.sub("", text)
    if "（" in text:
        text = _EMPTY_BRACKETS.sub("", text)
    return _OPENING_LEFTOVERS.sub("(", text).replace(" ()", "")
