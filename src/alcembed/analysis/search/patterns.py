"""Finding globs, regular expressions and phrases among a corpus's tokens."""

import difflib
from collections import Counter
from dataclasses import dataclass

import numpy as np

from alcembed.analysis.search.corpus import Corpus, TypeMask
from alcembed.analysis.search.near_misses import inner_parts, with_ending, with_part
from alcembed.analysis.search.phrases import Phrase, phrases_of
from alcembed.errors import AlcembedError
from alcembed.model.nearest import Indices


@dataclass(frozen=True)
class Matches:
    """Hit i is `tokens[starts[i] : stops[i]]`, and no two overlap."""

    starts: Indices
    stops: Indices
    overlapping: int
    near_misses: dict[str, int]
    unmatched: list[str]


def find_matches(corpus: Corpus, patterns: list[str], syntax: str) -> Matches:
    if not patterns:
        raise AlcembedError("Give at least one pattern, such as 'immigr*'.")
    parts = inner_parts(corpus)
    found, near, matched = [], [], set()
    for pattern in patterns:
        for phrase in phrases_of(corpus, pattern, syntax):
            masks = [corpus.passing(test, i == 0) for i, test in enumerate(phrase.tests)]
            found.append(_spans(corpus, masks))
            near.append(_spans(corpus, _widened(corpus, phrase, masks, parts)))
            if len(found[-1]):
                matched.add(pattern)
    # Leftmost first, and then longest first.
    spans = np.unique(np.concatenate(found) * [1, -1], axis=0) * [1, -1]
    kept = _without_overlaps(spans)
    near_misses = _count_missed(corpus, np.concatenate(near), spans)
    if not len(spans):
        raise _no_hits(corpus, patterns, near_misses)
    unmatched = [pattern for pattern in patterns if pattern not in matched]
    return Matches(kept[:, 0], kept[:, 1], len(spans) - len(kept), near_misses, unmatched)


def _spans(corpus: Corpus, masks: list[TypeMask]) -> Indices:
    """Where types of these masks follow each other within a document."""
    starts = np.flatnonzero(masks[0][corpus.tokens])
    starts = starts[starts + len(masks) <= corpus.bounds[corpus.document_of(starts) + 1]]
    for offset, mask in enumerate(masks[1:], start=1):
        starts = starts[mask[corpus.tokens[starts + offset]]]
    return np.c_[starts, starts + len(masks)]


def _without_overlaps(spans: Indices) -> Indices:
    if (spans[1:, 0] >= spans[:-1, 1]).all():
        return spans
    kept, reach = [], 0
    for row, (start, stop) in enumerate(spans.tolist()):
        if start >= reach:
            kept.append(row)
            reach = stop
    return spans[kept]


def _widened(
    corpus: Corpus, phrase: Phrase, masks: list[TypeMask], parts: list[tuple[int, str]]
) -> list[TypeMask]:
    """The masks with a clitic or another part allowed in the first word, an ending in the last."""
    wider = [masks[0] | with_part(corpus, parts, phrase.tests[0]), *masks[1:]]
    if phrase.last_word:
        wider[-1] = wider[-1] | corpus.passing(with_ending(phrase.last_word), len(masks) == 1)
    return wider


def _count_missed(corpus: Corpus, near: Indices, hits: Indices) -> dict[str, int]:
    missed = near[~np.isin(near[:, 0], hits[:, 0])]
    missed = missed[np.unique(missed[:, 0], return_index=True)[1]]
    counts: Counter[str] = Counter()
    lengths = missed[:, 1] - missed[:, 0]
    for length in np.unique(lengths):
        forms = corpus.tokens[missed[lengths == length, :1] + np.arange(length)]
        for form, count in zip(*np.unique(forms, axis=0, return_counts=True), strict=True):
            counts[" ".join(corpus.types[i] for i in form)] = int(count)
    return dict(counts.most_common())


def _no_hits(corpus: Corpus, patterns: list[str], near_misses: dict[str, int]) -> AlcembedError:
    stem = corpus.space.tokenizer.normalize(patterns[0].strip("*^$"))
    similar = list(near_misses)[:3] or difflib.get_close_matches(stem, corpus.types, cutoff=0.7)
    return AlcembedError(
        f"No hits for {', '.join(map(repr, patterns))} in {len(corpus):,} documents. "
        + (f"They do have: {', '.join(similar)}." if similar else "Try a glob, such as 'immigr*'.")
    )
