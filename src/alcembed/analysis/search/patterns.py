"""Finding globs, regular expressions and phrases among a corpus's tokens."""

import difflib
import fnmatch
import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import regex

from alcembed.analysis.search.corpus import Corpus
from alcembed.errors import AlcembedError
from alcembed.model.nearest import Indices

SYNTAXES = ("glob", "regex", "fixed")

Test = Callable[[str], object]

_JOINERS = re.compile("['’-]")
# Conjunctions, prepositions and articles that are written as one word with what follows.
_ARABIC_CLITICS = re.compile("^[وف]?(?:لل|[بكل]?(?:ال)?)")
_LEADING_CLITICS = {
    "ar": _ARABIC_CLITICS,
    "arz": _ARABIC_CLITICS,
    "he": re.compile("^ו?(?:כ?ש)?[בכלמ]?ה?"),
}


@dataclass(frozen=True)
class Matches:
    """Hit i is `tokens[starts[i] : stops[i]]`, and no two overlap."""

    starts: Indices
    stops: Indices
    overlapping: int
    near_misses: dict[str, int]
    unmatched: list[str]


def find_matches(corpus: Corpus, patterns: list[str], syntax: str) -> Matches:
    if syntax not in SYNTAXES:
        raise AlcembedError(f"Unknown syntax {syntax!r}: choose {', '.join(SYNTAXES)}.")
    if not patterns:
        raise AlcembedError("Give at least one pattern, such as 'immigr*'.")
    phrases = [_compile(corpus, pattern, syntax) for pattern in patterns]
    starts = [_find_phrase(corpus, phrase) for phrase in phrases]
    spans = np.concatenate(
        [np.c_[found, found + len(phrase)] for found, phrase in zip(starts, phrases, strict=True)]
    )
    # Leftmost first, and then longest first.
    spans = np.unique(spans * [1, -1], axis=0) * [1, -1]
    kept = _without_overlaps(spans)
    near_misses = _near_misses(corpus, phrases, spans)
    if not len(spans):
        raise _no_hits(corpus, patterns, near_misses)
    unmatched = [text for text, found in zip(patterns, starts, strict=True) if not len(found)]
    return Matches(kept[:, 0], kept[:, 1], len(spans) - len(kept), near_misses, unmatched)


def _compile(corpus: Corpus, pattern: str, syntax: str) -> list[Test]:
    """A test for each word of the phrase."""
    tests: list[Test]
    if syntax == "regex":
        try:
            # A space parts the words of a phrase, except in a character class.
            words = regex.findall(r"(?:\\.|\[[^\]]*\]|\S)+", pattern)
            tests = [regex.compile(word).search for word in words]
        except regex.error as error:
            raise AlcembedError(
                f"{pattern!r} is not a regular expression for each of its words: {error}."
            ) from error
    elif syntax == "glob" and {"*", "?"} & set(pattern):
        tests = [_glob(corpus.normalize(word)) for word in pattern.split()]
    else:
        tests = [token.__eq__ for token in corpus.split(pattern)]
    if not tests:
        raise AlcembedError(f"The pattern {pattern!r} has no word in it.")
    return tests


def _glob(word: str) -> Test:
    # Lower-casing takes a Greek sigma before a wildcard for the end of a word.
    glob = re.sub("ς(?=[*?])", "[ςσ]", word.replace("[", "[[]"))
    return re.compile(fnmatch.translate(glob)).match


def _passing(types: list[str], test: Test) -> np.ndarray:
    return np.fromiter(map(bool, map(test, types)), bool, len(types))


def _find_phrase(corpus: Corpus, phrase: list[Test]) -> Indices:
    return _complete(corpus, _passing(corpus.types, phrase[0]), phrase[1:])


def _complete(corpus: Corpus, first: np.ndarray, rest: list[Test]) -> Indices:
    """Where a type of `first` is followed, within its document, by the rest of a phrase."""
    starts = np.flatnonzero(first[corpus.tokens])
    starts = starts[starts + len(rest) < corpus.bounds[corpus.document_of(starts) + 1]]
    for offset, test in enumerate(rest, start=1):
        starts = starts[_passing(corpus.types, test)[corpus.tokens[starts + offset]]]
    return starts


def _without_overlaps(spans: Indices) -> Indices:
    if (spans[1:, 0] >= spans[:-1, 1]).all():
        return spans
    kept, reach = [], 0
    for row, (start, stop) in enumerate(spans.tolist()):
        if start >= reach:
            kept.append(row)
            reach = stop
    return spans[kept]


def _near_misses(corpus: Corpus, phrases: list[list[Test]], spans: Indices) -> dict[str, int]:
    """Words that would start a hit but for a clitic or a hyphenated part, with their counts."""
    clitics = _LEADING_CLITICS.get(corpus.space.language)
    pieces = {
        i: _JOINERS.split(word) for i, word in enumerate(corpus.types) if _JOINERS.search(word)
    }
    for i, word in enumerate(corpus.types if clitics else []):
        if clitics and (prefix := clitics.match(word)) and prefix.end():
            pieces.setdefault(i, []).extend(word[cut + 1 :] for cut in range(prefix.end()))
    near = []
    for test, *rest in phrases:
        first = np.zeros(len(corpus.types), bool)
        first[[i for i, parts in pieces.items() if any(map(test, parts))]] = True
        near.append(_complete(corpus, first, rest))
    missed = np.setdiff1d(np.concatenate(near), spans[:, 0])
    types, counts = np.unique(corpus.tokens[missed], return_counts=True)
    return {corpus.types[types[i]]: int(counts[i]) for i in np.argsort(-counts, kind="stable")}


def _no_hits(corpus: Corpus, patterns: list[str], near_misses: dict[str, int]) -> AlcembedError:
    stem = corpus.space.tokenizer.normalize(patterns[0].strip("*^$"))
    similar = list(near_misses)[:3] or difflib.get_close_matches(stem, corpus.types, cutoff=0.7)
    return AlcembedError(
        f"No hits for {', '.join(map(repr, patterns))} in {len(corpus):,} documents. "
        + (f"They do have: {', '.join(similar)}." if similar else "Try a glob, such as 'immigr*'.")
    )
