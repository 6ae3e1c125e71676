"""The words around each hit, and their à la carte embedding."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from alcembed.alc.windows import windows
from alcembed.analysis.search.background import Background
from alcembed.analysis.search.corpus import Corpus
from alcembed.analysis.search.patterns import Matches
from alcembed.analysis.search.selection import Selection
from alcembed.corpus.encoded import LINE_END, UNKNOWN
from alcembed.errors import AlcembedError
from alcembed.model.folder import Matrix, Vectors
from alcembed.model.nearest import Indices

MAX_WINDOW = 1000
MAX_CONTEXTS = 5_000_000
MAX_CONTEXT_WORDS = 200_000_000


@dataclass(frozen=True, eq=False)
class Contexts:
    """Context i is `types[bounds[i] : bounds[i + 1]]`, around the corpus's `spans[i]`.

    Whole documents have no `background`.
    """

    corpus: Corpus
    documents: Indices
    spans: Indices
    types: Indices
    bounds: Indices
    background: Background | None = None

    @classmethod
    def around(cls, corpus: Corpus, hits: Matches, window: int, selection: Selection) -> Self:
        if not window <= MAX_WINDOW:
            raise AlcembedError(f"A window may be up to {MAX_WINDOW:,}. Embed whole documents.")
        _require_room(len(hits.starts), 2 * window * len(hits.starts))
        left_out, gives_way = selection.masks(corpus)
        places = np.flatnonzero(~gives_way[corpus.tokens])
        documents = corpus.document_of(hits.starts)
        # The words that keep their places, with a line end before each document and after the last.
        ids = np.insert(corpus.tokens[places], np.searchsorted(places, corpus.bounds), LINE_END)
        starts, stops = np.searchsorted(places, [hits.starts, hits.stops]) + documents + 1 + window
        near = windows(np.pad(ids, window, constant_values=LINE_END), starts, stops, window)
        types, bounds = near[near != UNKNOWN], np.r_[0, (near != UNKNOWN).sum(axis=1).cumsum()]
        spans = np.c_[hits.starts, hits.stops]
        background = Background(corpus, left_out, _reach(corpus, documents, spans, places, window))
        return cls(corpus, documents, spans, *_only(~left_out[types], types, bounds), background)

    @classmethod
    def whole(cls, corpus: Corpus, selection: Selection) -> Self:
        """Each document as one context, around nothing."""
        _require_room(len(corpus), 0)
        kept = ~selection.masks(corpus)[0][corpus.tokens]
        spans = np.zeros((len(corpus), 2), int)
        return cls(
            corpus, np.arange(len(corpus)), spans, *_only(kept, corpus.tokens, corpus.bounds)
        )

    def __len__(self) -> int:
        return len(self.documents)

    def select(self, kept: np.ndarray) -> Self:
        lengths = np.diff(self.bounds)
        types, bounds = self.types[np.repeat(kept, lengths)], np.r_[0, lengths[kept].cumsum()]
        documents, spans = self.documents[kept], self.spans[kept]
        return replace(self, documents=documents, spans=spans, types=types, bounds=bounds)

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

    def known(self) -> tuple[Indices, Indices]:
        """Like `types` and `bounds`, as rows of the model and without the words that it lacks."""
        words = self.corpus.word_ids[self.types]
        return _only(words >= 0, words, self.bounds)

    def embed(self, transform: Matrix) -> Vectors:
        """A times the mean vector of each context's known words, of which it must have one."""
        words, bounds = self.known()
        lengths = np.diff(bounds)
        shares = np.repeat(1 / lengths, lengths).astype(np.float32)
        vectors, turn = self.corpus.space.vectors, transform.T.astype(np.float32)
        return sparse.csr_array((shares, words, bounds), (len(self), len(vectors))) @ vectors @ turn


def _reach(
    corpus: Corpus, documents: Indices, spans: Indices, places: Indices, window: int
) -> Indices:
    """The spans of tokens that the hits and their windows cover."""
    ends = np.searchsorted(places, spans) + np.array([-window, window])
    reach = np.append(places, len(corpus.tokens)).take(ends, mode="clip")
    reach[:, 0] = np.minimum(reach[:, 0], spans[:, 0])
    return reach.clip(corpus.bounds[documents, None], corpus.bounds[documents + 1, None])


def _only(kept: np.ndarray, items: Indices, bounds: Indices) -> tuple[Indices, Indices]:
    places = np.flatnonzero(kept)
    return items[places], np.searchsorted(places, bounds)


def _require_room(contexts: int, words: int) -> None:
    if contexts > MAX_CONTEXTS or words > MAX_CONTEXT_WORDS:
        raise AlcembedError(
            f"{contexts:,} contexts pass the limit of {MAX_CONTEXTS:,} with {MAX_CONTEXT_WORDS:,} "
            "words in all. Narrow the pattern or the window, or sample the documents."
        )
