"""One spelling for each word: lower case, NFC, plain apostrophes, nothing invisible."""

import re

import icu
import numpy as np

from alcembed.text.characters import MARK, SPACE, Codes, kinds_of, ranges_of, to_codes, to_text

# Unicode's own limit for stream-safe text. NFC takes quadratic time to sort a letter's marks.
MOST_MARKS = 30

_PLAIN = {"’": "'", "‘": "'", "\u05f3": "'", "\u05f4": '"', "\u2010": "-", "\u2011": "-"}
# Armenian writes its stress, exclamation and question marks inside the word.
_DROPPED = r"[[:Default_Ignorable_Code_Point:][\u055b\u055c\u055e]-[\u200b-\u200d]]"
# The libraries that see the text next stop at a null, and differ on what a space is.
_BLANKED = r"[[:Cc:][:White_Space:]-[\u000a]]"
_SURROGATES = slice(0xD800, 0xE000)
_NOTHING = 0


def _replacement_table() -> Codes:
    table = np.arange(0x110000, dtype=np.uint32)
    for unicode_set, replacement in ((_DROPPED, _NOTHING), (_BLANKED, SPACE)):
        for first, last in ranges_of(unicode_set):
            table[first : last + 1] = replacement
    table[_SURROGATES] = SPACE
    for fancy, plain in _PLAIN.items():
        table[ord(fancy)] = ord(plain)
    return table


_REPLACEMENTS = _replacement_table()
_REPEATED_JOINERS = re.compile("([\u200c\u200d])[\u200c\u200d]+")

# Alphabets with a dotted and a dotless i.
_TURKISH_CASE = {"az", "crh", "diq", "gag", "tr"}
# An Irish prefix before a capital vowel takes a hyphen in lower case: nÉan, n-éan.
_IRISH_PREFIX = re.compile(r"\b([nt])(?=[AEIOUÁÉÍÓÚ])")
# Uzbek's letters oʻ and gʻ are mostly typed with an apostrophe.
_UZBEK_LETTER = re.compile(r"(?<=[og])'(?=\w)")
# Languages whose apostrophe is often typed as the look-alike letter ʼ.
_LETTER_APOSTROPHE = {"be", "br", "uk", "uz"}

_NFC = icu.Normalizer2.getNFCInstance()
_ROOT = icu.Locale.getRoot()


def respell(text: str, language: str) -> str:
    codes = _REPLACEMENTS.take(to_codes(text))
    text = to_text(_without_piled_marks(codes if codes.all() else codes[codes != _NOTHING]))
    if "\u200c" in text or "\u200d" in text:
        text = _REPEATED_JOINERS.sub(r"\1", text)
    text = _NFC.normalize(_lower(text, language))
    if language in _LETTER_APOSTROPHE:
        text = text.replace("ʼ", "'")
    return _UZBEK_LETTER.sub("ʻ", text) if language == "uz" else text


def _without_piled_marks(codes: Codes) -> Codes:
    marks = np.flatnonzero(kinds_of(codes) == MARK)
    surplus = marks[MOST_MARKS:][marks[MOST_MARKS:] - marks[:-MOST_MARKS] == MOST_MARKS]
    return np.delete(codes, surplus) if surplus.size else codes


def _lower(text: str, language: str) -> str:
    if language in _TURKISH_CASE:
        text = _NFC.normalize(text).replace("I", "ı")
    elif language == "ga":
        text = _IRISH_PREFIX.sub(r"\1-", _NFC.normalize(text))
    text = str(icu.UnicodeString(text).toLower(_ROOT))
    # Unicode gives İ a second dot in lower case, which nobody types.
    return text.replace("i\u0307", "i") if "\u0307" in text else text
