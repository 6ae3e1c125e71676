"""The quote marks of bold and italics, and the punctuation that removed markup leaves behind."""

import re
from unicodedata import category

# Stands where a template or a footnote was. XML cannot hold it, and it counts as white space.
GAP = "\v"

_GAPS = re.compile(rf"{GAP}++")
_EMPHASIS = re.compile(r"''++")
# An apostrophe beside bold or italic marks, as in `l'''amore''` or `''Titanic'''s`.
_BESIDE_BOLD = re.compile(r"'(?<=\w')'''(?=\w)")
_BESIDE_ITALICS = re.compile(r"'(?<=\w')''(?=\w)")
_APOSTROPHE = "&#39;"
_PASTED_FOOTNOTE = re.compile(r"\[(?:\d{1,3}|citation needed)\]")
_LEFTOVERS = " ,;:、，；："
# Brackets that are empty, or have leftovers at either end.
_RAGGED = {
    opener: re.compile(
        rf"\{opener}(?=[{_LEFTOVERS}{closer}]|[^{opener}{closer}]*+(?<=[{_LEFTOVERS}]))"
        rf"[^{opener}{closer}]*+\{closer}"
    )
    for opener, closer in ("()", "（）")
}


def strip_emphasis(text: str) -> str:
    if "'" not in text:
        return text
    if "'''" in text:
        text = _BESIDE_BOLD.sub(_APOSTROPHE, text)
        lengths = [len(marks) for marks in _EMPHASIS.findall(text)]
        if lengths.count(2) % 2 and lengths.count(3) % 2:
            text = _BESIDE_ITALICS.sub(_APOSTROPHE, text, count=1)
    return _EMPHASIS.sub("", text)


def _space_if_needed(gap: re.Match[str]) -> str:
    before, after = gap.string[gap.start() - 1 : gap.start()], gap.string[gap.end() : gap.end() + 1]
    ends_word = before and (before in ".,;:!?" or category(before)[0] in "LMN")
    return " " if ends_word and after.isalnum() else ""


def close_gaps(text: str) -> str:
    """A gap becomes a space where two words would otherwise run together."""
    return _GAPS.sub(_space_if_needed, text)


def _trimmed(brackets: re.Match[str]) -> str:
    content = brackets[0][1:-1].strip(_LEFTOVERS)
    return f"{brackets[0][0]}{content}{brackets[0][-1]}" if content else ""


def tidy(text: str) -> str:
    """Remove pasted footnote numbers, and brackets that have lost their content."""
    if "[" in text:
        text = _PASTED_FOOTNOTE.sub("", text)
    for opener, ragged in _RAGGED.items():
        if opener in text:
            text = ragged.sub(_trimmed, text)
    return text
