"""Finding the words of scripts that put no spaces between them."""

import importlib
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from shlex import quote

import icu
import numpy as np
from numpy.typing import NDArray

from alcembed.text import characters as char
from alcembed.text.characters import SPACE, Codes, Positions

# Given a text and which of its characters are of an unspaced script: where words start.
Segmenter = Callable[[Codes, NDArray[np.bool_]], Positions]

# MeCab and Stanza take a sentence at a time, and their cost grows faster than its length.
_SENTENCE = re.compile(r"[^\n。]{0,500}(?:。|$|(?<=[、， ]))|.{500}", re.MULTILINE)


def insert_spaces(codes: Codes, segmenter: Segmenter) -> Codes:
    """Put a space between the words of unspaced scripts, and where another script meets one.

    The segmenter has no say elsewhere, so `3.5` and `well-known` are the same in every language.
    """
    unspaced = char.is_unspaced(codes)
    if not unspaced.any():
        return codes
    kinds = char.kinds_of(codes)
    starts = np.zeros(codes.size + 1, np.bool_)
    starts[segmenter(codes, unspaced)] = True
    inside = unspaced[:-1] & unspaced[1:]
    border = unspaced[:-1] != unspaced[1:]
    follows_word = (kinds[:-1] != char.OTHER) & (kinds[:-1] <= char.MARK)
    can_start = (kinds[1:] != char.OTHER) & (kinds[1:] < char.MARK)
    cuts = follows_word & can_start & (border | (inside & starts[1:-1]))
    return np.insert(codes, np.flatnonzero(cuts) + 1, SPACE)


def icu_segmenter(codes: Codes, unspaced: NDArray[np.bool_]) -> Positions:
    # ICU is shown only the unspaced runs, each with the character that ends it. That one is a
    # space unless it ties two runs together, as the dot of a Thai abbreviation does.
    shown = np.flatnonzero(unspaced[1:] | unspaced[:-1]) + 1
    runs = np.where(unspaced[shown] | unspaced.take(shown + 1, mode="wrap"), codes[shown], SPACE)
    words = icu.BreakIterator.createWordInstance(icu.Locale.getRoot())
    words.setText(icu.UnicodeString(char.to_text(runs)))
    # ICU counts UTF-16 units, two of which make a character outside the basic plane.
    position_of_unit = np.repeat(shown, 1 + (runs > 0xFFFF))
    return position_of_unit[np.fromiter(words, np.intp)[:-1]]


def by_sentence(split: Callable[[list[str]], Iterable[str]]) -> Segmenter:
    """A segmenter from a function that returns sentences in order, with white space added."""

    def segmenter(codes: Codes, unspaced: NDArray[np.bool_]) -> Positions:
        sentences = [each for each in _SENTENCE.findall(char.to_text(codes)) if each.strip()]
        before = np.flatnonzero(codes > SPACE)
        after = np.flatnonzero(char.to_codes(" ".join(split(sentences))) > SPACE)
        return before[1:][np.diff(after) > 1]

    return segmenter


def mecab_segmenter(dictionary_module: str) -> Segmenter:
    import MeCab

    folder = Path(importlib.import_module(dictionary_module).DICDIR)
    tagger = MeCab.Tagger(f"-O wakati -r {quote(str(folder / 'mecabrc'))} -d {quote(str(folder))}")
    return by_sentence(lambda sentences: map(tagger.parse, sentences))
