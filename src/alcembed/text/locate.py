"""Finding tokens again in the text that they were made from.

Tokens keep every letter and digit of the respelled text, however it was divided. So the number of
letters before a token says where it stands, and no offsets need to be stored.
"""

from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np
import pandas as pd
import regex

from alcembed.text import characters as char
from alcembed.text.addresses import without_addresses
from alcembed.text.characters import Positions

Normalize = Callable[[str], str]

# A piece is respelled alike wherever it stands: no word or web address goes on past these signs.
_ENDS = r"。、，！？<>\]—"
_PIECE = regex.compile(rf"[^\s{_ENDS}]*[{_ENDS}]*\s*")
_GRAPHEME = regex.compile(r"\X")


def letters_in(words: list[str]) -> Positions:
    """The number of letters and digits in each word."""
    codes = char.to_codes("\n".join([*words, ""]))
    kinds = char.kinds_of(codes)
    so_far = ((kinds >= char.LETTER) & (kinds <= char.NUMERAL)).cumsum()
    return np.diff(so_far[codes == char.NEWLINE], prepend=0)


class Locator:
    """Letters are numbered from 0 in each text."""

    def __init__(self, texts: list[str], normalize: Normalize) -> None:
        self._normalize, self.text = normalize, "".join(texts)
        pieces = [_PIECE.findall(text) for text in texts]
        self._codes, distinct = pd.factorize(np.array(list(chain(*pieces)), object))
        lengths = np.fromiter(map(len, distinct), int)[self._codes]
        self._words = [piece.rstrip() for piece in distinct]
        self._offsets = np.r_[0, lengths.cumsum()]
        self._letters = np.r_[0, self._count(self._words)[self._codes].cumsum()]
        self._first_letters = self._letters[np.cumsum([0, *map(len, pieces)])]

    def passages(
        self, texts: Positions, outer: Positions, inner: Positions
    ) -> Iterator[tuple[str, str, str]]:
        """The text before, of and after each `inner` span of letters, out to the `outer` span.

        The outer span grows to whole words with their punctuation.
        """
        first, end = self._first_letters[texts], self._first_letters[texts + 1]

        def letter(numbers: Positions) -> Positions:
            return np.minimum(first + numbers, end - 1)

        lefts = self._offsets[self._piece_of(letter(outer[:, 0]))]
        rights = self._offsets[self._piece_of(letter(outer[:, 1] - 1)) + 1]
        starts = self._place(letter(inner[:, 0]))
        lasts = self._place(letter(np.maximum(inner[:, 1] - 1, 0)))
        lasts[inner[:, 0] == inner[:, 1]] = -1
        text = self.text
        for left, start, last, right in np.c_[lefts, starts, lasts, rights].tolist():
            # Marks go with their letter.
            stop = next(_GRAPHEME.finditer(text, last, right)).end() if last >= start else start
            yield text[left:start], text[start:stop], text[stop:right].rstrip()

    def _count(self, words: list[str]) -> Positions:
        spelled = without_addresses(self._normalize("\n".join(words)))
        return letters_in(spelled.split("\n"))

    def _piece_of(self, letters: Positions) -> Positions:
        return np.searchsorted(self._letters, letters, "right") - 1

    def _place(self, letters: Positions) -> Positions:
        """Each letter's character: the end of the shortest start of its piece that includes it."""
        pieces = self._piece_of(letters)
        asked = pd.MultiIndex.from_arrays([self._codes[pieces], letters - self._letters[pieces]])
        which, distinct = asked.factorize()
        words, wanted = [self._words[code] for code, _ in distinct], distinct.get_level_values(1)
        low, high = np.zeros(len(words), int), np.array([len(word) - 1 for word in words])
        while (low < high).any():
            middle = (low + high) // 2
            starts = [word[: end + 1] for word, end in zip(words, middle.tolist(), strict=True)]
            enough = self._count(starts) > wanted
            low, high = np.where(enough, low, middle + 1), np.where(enough, middle, high)
        return self._offsets[pieces] + high[which]
