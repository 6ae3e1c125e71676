"""From a user's pattern to tests for tokens."""

import fnmatch
import re
from collections.abc import Callable
from dataclasses import dataclass

import regex

from alcembed.analysis.search.corpus import Corpus
from alcembed.errors import AlcembedError

SYNTAXES = ("glob", "regex", "fixed")

Test = Callable[[str], object]

_WILDCARDS = re.compile("([*?]+)")


@dataclass(frozen=True)
class Phrase:
    """A test for each token in turn. `last_word` is set if the last test is for just that word."""

    tests: list[Test]
    last_word: str | None = None


def phrases_of(corpus: Corpus, pattern: str, syntax: str) -> list[Phrase]:
    """The ways in which the pattern may be divided into tokens."""
    if syntax not in SYNTAXES:
        raise AlcembedError(f"Unknown syntax {syntax!r}: choose {', '.join(SYNTAXES)}.")
    if syntax == "regex":
        phrases = [_regex_phrase(pattern)]
    elif syntax == "glob" and _WILDCARDS.search(pattern):
        whole = pattern.split()
        divided = [part for word in whole for part in _divided(corpus, word)]
        ways = [whole] if divided == whole else [whole, divided]
        phrases = [Phrase([_glob(corpus, word) for word in words]) for words in ways]
    else:
        tokens = corpus.split(pattern)
        # A segmenter may leave whole in a sentence what it divides on its own.
        is_divided = len(tokens) > 1 and "".join(tokens) == corpus.normalize(pattern)
        ways = [tokens, ["".join(tokens)]] if is_divided else [tokens]
        phrases = [_fixed_phrase(corpus, words) for words in ways]
    if not phrases[0].tests:
        raise AlcembedError(f"The pattern {pattern!r} has no word in it.")
    return phrases


def _regex_phrase(pattern: str) -> Phrase:
    try:
        # A space parts the words of a phrase, except in a character class.
        words = regex.findall(r"(?:\\.|\[[^\]]*\]|\S)+", pattern)
        return Phrase([regex.compile(word).search for word in words])
    except regex.error as error:
        raise AlcembedError(
            f"{pattern!r} is not a regular expression for each of its words: {error}."
        ) from error


def _fixed_phrase(corpus: Corpus, tokens: list[str]) -> Phrase:
    keys = corpus.keys(tokens)
    return Phrase([key.__eq__ for key in keys], keys[-1] if keys else None)


def _divided(corpus: Corpus, word: str) -> list[str]:
    """The glob as the tokenizer would divide it: 移民政策* is 移民 and 政策*."""
    parts = _WILDCARDS.split(word)
    for i in range(0, len(parts), 2):
        if len(tokens := corpus.split(parts[i])) > 1:
            parts[i] = " ".join(tokens)
    return "".join(parts).split()


def _glob(corpus: Corpus, word: str) -> Test:
    # Before a wildcard a word may end or go on, and some letters are spelled by which it does:
    # the Greek sigma, and Vietnamese tones. So the glob is also spelled with a letter there.
    going_on = re.sub("q(?=[*?])", "", corpus.normalize(_WILDCARDS.sub(r"q\1", word)))
    globs = {corpus.normalize(word), going_on}
    globs |= {"".join(corpus.keys(_WILDCARDS.split(glob))) for glob in globs}
    return re.compile("|".join(fnmatch.translate(g.replace("[", "[[]")) for g in globs)).match
