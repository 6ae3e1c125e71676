"""Words, their vectors and their neighbours. It needs no pandas, so a look-up starts quickly."""

import difflib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from alcembed.errors import AlcembedError
from alcembed.model.folder import SUBWORDS_FILE, Vectors
from alcembed.text.tokenizer import Tokenizer

Floats = NDArray[np.floating]
Indices = NDArray[np.integer]

_WORDS_TO_SUGGEST_FROM = 50_000


def unit(rows: Floats) -> Floats:
    """Each row scaled to length one. A row of zeros stays as it is."""
    return rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-30)


def largest(values: Floats, n: int) -> Indices:
    """The positions of the `n` largest values, the largest first."""
    top = np.argpartition(-values, n)[:n] if n < len(values) else np.arange(len(values))
    return top[np.lexsort((top, -values[top]))]


def require_at_least(least: int, **values: int) -> None:
    for name, value in values.items():
        if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
            raise AlcembedError(f"{name} must be a whole number from {least} up, not {value!r}.")


@dataclass(frozen=True, eq=False, repr=False)
class WordSpace:
    """`words` are in falling order of frequency. `folder` is our model folder, if there is one."""

    words: list[str]
    vectors: Vectors
    tokenizer: Tokenizer
    folder: Path | None = None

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
        return np.maximum(np.sqrt(np.einsum("ij,ij->i", self.vectors, self.vectors)), 1e-30)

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
        if self.folder and (self.folder / SUBWORDS_FILE).exists():
            from alcembed.model.subwords import SubwordVectors

            if (vector := SubwordVectors.open(self.folder).vector(word)).any():
                return vector
        close = difflib.get_close_matches(word, self.words[:_WORDS_TO_SUGGEST_FROM], cutoff=0.75)
        raise AlcembedError(
            f"The `{self.language}` model has no word {word!r}. "
            + (f"Did you mean {', '.join(close)}?" if close else "Embed it from its contexts.")
        )

    def cosines(self, queries: Floats, among: Indices | None = None) -> Floats:
        """A row for each query, with a column for each word or for each of `among`."""
        directions = unit(queries).astype(np.float32)
        if among is None:
            return directions @ self.vectors.T / self._lengths
        return directions @ unit(self.vectors[among]).T

    def nearest(self, query: str | Floats, n: int) -> list[tuple[str, float]]:
        """The `n` nearest words with their cosines. A word is not its own neighbour."""
        require_at_least(1, n=n)
        vector = self.vector(query) if isinstance(query, str) else np.asarray(query)
        if vector.shape != self.vectors.shape[1:]:
            raise AlcembedError(f"Give one word, or one vector of {self.vectors.shape[1]} numbers.")
        own = self.ids.get(self.spell(query)) if isinstance(query, str) else None
        [cosines] = self.cosines(vector[None])
        return [(self.words[i], float(cosines[i])) for i in largest(cosines, n + 1) if i != own][:n]
