"""The quote marks of bold and italics, and the punctuation that removed markup leaves behind."""

import re
from itertools import pairwise
from unicodedata import category

from alcembed.text.markup.expressions import GAP, PREFORMATTED, WIDE_SPACE, Pattern, any_of, on_text

_MAYBE_WORD = r"[\w\x80-\xff]"
_EMPHASIS = r"''++"
_ALL_EMPHASIS = Pattern(_EMPHASIS)
# An apostrophe beside bold or italic marks, as in `l'''amore''` or `''Titanic'''s`.
_WITHIN_WORD = Pattern(rf"'''(?<={_MAYBE_WORD}''')'?{_MAYBE_WORD}")
_BESIDE_BOLD = re.compile(r"'(?<=\w')'''(?=\w)")
_BESIDE_ITALICS = re.compile(r"'(?<=\w')''(?=\w)")
_APOSTROPHE = "&#39;"
_GAP_BEFORE_NO_WORD = Pattern(rf"{GAP}++(*SKIP)(?!{_MAYBE_WORD})")
_GAPS = Pattern(f"{GAP}++")
_SHORT_BRACKETS = Pattern(r"\[[^\[\]\n]{1,15}+\]")
_PASTED_FOOTNOTE = re.compile(r"\[(?:\d{1,3}|citation needed)\]")
_LEFTOVERS = " ,;:、，；："
_ODD_SPACE = Pattern(rf"[\t\r{PREFORMATTED}]|{WIDE_SPACE}")
_SPACES = Pattern("  ++")


def _ragged(opener: str, closer: str) -> Pattern:
    """Brackets that are empty, or have leftovers at either end."""
    content = rf"(?:(?!{any_of(opener + closer)})[^\n])*+"
    after_leftover = f"(?<={'|'.join(_LEFTOVERS)})"
    is_ragged = f"(?={any_of(_LEFTOVERS + closer)}|{content}{after_leftover})"
    return Pattern(f"{re.escape(opener)}{is_ragged}{content}{re.escape(closer)}")


_RAGGED = [_ragged(*brackets) for brackets in ("()", "（）")]


def keep_apostrophes(paragraph: str) -> str:
    """Spell as an entity each apostrophe that would pass for a part of the marks beside it."""
    paragraph = _BESIDE_BOLD.sub(_APOSTROPHE, paragraph)
    lengths = [len(marks) for marks in re.findall(_EMPHASIS, paragraph)]
    if lengths.count(2) % 2 and lengths.count(3) % 2:
        return _BESIDE_ITALICS.sub(_APOSTROPHE, paragraph, count=1)
    return paragraph


def drop_emphasis(text: bytes) -> bytes:
    return _ALL_EMPHASIS.sub("", _WITHIN_WORD.map_lines(keep_apostrophes, text))


def close_gaps(text: bytes) -> bytes:
    """A gap becomes a space where two words would otherwise run together."""
    pieces = _GAPS.split(_GAP_BEFORE_NO_WORD.sub("", text))
    pieces[1::2] = [b" " if _run_together(*pair) else b"" for pair in pairwise(pieces[::2])]
    return b"".join(pieces)


def _run_together(before: bytes, after: bytes) -> bool:
    last, first = before[-4:].decode(errors="ignore")[-1], after[:4].decode(errors="ignore")[0]
    return (last in ".,;:!?" or category(last)[0] in "LMN") and first.isalnum()


@on_text
def _unless_footnote(brackets: str) -> str:
    return _PASTED_FOOTNOTE.sub("", brackets)


@on_text
def _trimmed(brackets: str) -> str:
    content = brackets[1:-1].strip(_LEFTOVERS)
    return f"{brackets[0]}{content}{brackets[-1]}" if content else ""


def tidy(text: bytes) -> bytes:
    """Remove pasted footnote numbers, and brackets that have lost their content."""
    text = _SHORT_BRACKETS.map(_unless_footnote, text)
    for ragged in _RAGGED:
        text = ragged.map(_trimmed, text)
    return text


def single_spaces(text: bytes) -> bytes:
    return _SPACES.sub(" ", _ODD_SPACE.sub(" ", text))
