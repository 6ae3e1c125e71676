"""Converting Chinese to one script, without touching what is in that script already."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from opencc import OpenCC

from alcembed.text.characters import NEWLINE, to_codes, to_text

# OpenCC's plain `s2t` gives 爲 and 裏, where traditional text has 為 and 裡.
_PROFILES = {"traditional": "s2tw", "simplified": "tw2s"}
# The characters in common use, as each script's own character set lists them.
_COMMON = {"traditional": ("big5", 0xA440, 0xC67E), "simplified": ("gb2312", 0xB0A1, 0xF7FE)}


class ChineseConverter:
    """OpenCC takes all text to be in the other script, and so makes 幹預 of 干預.

    Here a character that both scripts use stays as it is in a sentence of the wanted script. In a
    sentence that mixes the two, it stays only next to a character of the wanted script.
    """

    def __init__(self, script: str) -> None:
        self.convert_all = OpenCC(_PROFILES[script]).convert
        [other] = _COMMON.keys() - {script}
        self._wanted, self._other = _common_in(script), _common_in(other)
        self._only_wanted = self._wanted & ~self._other

    def __call__(self, text: str) -> str:
        converted = self.convert_all(text)
        if converted == text or len(converted) != len(text):
            return converted
        before, after = to_codes(text), to_codes(converted).copy()
        changed = np.flatnonzero(before != after)
        shared = self._wanted[before[changed]]
        doubtful, of_other = changed[shared], changed[~shared & self._other[before[changed]]]
        sentences = np.flatnonzero((before == NEWLINE) | (before == ord("。")))
        to_wanted, to_other = (
            _distances(doubtful, telling, sentences)
            for telling in (np.flatnonzero(self._only_wanted.take(before)), of_other)
        )
        kept = doubtful[(to_wanted < to_other) & ((to_wanted == 1) | np.isinf(to_other))]
        after[kept] = before[kept]
        return to_text(after)


def _distances(places: NDArray, others: NDArray, sentence_ends: NDArray) -> NDArray[np.float64]:
    """From each of `places` to the nearest of `others` in its sentence."""
    others = np.r_[-np.inf, others, np.inf]
    following = np.searchsorted(others, places)
    sides = others[[following - 1, following]]
    together = np.searchsorted(sentence_ends, sides) == np.searchsorted(sentence_ends, places)
    return np.where(together, np.abs(sides - places), np.inf).min(axis=0)


@cache
def _common_in(script: str) -> NDArray[np.bool_]:
    encoding, first, last = _COMMON[script]
    listed = "".join(code.to_bytes(2).decode(encoding, "ignore") for code in range(first, last + 1))
    table = np.zeros(0x110000, np.bool_)
    table[to_codes(listed)] = True
    table[:0x80] = False
    return table
