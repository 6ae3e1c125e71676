"""Forms that a pattern does not find, although the user may have meant them."""

import re

import numpy as np

from alcembed.analysis.search.corpus import Corpus, TypeMask
from alcembed.analysis.search.phrases import Test

_JOINERS = re.compile("['’:*/_\u05be-]")
# Conjunctions, prepositions and articles that are written as one word with what follows.
_ARABIC_CLITICS = re.compile("[وف]?(?:لل|[بكل]?(?:ال)?)")
_LEADING_CLITICS = {
    "ar": _ARABIC_CLITICS,
    "arz": _ARABIC_CLITICS,
    "he": re.compile("ו?(?:כ?ש)?[בכלמ]?ה?"),
}
# Many endings take the place of a last vowel: liberties, unioni, свободы.
_LAST_VOWEL = re.compile("(?<=.{4})(?:[aeiouyăаеийоуыьяі]|[αάεέηήιίοό]ς?|ة)$")
# An ending may be as long as this, or as its word.
_ENDING_LETTERS = 4


def inner_parts(corpus: Corpus) -> list[tuple[int, str]]:
    """Each type that has a clitic or several parts, with each word that may be inside it."""
    keys = corpus.type_keys
    joined = (i for i, key in enumerate(keys) if not key.isalpha() and _JOINERS.search(key))
    parts = [(i, part) for i in joined for part in _JOINERS.split(keys[i])]
    if clitics := _LEADING_CLITICS.get(corpus.space.language):
        for i, key in enumerate(keys):
            if prefix := clitics.match(key):
                parts += [(i, key[cut + 1 :]) for cut in range(prefix.end())]
    return parts


def with_part(corpus: Corpus, parts: list[tuple[int, str]], test: Test) -> TypeMask:
    mask = np.zeros(len(corpus.types), bool)
    mask[[i for i, part in parts if test(part)]] = True
    return mask


def with_ending(word: str) -> Test:
    """A test for the word's suffixed forms, such as 정부는 for 정부."""
    stem, longest = _LAST_VOWEL.sub("", word), max(_ENDING_LETTERS, len(word))
    return re.compile(rf"{re.escape(stem)}\D{{0,{longest}}}").fullmatch
