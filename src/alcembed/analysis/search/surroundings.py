"""A corpus made ready for cutting out the contexts of many hits."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from alcembed.alc.estimators import NearWords
from alcembed.alc.windows import windows
from alcembed.analysis.search.capacity import MAX_WINDOW, require_few_words
from alcembed.analysis.search.corpus import Corpus
from alcembed.analysis.search.selection import Selection
from alcembed.corpus.encoded import LINE_END, UNKNOWN
from alcembed.errors import AlcembedError
from alcembed.model.nearest import Indices

_WORDS_A_BLOCK = 500_000


class Surroundings:
    """Hits come as `spans` of tokens, with their `documents`."""

    def __init__(self, corpus: Corpus, window: int, selection: Selection) -> None:
        if not window <= MAX_WINDOW:
            raise AlcembedError(f"A window may be up to {MAX_WINDOW:,}. Embed whole documents.")
        self.corpus, self.window, self.selection = corpus, window, selection
        self.left_out, gives_way = selection.masks(corpus)
        # The tokens that keep their places, and then the end. None stands for all of them.
        self._places, tokens = None, corpus.tokens
        if gives_way.any():
            self._places = np.flatnonzero(np.append(~gives_way[tokens], True))
            tokens = tokens[self._places[:-1]]
        self._edges = self._counted(corpus.bounds)
        # There is a line end before each document and after the last.
        ids = np.insert(tokens, self._edges, LINE_END)
        self._ids = np.pad(ids, window, constant_values=LINE_END)

    def _counted(self, positions: Indices) -> Indices:
        return positions if self._places is None else self._places.searchsorted(positions)

    def near(self, spans: Indices, documents: Indices) -> NearWords:
        (starts, stops), edges = self._counted(spans.T), self._edges
        sides = np.minimum([starts - edges[documents], edges[documents + 1] - stops], self.window)
        require_few_words(sides.sum())
        shift, found = documents + 1 + self.window, []
        for rows in context_blocks(np.r_[0, sides.sum(axis=0).cumsum()]):
            width = max(sides[:, rows].max(), 1)
            near = windows(self._ids, starts[rows] + shift[rows], stops[rows] + shift[rows], width)
            near[self.left_out[near]] = UNKNOWN
            found.append(NearWords.of(near))
        return NearWords.joined(found)

    def reach(self, spans: Indices, documents: Indices) -> Indices:
        """The spans of tokens that the hits and their windows cover."""
        reach, bounds = (
            self._counted(spans) + np.array([-self.window, self.window]),
            self.corpus.bounds,
        )
        if self._places is not None:
            reach = self._places.take(reach, mode="clip")
            reach[:, 0] = np.minimum(reach[:, 0], spans[:, 0])
        return reach.clip(bounds[documents, None], bounds[documents + 1, None])


def context_blocks(bounds: Indices) -> Iterator[slice]:
    """Runs of contexts, so that what is made on the way is small beside the result."""
    # A context's vector takes as much room as dozens of its words.
    sizes = bounds + 50 * np.arange(len(bounds))
    cuts = np.searchsorted(sizes, np.arange(0, sizes[-1], _WORDS_A_BLOCK))
    return (slice(*pair) for pair in pairwise(sorted({*cuts.tolist(), len(bounds) - 1})))
