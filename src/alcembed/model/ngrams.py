"""fastText's character n-grams and their hash buckets, to the bit."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from alcembed.kernels.compile import kernel
from alcembed.settings import FastTextSettings

_FNV_OFFSET, _FNV_PRIME = 2166136261, 16777619


class Lists(NamedTuple):
    """A list for each word: word w has `items[starts[w] : starts[w + 1]]`."""

    starts: NDArray[np.int64]
    items: NDArray[np.int32]

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.starts)


def ngram_buckets(words: Sequence[str], settings: FastTextSettings) -> Lists:
    marked = [f"<{word}>".encode() for word in words]
    bounds = np.cumsum([0, *map(len, marked)])
    text = np.frombuffer(b"".join(marked), dtype=np.int8)
    return Lists(*_buckets(text, bounds, settings.min_ngram, settings.max_ngram, settings.buckets))


@kernel
def _buckets(
    text: NDArray[np.int8], bounds: NDArray[np.int64], shortest: int, longest: int, buckets: int
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    starts = np.zeros(len(bounds), dtype=np.int64)
    found = np.empty(len(text) * (longest - shortest + 1), dtype=np.int32)
    used = 0
    for word in range(len(bounds) - 1):
        begin, end = bounds[word], bounds[word + 1]
        for first in range(begin, end):
            if text[first] & 0xC0 == 0x80:  # within a UTF-8 character
                continue
            digest, characters = _FNV_OFFSET, 0
            for last in range(first, end):
                # fastText hashes signed bytes, so those above 127 are sign-extended.
                digest = ((digest ^ text[last]) * _FNV_PRIME) & 0xFFFFFFFF
                at_end = last + 1 == end
                if not at_end and text[last + 1] & 0xC0 == 0x80:
                    continue
                characters += 1
                lone_marker = characters == 1 and (first == begin or at_end)
                if characters >= shortest and not lone_marker:
                    found[used] = digest % buckets
                    used += 1
                if characters == longest:
                    break
        starts[word + 1] = used
    return starts, found[:used]
