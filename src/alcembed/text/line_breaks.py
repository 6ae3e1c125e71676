"""Joining the words that a typesetter broke at the end of a line."""

import re
from collections.abc import Callable
from functools import cache

# Unicode's line separator stands for a line end where a document has to fit on one line.
LINE_SEPARATOR = "\u2028"

# Given the two halves of a broken word: whether it has a hyphen between them.
IsCompound = Callable[[str, str], bool]

_LINE_END = re.compile(f"(\r\n|[\n\r{LINE_SEPARATOR}])")
# The soft hyphen, and what OCR and Fraktur make of one, are never part of a word.
_BREAK_SIGNS = "\xad¬⸗"
_HYPHENS = "-\u2010\u058a"
_WORD = re.compile(r"[^\s.,;:!?()\[\]\"“”„«»/—]{0,60}")
# In "Ein- und Ausreise", the hyphen stands for the end of the next word.
_CONJUNCTIONS = {"and", "und", "oder", "bzw", "sowie", "och", "og", "eller", "või", "vagy"}
# Chinese and Japanese break a line anywhere, without a sign.
_HAN_OR_KANA = re.compile("[\u2e80-\u2fdf々\u3041-\u30ff\u3400-\u9fff\uff66-\uff9f]{2}")


def join_broken_words(text: str, is_compound: IsCompound | None = None) -> str:
    """Remove each line end that lies inside a word, and leave all others.

    The hyphen stays where it belongs to the word. `is_compound` decides what the text does not.
    """
    if "\n" not in text and "\r" not in text and LINE_SEPARATOR not in text:
        return text

    @cache
    def words() -> set[str]:
        return set(_WORD.findall(text.lower()))

    def has_hyphen(head: str, tail: str) -> bool:
        if f"{head}-{tail}".lower() in words():
            return (head + tail).lower() not in words()
        return bool(is_compound and is_compound(head, tail))

    parts = _LINE_END.split(text)
    for i in range(1, len(parts), 2):
        before, after = parts[i - 1].rstrip(), parts[i + 1].lstrip()
        if before and after and (joined := _joined(before, after, has_hyphen)):
            parts[i - 1 : i + 2] = joined, "", after
    return "".join(parts)


def _joined(before: str, after: str, has_hyphen: IsCompound) -> str | None:
    """The line `before` as it is to be joined to the next, or None if no word is broken."""
    if before[-1] not in _HYPHENS + _BREAK_SIGNS:
        return before if _HAN_OR_KANA.match(before[-1] + after[0]) else None
    head, tail = _first_word(before[-2::-1])[::-1], _first_word(after)
    if not head or head[-1] in _HYPHENS or not tail[:1].isalnum():
        return None
    if before[-1] in _BREAK_SIGNS:
        return before[:-1]
    if tail in _CONJUNCTIONS:
        return None
    # As in COVID-19, Anglo-Saxon, EU-wide, e-mail and mother-in-law.
    keeps_hyphen = (
        head[-1].isdigit()
        or tail[0].isdigit()
        or (tail[0].isupper() and not (head + tail).isupper())
        or (len(head) > 1 and head.isupper() and tail[0].islower())
        or (len(head) == 1 and head.isascii())
        or ("-" in head and len(head.rpartition("-")[2]) < 3)
        or has_hyphen(head, tail)
    )
    return before if keeps_hyphen else before[:-1]


def _first_word(text: str) -> str:
    return next(_WORD.finditer(text))[0]
