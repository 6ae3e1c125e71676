"""Finding globs, regular expressions and phrases among a corpus's tokens."""

import difflib
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from alcembed.analysis.search.capacity import require_few_contexts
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
    found, near, matched = _Phrases(corpus), _Phrases(corpus), set()
    for pattern in patterns:
        for phrase in phrases_of(corpus, pattern, syntax):
            masks = [corpus.passing(test, i == 0) for i, test in enumerate(phrase.tests)]
            if found.add(masks):
                matched.add(pattern)
            require_few_contexts(found.fewest_kept())
            near.add(_widened(corpus, phrase, masks, parts))
    spans = found.spans()
    kept = _without_overlaps(spans)
    require_few_contexts(len(kept))
    near_misses = _count_missed(corpus, near.spans(but=spans[:, 0]))
    if not len(spans):
        raise _no_hits(corpus, patterns, near_misses)
    unmatched = [pattern for pattern in patterns if pattern not in matched]
    return Matches(kept[:, 0], kept[:, 1], len(spans) - len(kept), near_misses, unmatched)


class _Phrases:
    """Where any of some phrases stands. All single words are found in one pass over the corpus."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._words = np.zeros(len(corpus.types), bool)
        self._starts: dict[int, np.ndarray] = {}

    def add(self, masks: list[TypeMask]) -> bool:
        """Whether types of these masks ever follow each other within a document."""
        corpus, length = self._corpus, len(masks)
        if length == 1:
            self._words |= masks[0]
            return bool(masks[0].any())
        starts = np.flatnonzero(masks[0][corpus.tokens])
        starts = starts[starts + length <= corpus.bounds[corpus.document_of(starts) + 1]]
        for offset, mask in enumerate(masks[1:], start=1):
            starts = starts[mask[corpus.tokens[starts + offset]]]
        self._starts.setdefault(length, np.zeros(len(corpus.tokens), bool))[starts] = True
        return bool(len(starts))

    def fewest_kept(self) -> int:
        """A hit hides fewer others than it has words."""
        counts = [self._corpus.counts[self._words].sum(), *map(np.sum, self._starts.values())]
        return int(max(counts)) // max(self._starts, default=1)

    def spans(self, but: Indices | None = None) -> Indices:
        """Leftmost first, and then longest first, `but` for those that start at these places."""
        lengths = np.array([*sorted(self._starts, reverse=True), 1])
        begins = np.column_stack(
            [*(self._starts[n] for n in lengths[:-1]), self._words[self._corpus.tokens]]
        )
        if but is not None:
            begins[but] = False
        starts, which = np.divmod(np.flatnonzero(begins), len(lengths))
        return np.c_[starts, starts + lengths[which]]


def _without_overlaps(spans: Indices) -> Indices:
    if (spans[1:, 0] >= spans[:-1, 1]).all():
        return spans
    following, kept, row = np.searchsorted(spans[:, 0], spans[:, 1]).data, [], 0
    while row < len(following):
        kept.append(row)
        row = following[row]
    return spans[kept]


def _widened(
    corpus: Corpus, phrase: Phrase, masks: list[TypeMask], parts: list[tuple[int, str]]
) -> list[TypeMask]:
    """The masks with a clitic or another part allowed in the first word, an ending in the last."""
    wider = [masks[0] | with_part(corpus, parts, phrase.tests[0]), *masks[1:]]
    if phrase.last_word:
        wider[-1] = wider[-1] | corpus.passing(with_ending(phrase.last_word), len(masks) == 1)
    return wider


def _count_missed(corpus: Corpus, missed: Indices) -> dict[str, int]:
    missed = missed[np.diff(missed[:, 0], prepend=-1) > 0]
    counts: Counter[str] = Counter()
    lengths = missed[:, 1] - missed[:, 0]
    for length in np.unique(lengths):
        forms = corpus.tokens[missed[lengths == length, :1] + np.arange(length)]
        for form, count in pd.DataFrame(forms).value_counts().sort_index().items():
            counts[" ".join(corpus.types[i] for i in form)] = int(count)
    return dict(counts.most_common())


def _no_hits(corpus: Corpus, patterns: list[str], near_misses: dict[str, int]) -> AlcembedError:
    stem = corpus.space.tokenizer.normalize(patterns[0].strip("*^$"))
    similar = list(near_misses)[:3] or difflib.get_close_matches(stem, corpus.types, cutoff=0.7)
    return AlcembedError(
        f"No hits for {', '.join(map(repr, patterns))} in {len(corpus):,} documents. "
        + (f"They do have: {', '.join(similar)}." if similar else "Try a glob, such as 'immigr*'.")
    )
