"""The words around each hit, and their à la carte embedding."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from alcembed.alc.estimators import Estimator, NearWords
from alcembed.alc.windows import windows
from alcembed.analysis.search.background import Background
from alcembed.analysis.search.corpus import Corpus
from alcembed.analysis.search.limits import MAX_WINDOW, require_few_contexts, require_few_words
from alcembed.analysis.search.patterns import Matches
from alcembed.analysis.search.selection import Selection
from alcembed.corpus.encoded import LINE_END, UNKNOWN
from alcembed.errors import AlcembedError
from alcembed.model.folder import Vectors
from alcembed.model.nearest import Indices

_WORDS_A_BLOCK = 500_000


@dataclass(frozen=True, eq=False)
class Contexts:
    """Context i is `types[bounds[i] : bounds[i + 1]]`, around the corpus's `spans[i]`.

    `offsets` are the types' places from the span. Whole documents have zeros, and no `background`.
    """

    corpus: Corpus
    documents: Indices
    spans: Indices
    types: Indices
    offsets: NDArray[np.int16]
    bounds: Indices
    background: Background | None = None

    @classmethod
    def around(cls, corpus: Corpus, hits: Matches, window: int, selection: Selection) -> Self:
        if not window <= MAX_WINDOW:
            raise AlcembedError(f"A window may be up to {MAX_WINDOW:,}. Embed whole documents.")
        left_out, gives_way = selection.masks(corpus)
        places = np.flatnonzero(~gives_way[corpus.tokens])
        documents, spans = corpus.document_of(hits.starts), np.c_[hits.starts, hits.stops]
        edges, (starts, stops) = (
            np.searchsorted(places, corpus.bounds),
            places.searchsorted(spans.T),
        )
        sides = np.minimum([starts - edges[documents], edges[documents + 1] - stops], window)
        require_few_words(sides.sum())
        # The words that keep their places, with a line end before each document and after the last.
        ids = np.insert(corpus.tokens[places], edges, LINE_END)
        ids, shift = np.pad(ids, window, constant_values=LINE_END), documents + 1 + window
        blocks = []
        for rows in _blocks(np.r_[0, sides.sum(axis=0).cumsum()]):
            width = max(sides[:, rows].max(), 1)
            near = windows(ids, starts[rows] + shift[rows], stops[rows] + shift[rows], width)
            near[left_out[near]] = UNKNOWN
            blocks.append(NearWords.of(near))
        background = Background(corpus, left_out, _reach(corpus, documents, spans, places, window))
        return cls(corpus, documents, spans, *NearWords.joined(blocks), background)

    @classmethod
    def whole(cls, corpus: Corpus, selection: Selection) -> Self:
        """Each document as one context, around nothing."""
        require_few_contexts(len(corpus))
        kept = ~selection.masks(corpus)[0][corpus.tokens]
        spans = np.zeros((len(corpus), 2), int)
        words = NearWords(corpus.tokens, np.zeros(len(kept), np.int16), corpus.bounds)
        return cls(corpus, np.arange(len(corpus)), spans, *words.only(kept))

    def __len__(self) -> int:
        return len(self.documents)

    def select(self, kept: np.ndarray) -> Self:
        if kept.all():
            return self
        lengths = np.diff(self.bounds)
        words, bounds = np.repeat(kept, lengths), np.r_[0, lengths[kept].cumsum()]
        near = {"types": self.types[words], "offsets": self.offsets[words], "bounds": bounds}
        return replace(self, documents=self.documents[kept], spans=self.spans[kept], **near)

    def texts(self, rows: Indices) -> list[str]:
        return [self._join(self.types[self.bounds[i] : self.bounds[i + 1]]) for i in rows.tolist()]

    def forms(self, rows: Indices) -> list[str]:
        """What the pattern matched."""
        tokens, (starts, stops) = self.corpus.tokens, self.spans[rows].T
        forms = list(map(self.corpus.types.__getitem__, tokens[starts].tolist()))
        for i in np.flatnonzero(stops != starts + 1):
            forms[i] = self._join(tokens[starts[i] : stops[i]])
        return forms

    def _join(self, types: Indices) -> str:
        return " ".join(map(self.corpus.types.__getitem__, types.tolist()))

    def known(self, rows: slice = slice(None)) -> NearWords:
        """The contexts as rows of the model, without the words that it lacks."""
        start, stop, _ = rows.indices(len(self))
        bounds = self.bounds[start : stop + 1]
        span = slice(bounds[0], bounds[-1])
        words = self.corpus.word_ids[self.types[span]]
        return NearWords(words, self.offsets[span], bounds - bounds[0]).only(words >= 0)

    def has_known_word(self) -> np.ndarray:
        return np.concatenate(
            [np.diff(self.known(rows).bounds) > 0 for rows in _blocks(self.bounds)]
        )

    def embed(self, estimator: Estimator) -> Vectors:
        embeddings = np.empty((len(self), self.corpus.space.vectors.shape[1]), np.float32)
        for rows in _blocks(self.bounds):
            embeddings[rows] = estimator.embed(self.known(rows))
        return embeddings


def _blocks(bounds: Indices) -> Iterator[slice]:
    """Runs of contexts, so that what is made on the way is small beside the result."""
    # A context's vector takes as much room as dozens of its words.
    sizes = bounds + 50 * np.arange(len(bounds))
    cuts = np.searchsorted(sizes, np.arange(0, sizes[-1], _WORDS_A_BLOCK))
    return (slice(*pair) for pair in pairwise(sorted({*cuts.tolist(), len(bounds) - 1})))


def _reach(
    corpus: Corpus, documents: Indices, spans: Indices, places: Indices, window: int
) -> Indices:
    """The spans of tokens that the hits and their windows cover."""
    ends = np.searchsorted(places, spans) + np.array([-window, window])
    reach = np.append(places, len(corpus.tokens)).take(ends, mode="clip")
    reach[:, 0] = np.minimum(reach[:, 0], spans[:, 0])
    return reach.clip(corpus.bounds[documents, None], corpus.bounds[documents + 1, None])
