"""The one rule that finds a token's row in a vocabulary, however either of them is spelled."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from alcembed.model.nearest import Indices
from alcembed.text.joined_forms import before_endings, behind_articles
from alcembed.text.tokenizer import Tokenizer

MISSING = -1
# Cased vectors have `Einwanderung`, and far down their list a poorly trained `einwanderung`.
_FAR_RARER = 10
_ALWAYS_COMMON = 1000


@dataclass(frozen=True, eq=False, repr=False)
class LookUp:
    """A token gets its own row, or else that of its commonest other spelling, or else its word's.

    The vocabulary goes through today's tokenizer for this, so it may be cased or of any age.
    """

    words: list[str]
    tokenizer: Tokenizer

    @cached_property
    def ids(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def _respelled(self) -> dict[str, int]:
        """For each key, the first row that has it and is spelled otherwise."""
        keys = self.tokenizer.keys(self.tokenizer.normalize("\n".join(self.words)).split("\n"))
        rows = reversed(range(len(self.words)))
        return {keys[row]: row for row in rows if keys[row] != self.words[row]}

    def rows(self, tokens: list[str], in_part: bool = True) -> Indices:
        """Each token's row, or `MISSING`. With `in_part`, a joined form may get its word's."""
        rows = self._rows_in_any_spelling(tokens)
        if not in_part:
            return rows
        lacking = np.flatnonzero(rows == MISSING)
        rest = [tokens[i] for i in lacking.tolist()]
        for words_in in (behind_articles, before_endings):
            words = words_in(rest, self.tokenizer.settings.language)
            places, found = lacking[list(words)], self._rows_in_any_spelling(list(words.values()))
            rows[places] = np.where(rows[places] == MISSING, found, rows[places])
            rest = [words.get(i, token) for i, token in enumerate(rest)]
        return rows

    def _rows_in_any_spelling(self, tokens: list[str]) -> Indices:
        rows = _get(self.ids, tokens)
        doubtful = np.flatnonzero((rows == MISSING) | (rows > _ALWAYS_COMMON))
        if not doubtful.size:
            return rows
        keys = self.tokenizer.keys([tokens[i] for i in doubtful.tolist()])
        own, plain, other = rows[doubtful], _get(self.ids, keys), _get(self._respelled, keys)
        commonest = np.where((plain == MISSING) | ((other >= 0) & (other < plain)), other, plain)
        gives_way = own == MISSING
        for i in np.flatnonzero((other >= 0) & (own > _FAR_RARER * other)).tolist():
            gives_way[i] = self.words[other[i]] != self.words[other[i]].lower()
        rows[doubtful[gives_way]] = commonest[gives_way]
        return rows


def _get(rows: dict[str, int], words: list[str]) -> Indices:
    return np.array([rows.get(word, MISSING) for word in words], np.int64)
