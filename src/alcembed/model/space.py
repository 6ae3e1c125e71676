"""Words, their vectors and their neighbours. It needs no pandas, so a look-up starts quickly."""

import difflib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from alcembed.errors import AlcembedError, require_at_least
from alcembed.model.folder import ModelFolder, Vectors
from alcembed.model.nearest import Floats, Indices, lengths_of, nearest
from alcembed.text.tokenizer import Tokenizer

_WORDS_TO_SUGGEST_FROM = 50_000


@dataclass(frozen=True, eq=False, repr=False)
class WordSpace:
    """`words` are in falling order of frequency. `folder` is our model folder, if there is one."""

    words: list[str]
    vectors: Vectors
    tokenizer: Tokenizer
    folder: ModelFolder | None = None

    @property
    def language(self) -> str:
        return self.tokenizer.settings.language

    @cached_property
    def ids(self) -> dict[str, int]:
        ids = dict(zip(self.words, range(len(self.words)), strict=True))
        if self.folder is None:
            # Vectors from elsewhere may keep the apostrophe that our tokenizer folds.
            for word in [word for word in self.words if "’" in word]:
                ids.setdefault(word.replace("’", "'"), ids[word])
        return ids

    @cached_property
    def _lengths(self) -> Floats:
        return lengths_of(self.vectors)

    def spell(self, word: str) -> str:
        """The word as the vocabulary would have it."""
        if word in self.ids:
            return word
        tokens = self.tokenizer(word)
        if len(tokens) != 1:
            raise AlcembedError(
                f"{word!r} is not one word: its tokens are {tokens}. "
                "Give one word, or embed a phrase from its contexts."
            )
        return tokens[0]

    def vector(self, word: str) -> Vectors:
        """The word's vector. Our fastText models build an unseen word from its n-grams."""
        word = self.spell(word)
        if word in self.ids:
            return self.vectors[self.ids[word]]
        subwords = self.folder and self.folder.subwords
        if subwords and (vector := subwords.vector(word)).any():
            return vector
        close = difflib.get_close_matches(word, self.words[:_WORDS_TO_SUGGEST_FROM], cutoff=0.75)
        raise AlcembedError(
            f"The `{self.language}` model has no word {word!r}. "
            + (f"Did you mean {', '.join(close)}?" if close else "Embed it from its contexts.")
        )

    def nearest_ids(self, queries: Floats, n: int, among: Indices | None = None) -> Indices:
        """A row for each query, with its `n` nearest words among all or among some."""
        require_at_least(1, n=n)
        if among is None:
            return nearest(queries, self.vectors, n, self._lengths)[0]
        return among[nearest(queries, self.vectors[among], n)[0]]

    def nearest(self, query: str | Floats, n: int) -> list[tuple[str, float]]:
        """The `n` nearest words with their cosines. A word is not its own neighbour."""
        require_at_least(1, n=n)
        vector = self.vector(query) if isinstance(query, str) else np.asarray(query)
        if vector.shape != self.vectors.shape[1:]:
            raise AlcembedError(f"Give one word, or one vector of {self.vectors.shape[1]} numbers.")
        own = self.ids.get(self.spell(query)) if isinstance(query, str) else None
        [ids], [cosines] = nearest(vector[None], self.vectors, n + 1, self._lengths)
        pairs = zip(ids, cosines.tolist(), strict=True)
        return [(self.words[i], cosine) for i, cosine in pairs if i not in (own, -1)][:n]
