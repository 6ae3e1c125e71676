"""Words, their vectors and their neighbours. It needs no pandas, so a look-up starts quickly."""

import difflib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from alcembed.errors import AlcembedError, require_at_least
from alcembed.model.folder import ModelFolder, Vectors, fingerprint
from alcembed.model.look_up import MISSING, LookUp
from alcembed.model.nearest import Floats, Indices, lengths_of, nearest
from alcembed.runtime.files import Record
from alcembed.text.tokenizer import Tokenizer

_WORDS_TO_SUGGEST_FROM = 50_000
_NO_SUBWORDS = " To build words from their n-grams, a pack must be made with --subwords."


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

    @property
    def facts(self) -> Record:
        """For a result's record. Only our own models know what they were trained on."""
        record = self.folder.record if self.folder else {}
        trained_on = record.get("corpus") and {
            "name": record.get("database"),
            "dump_date": record.get("dump_date"),
            "tokens": record["corpus"].get("tokens"),
        }
        return {
            "fingerprint": fingerprint(self.vectors),
            "kind": record.get("kind"),
            "language": self.language,
            "tokenizer": self.tokenizer.settings.name,
            "words": len(self.words),
            "dimensions": self.vectors.shape[1],
            "trained_on": trained_on,
        }

    @cached_property
    def look_up(self) -> LookUp:
        return LookUp(self.words, self.tokenizer)

    @property
    def ids(self) -> dict[str, int]:
        """The row of each word, in exactly the vocabulary's spelling."""
        return self.look_up.ids

    @cached_property
    def _lengths(self) -> Floats:
        return lengths_of(self.vectors)

    def rows_of(self, words: list[str]) -> Indices:
        """The row of each word that a user typed, or -1."""
        rows = self.look_up.rows([self.tokenizer.normalize(word) for word in words])
        return np.array([self.ids.get(*pair) for pair in zip(words, rows, strict=True)], int)

    def is_compound(self, head: str, tail: str) -> bool:
        """Whether the two halves are commoner with a hyphen than without."""
        hyphenated, closed = (
            self.ids.get(f"{head}{sign}{tail}".lower(), len(self.words)) for sign in ("-", "")
        )
        return hyphenated < closed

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
        [row] = self.look_up.rows(tokens)
        return tokens[0] if row == MISSING else self.words[row]

    def vector(self, word: str) -> Vectors:
        """The word's vector. Our fastText models build an unseen word from its n-grams."""
        word = self.spell(word)
        if word in self.ids:
            return self.vectors[self.ids[word]]
        subwords = self.folder and self.folder.subwords
        if subwords and (vector := subwords.vector(word)).any():
            return vector
        close = difflib.get_close_matches(word, self.words[:_WORDS_TO_SUGGEST_FROM], cutoff=0.75)
        left_out = self.folder and self.folder.record["kind"] == "fasttext" and not subwords
        raise AlcembedError(
            f"The `{self.language}` model has no word {word!r}. "
            + (f"Did you mean {', '.join(close)}?" if close else "Embed it from its contexts.")
            + (_NO_SUBWORDS if left_out else "")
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
