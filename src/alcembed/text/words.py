"""The rule for what belongs to a token, applied to all characters of a text at once."""

import re
from functools import cache

import numpy as np
from numpy.typing import NDArray

from alcembed.text import characters as char
from alcembed.text.characters import NEWLINE, SPACE, Codes, Positions

# These put a colon before the ending of an abbreviation or a number: EU:n, S:t, 1:a.
_COLON_LANGUAGES = {"fi", "sv"}
# These put a sign before a feminine ending: Bürger:innen, Lehrer*in, jede:r, Schüler/innen.
_GENDER_SIGN_LANGUAGES = {"als", "bar", "de", "frr", "lb", "nds", "pfl"}
_GENDER_ENDING = re.compile(r"[:*/](?:inne|in\b)|[:*](?:e[mnrs]?|[mnrs]|ze)\b")


@cache
def _joins(language: str) -> NDArray[np.bool_]:
    """Whether a sign stays in its word, by the kinds of [the one before, itself, the one after]."""
    letters = [char.LETTER, char.HEBREW]
    digits = [char.DIGIT]
    alphanumerics = [*letters, char.DIGIT, char.NUMERAL]
    rules = [
        ([*alphanumerics, char.MARK], [char.HYPHEN], alphanumerics),
        ([*letters, char.MARK], [char.APOSTROPHE, char.DOT, char.MIDDLE_DOT], letters),
        (digits, [char.APOSTROPHE, char.DOT, char.DIGIT_SEPARATOR], digits),
        ([*alphanumerics, char.MARK], [char.JOINER], [*alphanumerics, char.MARK]),
        # After a virama, a joiner chooses the shape of an Indic word's last letter.
        ([char.MARK], [char.JOINER], range(char.KIND_COUNT)),
        # Hebrew marks an acronym with a double quote, and a foreign sound with an apostrophe.
        ([char.HEBREW, char.MARK], [char.QUOTE], [char.HEBREW]),
        ([char.HEBREW], [char.APOSTROPHE], range(char.KIND_COUNT)),
    ]
    if language in _COLON_LANGUAGES:
        rules.append(([char.LETTER, char.DIGIT], [char.COLON], [char.LETTER]))
    table = np.zeros((char.KIND_COUNT,) * 3, np.bool_)
    for before, sign, after in rules:
        table[np.ix_(before, sign, after)] = True
    return table


def _in_word(codes: Codes, language: str) -> NDArray[np.bool_]:
    kinds = char.kinds_of(codes)
    signs = np.flatnonzero(kinds >= char.JOINER)
    _drop_stray_marks(kinds)
    in_word = kinds != char.OTHER
    in_word[signs] = _joins(language)[kinds[signs - 1], kinds[signs], kinds[signs + 1]]
    if language in _GENDER_SIGN_LANGUAGES:
        in_word[_gender_signs(codes, kinds, signs)] = True
    return in_word


def _gender_signs(codes: Codes, kinds: NDArray[np.uint8], signs: Positions) -> list[int]:
    signs = signs[(kinds[signs] == char.COLON) | (kinds[signs] == char.STAR_OR_SLASH)]
    inside = signs[(kinds[signs - 1] == char.LETTER) & (kinds[signs + 1] == char.LETTER)]
    return [i for i in inside.tolist() if _GENDER_ENDING.match(char.to_text(codes[i : i + 5]))]


def _drop_stray_marks(kinds: NDArray[np.uint8]) -> None:
    """Marks and joiners go with what they follow, so those after a space or a symbol go too."""
    attached = (kinds == char.MARK) | (kinds == char.JOINER)
    base = (kinds != char.OTHER) & (kinds <= char.JOINER) & (kinds != char.IDEOGRAPH)
    base[:-1] |= (kinds[:-1] == char.IDEOGRAPH) & (kinds[1:] == char.MARK)
    firsts = np.flatnonzero(attached[1:] & ~base[:-1]) + 1
    if firsts.size:
        ends = np.flatnonzero(attached[:-1] & ~attached[1:]) + 1
        for first, end in zip(firsts, ends[np.searchsorted(ends, firsts, "right")], strict=True):
            kinds[first:end] = char.OTHER


def keep_words(codes: Codes, language: str) -> list[str]:
    """The words of each line, between single spaces. `codes` starts and ends with a newline."""
    in_word = _in_word(codes, language)
    line_end = codes == NEWLINE
    written = in_word | line_end
    spaced = np.where(written, codes, np.uint32(SPACE))
    written[1:] |= in_word[:-1]
    return [line.rstrip() for line in char.to_text(spaced[written]).split("\n")[1:-1]]
