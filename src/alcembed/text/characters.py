"""Text as an array of code points, and the kind of each code point.

Properties come from ICU, so that tokens do not depend on the version of Python.
"""

from functools import cache

import icu
import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint32]
Positions = NDArray[np.intp]

SPACE, NEWLINE = ord(" "), ord("\n")

# The order matters: each group is told from the others by one comparison.
(
    OTHER,
    LETTER,
    HEBREW,
    IDEOGRAPH,
    DIGIT,
    NUMERAL,
    MARK,
    JOINER,
    HYPHEN,
    APOSTROPHE,
    DOT,
    MIDDLE_DOT,
    DIGIT_SEPARATOR,
    COLON,
    QUOTE,
    STAR_OR_SLASH,
) = range(16)
KIND_COUNT = STAR_OR_SLASH + 1

# Han, kana and Hangul, with the length and repeat signs that Unicode assigns to no script.
_EAST_ASIAN = "[[[:Hani:][:Hira:][:Kana:][:Hang:]]&[[:L:][:Nl:]][ー〆〱-〵]]"
# Unicode lists four Burmese particles as punctuation.
_BURMESE_PARTICLES = r"[\u104c-\u104f]"
_UNSPACED = f"[{_EAST_ASIAN}{_BURMESE_PARTICLES}[[:Line_Break=Complex_Context:]&[[:L:][:M:]]]]"

# A later set overrides an earlier one.
_MEMBERS = {
    LETTER: f"[[:L:]{_BURMESE_PARTICLES}]",
    HEBREW: "[[:Hebr:]&[:L:]]",
    DIGIT: "[:Nd:]",
    # Bengali's numerator four is typed for the full stop, which it resembles.
    NUMERAL: r"[[:Nl:][:No:]-[\u09f7]]",
    IDEOGRAPH: _EAST_ASIAN,
    MARK: "[[:Mn:][:Mc:]]",
    JOINER: r"[\u200c\u200d]",
    HYPHEN: r"[\-_‒–\u058a\u05be]",
    APOSTROPHE: r"[\']",
    DOT: r"[.\u2024]",
    MIDDLE_DOT: "[·‧]",
    DIGIT_SEPARATOR: r"[,⁄\u060c\u066b\u066c]",
    COLON: r"[\:]",
    QUOTE: '["]',
    STAR_OR_SLASH: "[*/]",
}


def ranges_of(unicode_set: str) -> list[tuple[int, int]]:
    """The first and last code point of each range in one of ICU's set patterns."""
    return [(ord(first), ord(last)) for first, last in icu.UnicodeSet(unicode_set).ranges()]


@cache
def table_of(*members: tuple[int, str]) -> NDArray[np.uint8]:
    """For each code point, the value of the last set that has it, or else zero."""
    table = np.zeros(0x110000, np.uint8)
    for value, unicode_set in members:
        for first, last in ranges_of(unicode_set):
            table[first : last + 1] = value
    return table


def kinds_of(codes: Codes) -> NDArray[np.uint8]:
    return table_of(*_MEMBERS.items()).take(codes)


def is_unspaced(codes: Codes) -> NDArray[np.bool_]:
    """Whether each character is of a script in which only a segmenter can find the words."""
    return table_of((True, _UNSPACED)).take(codes).view(np.bool_)


def to_codes(text: str) -> Codes:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def to_text(codes: Codes) -> str:
    return str(codes.data, "utf-32-le")
