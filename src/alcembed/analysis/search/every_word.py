"""The hits of all a corpus's words, found in one pass."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from alcembed.analysis.search.corpus import Corpus
from alcembed.analysis.search.patterns import find_matches
from alcembed.errors import AlcembedError
from alcembed.model.nearest import Indices
from alcembed.text.joined_forms import behind_articles


@dataclass(frozen=True, eq=False)
class Target:
    """A word or pattern. `hits` counts only those in the chosen documents."""

    name: str
    hits: int
    starts: Indices
    stops: Indices | None = None

    @property
    def spans(self) -> Indices:
        stops = self.starts + 1 if self.stops is None else self.stops
        return np.column_stack([self.starts, stops]).astype(np.int64)


def bare_forms(corpus: Corpus, forms: list[str]) -> list[str]:
    """Without their joined articles."""
    bare = {} if corpus.tokenized else behind_articles(forms, corpus.space.language)
    return [bare.get(i, form) for i, form in enumerate(forms)]


class CorpusWords:
    """A word has the types that a search for it finds: all spellings, also behind an article."""

    def __init__(self, corpus: Corpus, chosen: np.ndarray) -> None:
        """`chosen` is a mask of the documents."""
        self._corpus, self._chosen = corpus, chosen
        bare = np.array(bare_forms(corpus, corpus.types), object)
        self.of_types, keys = pd.factorize(np.array(corpus.keys(bare.tolist()), object))
        self._numbers = dict(zip(keys, range(len(keys)), strict=True))
        self._names = np.empty(len(keys), object)
        order = np.argsort(corpus.counts, kind="stable")
        self._names[self.of_types[order]] = bare[order]  # The commonest spelling comes last.
        words = self.of_types.astype(np.int32)[corpus.tokens]
        self.hits = np.bincount(words[np.repeat(chosen, np.diff(corpus.bounds))], None, len(keys))
        # Transposing is a counting sort.
        bounds = np.arange(len(words) + 1, dtype=np.int32 if len(words) < 2**31 - 1 else np.int64)
        by_word = sparse.csr_array((np.ones(len(words), bool), words, bounds)).tocsc()
        self._places, self._bounds = by_word.indices, by_word.indptr

    def word(self, number: int, name: str | None = None) -> Target:
        starts = self._places[self._bounds[number] : self._bounds[number + 1]]
        return Target(name or self._names[number], int(self.hits[number]), starts)

    def wholly_in(self, types: np.ndarray) -> np.ndarray:
        """A mask of the words whose types are all in this mask."""
        return np.bincount(self.of_types, ~types) == 0

    def pattern(self, pattern: str) -> Target:
        corpus, tokens = self._corpus, self._corpus.split(pattern)
        if (
            len(tokens) == 1
            and not set(pattern) & set("*?")
            and bare_forms(corpus, tokens) == tokens
        ):
            if (number := self._numbers.get(corpus.keys(tokens)[0])) is not None:
                return self.word(number, pattern)
            return Target(pattern, 0, np.zeros(0, int))
        try:
            found = find_matches(corpus, [pattern], "glob")
        except AlcembedError as error:
            if not str(error).startswith("No hits"):
                raise
            return Target(pattern, 0, np.zeros(0, int))
        hits = self._chosen[corpus.document_of(found.starts)].sum()
        return Target(pattern, int(hits), found.starts, found.stops)


def matched_words(corpus: Corpus, forms: list[str]) -> pd.Series:
    """The forms, with a word's spellings and its forms behind an article under one name."""
    codes, distinct = pd.factorize(np.array(forms, object))
    own, bare = corpus.keys(list(distinct)), corpus.keys(bare_forms(corpus, list(distinct)))
    names = dict[str, str]()
    for i in np.argsort(-np.bincount(codes), kind="stable"):
        names.setdefault(own[i], distinct[i])
    merged = [names.get(word, names[key]) for word, key in zip(bare, own, strict=True)]
    return pd.Series(np.array(merged, object)[codes])
