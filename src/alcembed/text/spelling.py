"""One spelling for each word: lower case, NFC, nothing invisible, and the language's own folds."""

import re
from functools import cache

import icu
import numpy as np

from alcembed.text.character_map import CharacterMap
from alcembed.text.characters import Codes, Positions, table_of, to_codes, to_text
from alcembed.text.folds import Fold, apply_folds, folds_of
from alcembed.text.look_alikes import LookAlikes

# Unicode's own limit for stream-safe text. NFC takes quadratic time to sort a letter's marks.
MOST_MARKS = 30

# A text without these is in NFC already.
_MAY_COMPOSE = "[[:M:][:^NFC_Quick_Check=Yes:]]"
_REPEATED_JOINERS = {joiner: re.compile(f"{joiner}[\u200c\u200d]+") for joiner in "\u200c\u200d"}

# Alphabets with a dotted and a dotless i.
_TURKISH_CASE = {"az", "crh", "diq", "gag", "tr"}
# An Irish prefix before a capital vowel takes a hyphen in lower case: nÉan, n-éan.
_IRISH_PREFIX = re.compile(r"\b([nt])(?=[AEIOUÁÉÍÓÚ])")

_NFC = icu.Normalizer2.getNFCInstance()
_NFD = icu.Normalizer2.getNFDInstance()
_NFKC = icu.Normalizer2.getNFKCInstance()
_ROOT = icu.Locale.getRoot()


class Speller:
    def __init__(self, language: str) -> None:
        self._language = language
        look_alikes = folds_of(language, "look-alike")
        self._look_alikes = LookAlikes(look_alikes) if look_alikes else None
        # Folds of single characters cost nothing, since every character is looked up anyway.
        replacements: dict[int, str] = {}
        self._folds: list[Fold] = []
        for fold in folds_of(language, "spelling"):
            if _stands_alone(fold) and all(fold.source not in each.source for each in self._folds):
                replacements[ord(fold.source)] = fold.target
            else:
                self._folds.append(fold)
        self._lowers_in_context = language in {*_TURKISH_CASE, "ga"}
        if not self._lowers_in_context:
            replacements |= _small_letters()
        plain = _compatibility_forms(folds_of(language, "compatibility"))
        self._characters = CharacterMap(
            replacements | {code: form.translate(replacements) for code, form in plain.items()}
        )

    def __call__(self, text: str) -> str:
        codes = to_codes(text)
        if self._look_alikes:
            codes = self._look_alikes.replace(codes)
        codes = self._characters.apply(codes)
        unsettled = np.flatnonzero(table_of((True, _MAY_COMPOSE)).take(codes).view(np.bool_))
        text = to_text(_without_piled_marks(codes, unsettled))
        for joiner, repeated in _REPEATED_JOINERS.items():
            if joiner in text:
                text = repeated.sub(joiner, text)
        if self._lowers_in_context or "Σ" in text or "\u0307" in text:
            text = _NFC.normalize(_lower(text, self._language))
        elif unsettled.size:
            text = _NFC.normalize(text)
        return apply_folds(text, self._folds)


def _stands_alone(fold: Fold) -> bool:
    """Whether it is of one character that neither its neighbours, its case nor NFC can affect."""
    source = fold.source
    is_plain = len(source) == 1 and source.upper() == source and _NFD.isNormalized(source)
    return is_plain and not fold.after and not fold.before


@cache
def _compatibility_forms(sets: tuple[Fold, ...]) -> dict[int, str]:
    signs = [sign for each in sets for sign in icu.UnicodeSet(each.source)]
    # Unicode puts a space under a lone mark. A sign for a whole phrase needs one on each side.
    forms = {ord(sign): _NFKC.normalize(sign).lstrip(" ") for sign in signs}
    return {code: f" {form} " if " " in form else form for code, form in forms.items()}


@cache
def _small_letters() -> dict[int, str]:
    """All but the sigma, whose small form depends on its place in the word."""
    capitals = "[[:Changes_When_Lowercased:]-[Σ]]"
    return {ord(capital): _lower(capital, "") for capital in icu.UnicodeSet(capitals)}


def _without_piled_marks(codes: Codes, marks: Positions) -> Codes:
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
