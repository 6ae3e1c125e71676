"""Numbering and counting the distinct words of a text, on many threads at once.

A word's hash picks one of many shards, each a hash table with its own lock, so threads seldom
wait. A word's number depends on which thread met it first, and means nothing outside the table.
"""

import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from alcembed.corpus.encoded import Ids
from alcembed.corpus.token_spans import SHARDS, Eights, Tokens, eight_bytes, split_block
from alcembed.kernels.compile import helper, kernel
from alcembed.kernels.simd import prefetch

# A word's record has these fields, and then its bytes, eight to a field.
_NUMBER, _COUNT, _LENGTH, _BYTES = range(4)
_PREFETCH_DISTANCE = 8
_LOW_HALF = 0xFFFFFFFF


class _Shard(NamedTuple):
    """A slot has a word's hash above the place of its record, or zero. `used` counts the words,
    and then the fields of `records`, of which the first is left empty."""

    slots: Eights
    records: Eights
    used: NDArray[np.int64]


class DistinctWords:
    def __init__(self) -> None:
        self._shards = [
            _Shard(np.zeros(16, np.int64), np.zeros(16, np.int64), np.array([0, 1]))
            for _ in range(SHARDS)
        ]
        self._locks = [threading.Lock() for _ in range(SHARDS)]

    @property
    def limit(self) -> int:
        """All numbers are below this."""
        return SHARDS * max(int(shard.used[0]) for shard in self._shards)

    def add(self, block: bytes, weight: int = 1) -> Ids:
        """The numbers of a block's words, and LINE_END. It must end with a space or a line end."""
        text, shard_tokens, ids = split_block(block)
        # Blocks start at different shards, so that threads do not queue behind each other.
        for number in np.roll(np.arange(SHARDS), len(ids)).tolist():
            tokens = shard_tokens[number]
            with self._locks[number]:
                while len(tokens):
                    shard = self._shards[number]
                    tokens = tokens[_add(shard, number, text, tokens, weight, ids) :]
                    if len(tokens):
                        self._shards[number] = _grown(shard, tokens[0]["length"])
        return ids

    def tables(self) -> Iterator[pa.Table]:
        """The `word`, as bytes, `count` and `number` of all words, a shard at a time."""
        for shard in self._shards:
            bounds, text, counts, numbers = _unpack(shard)
            buffers = [None, pa.py_buffer(bounds), pa.py_buffer(text)]
            words = pa.Array.from_buffers(pa.large_binary(), len(counts), buffers)
            yield pa.table({"word": words, "count": counts, "number": numbers})


def _grown(shard: _Shard, length: int) -> _Shard:
    """With room for one more word of this length."""
    slots, records, used = shard
    if 2 * used[0] >= len(slots):
        slots = _rehash(slots, 4 * len(slots))
    if (needed := used[1] + _BYTES + length // 8 + 1) > len(records):
        records = np.empty(4 * needed, np.int64)
        records[: used[1]] = shard.records[: used[1]]
    return _Shard(slots, records, used)


@kernel
def _rehash(old: Eights, size: int) -> Eights:
    slots = np.zeros(size, np.int64)
    for entry in old:
        if entry:
            slot = entry >> 32 & size - 1
            while slots[slot]:
                slot = slot + 1 & size - 1
            slots[slot] = entry
    return slots


@kernel
def _add(shard: _Shard, number: int, text: Eights, tokens: Tokens, weight: int, ids: Ids) -> int:
    """Look up tokens until the shard is full, and return how many were done."""
    slots, records, used = shard
    mask, last = len(slots) - 1, len(tokens) - 1
    slot_row, record_row = slots.reshape(1, -1), records.reshape(1, -1)
    for done in range(len(tokens)):
        prefetch(slot_row, 0, tokens[min(done + 2 * _PREFETCH_DISTANCE, last)]["hash"] & mask)
        soon = slots[tokens[min(done + _PREFETCH_DISTANCE, last)]["hash"] & mask]
        prefetch(record_row, 0, soon & _LOW_HALF)
        token = tokens[done]
        slot = token["hash"] & mask
        while slots[slot] and not _holds(slots[slot], records, text, token):
            slot = slot + 1 & mask
        if not slots[slot]:
            place, fields = used[1], (token["length"] + 7) // 8
            if 2 * used[0] >= len(slots) or place + _BYTES + fields > len(records):
                return done
            slots[slot] = token["hash"] << 32 | place
            records[place + _NUMBER], records[place + _COUNT] = used[0] * SHARDS + number, 0
            records[place + _LENGTH] = token["length"]
            for field in range(fields):
                records[place + _BYTES + field] = eight_bytes(
                    text, token["start"], token["length"], field
                )
            used[0], used[1] = used[0] + 1, place + _BYTES + fields
        place = slots[slot] & _LOW_HALF
        records[place + _COUNT] += weight
        ids[token["position"]] = records[place + _NUMBER]
    return len(tokens)


@helper
def _holds(entry: int, records: Eights, text: Eights, token: np.void) -> bool:
    place, start, length = entry & _LOW_HALF, token["start"], token["length"]
    if entry >> 32 != token["hash"] or records[place + _LENGTH] != length:
        return False
    difference = 0
    for field in range((length + 7) // 8):
        difference |= records[place + _BYTES + field] ^ eight_bytes(text, start, length, field)
    return difference == 0


@kernel
def _unpack(shard: _Shard) -> tuple[np.ndarray, ...]:
    records, words = shard.records, shard.used[0]
    bounds, text = np.zeros(words + 1, np.int64), np.empty(8 * shard.used[1], np.uint8)
    counts, numbers = np.empty(words, np.int64), np.empty(words, np.int64)
    as_bytes, place = records.view(np.uint8), 1
    for word in range(words):
        length = records[place + _LENGTH]
        counts[word], numbers[word] = records[place + _COUNT], records[place + _NUMBER]
        for byte in range(length):
            text[bounds[word] + byte] = as_bytes[8 * (place + _BYTES) + byte]
        bounds[word + 1] = bounds[word] + length
        place += _BYTES + (length + 7) // 8
    return bounds, text, counts, numbers
