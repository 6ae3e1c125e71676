"""Which words are left out of the contexts."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import stopwordsiso

from alcembed.analysis import defaults
from alcembed.analysis.search.corpus import Corpus, TypeMask
from alcembed.documents.word_list import read_word_list
from alcembed.errors import AlcembedError, require_at_least
from alcembed.text.joined_forms import before_endings, behind_articles

StopWords = bool | str | os.PathLike[str] | Iterable[str] | None
Padding = bool | Literal["rare"]


@dataclass(frozen=True)
class Selection:
    """A word that is left out either keeps its place in the window (padding) or gives it up."""

    stop_words: StopWords = None
    min_length: int = defaults.MIN_LENGTH
    min_frequency: int = defaults.MIN_FREQUENCY
    padding: Padding = False

    def __str__(self) -> str:
        kinds = {
            "stop words": self.stop_words,
            f"words of under {self.min_length} letters": self.min_length > 1,
            f"words seen under {self.min_frequency} times": self.min_frequency > 1,
        }
        return " and ".join(words for words, is_left_out in kinds.items() if is_left_out)

    def but(self, language: str, *options: Any) -> Self:
        """With each option, in the fields' order, that is not None. Stop words become a list."""
        named = zip(vars(self), options, strict=False)
        given = replace(self, **{name: value for name, value in named if value is not None})
        require_at_least(1, min_length=given.min_length, min_frequency=given.min_frequency)
        return replace(given, stop_words=sorted(_entries(given.stop_words, language)))

    def masks(self, corpus: Corpus) -> tuple[TypeMask, TypeMask]:
        """For each type, whether it is left out, and whether it gives up its place."""
        if self.padding not in (True, False, "rare"):
            raise AlcembedError(f"padding is True, False or 'rare', not {self.padding!r}.")
        common = np.fromiter(map(len, corpus.types), int, len(corpus.types)) < self.min_length
        if stops := _stop_keys(corpus, _entries(self.stop_words, corpus.space.language)):
            common |= corpus.passing(stops.__contains__)
            common[_with_endings(corpus, stops)] = True
        left_out = common | (corpus.counts < self.min_frequency)
        if self.padding == "rare":
            return left_out, common
        return left_out, left_out & (not self.padding)


def _stop_keys(corpus: Corpus, entries: Iterable[str]) -> set[str]:
    """A list's words as the corpus would spell them."""
    entries, tokenizer = list(entries), corpus.space.tokenizer
    if corpus.tokenized:
        # Such tokens may be ours or another program's.
        lines = [*map(str.strip, entries), *map(tokenizer.normalize, entries)]
    else:
        lines = tokenizer.lines(entries)
    # Listed phrases are passed over: "por ejemplo" does not make a stop word of "ejemplo".
    return set(corpus.keys([line for line in lines if line and " " not in line]))


def _with_endings(corpus: Corpus, stops: set[str]) -> list[int]:
    """The types that are a stop word and an ending, such as `a-t-il` and `qu'est-ce`."""
    language = corpus.space.language
    heads = {} if corpus.tokenized else before_endings(corpus.type_keys, language)
    words = behind_articles(list(heads.values()), language)
    return [i for n, (i, head) in enumerate(heads.items()) if stops & {head, words.get(n)}]


def _entries(stop_words: StopWords, language: str) -> Iterable[str]:
    if stop_words is None or stop_words is False:
        return []
    if stop_words is True:
        stop_words = language
    if not isinstance(stop_words, str | os.PathLike):
        return stop_words
    if isinstance(stop_words, str) and stopwordsiso.has_lang(stop_words.lower()):
        return stopwordsiso.stopwords(stop_words.lower())
    if not Path(stop_words).is_file():
        raise AlcembedError(
            f"{os.fspath(stop_words)!r} is neither a file of stop words nor a language with a "
            f"list ({' '.join(sorted(stopwordsiso.langs()))}). Give your own words."
        )
    return read_word_list(Path(stop_words))
