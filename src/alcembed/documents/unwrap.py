"""Paragraphs from lines, which may have been wrapped at a margin."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise

import regex

from alcembed.text.line_breaks import join_broken_words

LINES_SAMPLED = 2000
# Margins in characters. Chinese and Japanese lines are half as long as others.
NARROWEST, WIDEST_CASELESS, WIDEST = 18, 120, 200
# A text that shows no end of a paragraph is cut after so many lines.
MOST_LINES = 1000

_FIRST_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}、。，「」]|\S*")
_SENTENCE_END = regex.compile(r"[。！？]|\p{Sentence_Terminal}[\p{Pe}\p{Pf}\p{Pi}\"']*(?: |$)")
_AT_SENTENCE_END = regex.compile(r"(?r)[\p{Sentence_Terminal}:…][\p{Pe}\p{Pf}\p{Pi}\"' ]*")
_HYPHENS = ("-", "\u2010", "\xad")


def paragraphs(lines: Iterable[str], is_typeset: bool = False) -> Iterator[str]:
    """Each line with text is a paragraph, unless the lines are typeset or show a margin."""
    remaining = map(str.strip, lines)
    top = list(islice(remaining, LINES_SAMPLED))
    margin = _margin(top, is_typeset)
    held: list[str] = []
    for line in chain(top, remaining):
        if held and not (line and len(held) < MOST_LINES and _runs_on(held[-1], line, margin)):
            yield _joined(held)
            held = []
        if held or (line and (margin or line.endswith(_HYPHENS))):
            held.append(line)
        elif line:
            yield line
    if held:
        yield _joined(held)


def _margin(lines: list[str], is_typeset: bool) -> int:
    """The length at which the lines were wrapped, or 0 if they are sentences, posts or titles."""
    pairs = [(line, following) for line, following in pairwise(lines) if line and following]
    if len(pairs) < 2:
        return 0
    lengths = sorted(len(line) for line, _ in pairs)
    margin = lengths[len(lengths) * 19 // 20]
    return margin if is_typeset or (NARROWEST <= margin <= WIDEST and _fill(pairs, margin)) else 0


def _fill(pairs: list[tuple[str, str]], margin: int) -> bool:
    """Whether the lines, each paired with the next, are one text that was filled to the margin."""
    open_ended = [pair for pair in pairs if not _ends_sentence(pair[0])]
    # Letters of differing widths, as in text from a PDF, make the margin ragged.
    full = [pair for pair in open_ended if _reach(*pair) > 0.85 * margin]
    if 2 * len(full) < len(open_ended) or 3 * len(full) < len(pairs):
        return False
    # Posts and titles start afresh. Where a script has no capitals, only their length tells.
    afresh = sum(
        start.isupper() or start in "@#" or (margin > WIDEST_CASELESS and not start.islower())
        for start in (following[0] for _, following in full)
    )
    # Snippets around a keyword are of like length because they have the same number of words.
    sizes = {len(line.split()) for line, _ in pairs}
    if 4 * afresh > 3 * len(full) or (len(sizes) <= 2 and min(sizes) > 2 and len(pairs) > 9):
        return False
    sentences = sum(len(_SENTENCE_END.findall(line)) for line, _ in pairs)
    is_prose = 10 * sentences >= len(pairs) and not pairs[0][0][0].islower()
    return is_prose or sum(_reach(*pair) > margin for pair in pairs) >= max(20, 0.75 * len(pairs))


def _reach(line: str, following: str) -> int:
    """How long the line would have been with one more word."""
    return len(line) + 1 + _FIRST_WORD.match(following).end()


def _ends_sentence(line: str) -> bool:
    return _AT_SENTENCE_END.match(line) is not None


def _runs_on(line: str, following: str, margin: int) -> bool:
    if line.endswith(_HYPHENS) and line[-2:-1].isalpha() and following[0].islower():
        return True
    if len(line) > 1.5 * margin:
        return False
    if _ends_sentence(line):
        return _reach(line, following) > 0.95 * margin
    return following[0].islower() or _reach(line, following) > 0.75 * margin


def _joined(lines: list[str]) -> str:
    return join_broken_words("\n".join(lines)).replace("\n", " ")
