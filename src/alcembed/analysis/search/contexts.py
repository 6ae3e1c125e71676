"""The words around each hit, and their à la carte embedding."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from alcembed.alc.estimators import Estimator, NearWords
from alcembed.analysis.search.background import Background
from alcembed.analysis.search.capacity import require_few_contexts
from alcembed.analysis.search.corpus import Corpus
from alcembed.analysis.search.patterns import Matches
from alcembed.analysis.search.selection import Selection
from alcembed.analysis.search.surroundings import Surroundings, context_blocks
from alcembed.model.folder import Vectors
from alcembed.model.nearest import Indices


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
        around, spans = Surroundings(corpus, window, selection), np.c_[hits.starts, hits.stops]
        return cls.of(around, spans, Background.of(around, spans, corpus.document_of(hits.starts)))

    @classmethod
    def of(cls, around: Surroundings, spans: Indices, background: Background) -> Self:
        documents = around.corpus.document_of(spans[:, 0])
        return cls(around.corpus, documents, spans, *around.near(spans, documents), background)

    @classmethod
    def whole(cls, corpus: Corpus, selection: Selection) -> Self:
        """Each document as one context, around nothing."""
        require_few_contexts(len(corpus))
        kept = ~selection.masks(corpus)[0][corpus.tokens]
        spans = np.zeros((len(corpus), 2), int)
        words = NearWords(corpus.tokens, np.zeros(len(kept), np.int16), corpus.bounds)
        return cls(corpus, np.arange(len(corpus)), spans, *words.only(kept))

    @classmethod
    def empty(cls, corpus: Corpus) -> Self:
        """One for each document, without its words."""
        spans, bounds = np.zeros((len(corpus), 2), int), np.zeros(len(corpus) + 1, int)
        nothing = np.zeros(0, np.int32), np.zeros(0, np.int16)
        return cls(corpus, np.arange(len(corpus)), spans, *nothing, bounds)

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
            [np.diff(self.known(rows).bounds) > 0 for rows in context_blocks(self.bounds)]
        )

    def embed(self, estimator: Estimator) -> Vectors:
        embeddings = np.empty((len(self), self.corpus.space.vectors.shape[1]), np.float32)
        for rows in context_blocks(self.bounds):
            embeddings[rows] = estimator.embed(self.known(rows))
        return embeddings
