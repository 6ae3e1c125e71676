"""Finding and hashing the tokens in a block of tokenised text, without copying them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from alcembed.corpus.encoded import LINE_END, Ids
from alcembed.errors import AlcembedError
from alcembed.kernels.compile import helper, kernel

SHARDS = 64
_SPACE, _NEWLINE = b" \n"
_MIXER = -0x61C8864680B583EB  # 2^64 over the golden ratio

# `start` and `length` are in bytes, and `position` is the token's place among the block's ids.
_TOKEN = np.dtype([("start", "i4"), ("length", "i4"), ("position", "i4"), ("hash", "i4")])
Tokens = NDArray[np.void]
Eights = NDArray[np.int64]


def split_block(block: bytes) -> tuple[Eights, list[Tokens], Ids]:
    """The eight bytes from each offset on, each shard's tokens, and ids that are all LINE_END."""
    if len(block) >= 2**31 - 8:
        raise AlcembedError(
            "A token, or the unseen text, is longer than 2 GB. Tokenise it again, or hold out less."
        )
    text = np.concatenate([np.frombuffer(block, np.uint8), np.zeros(8, np.uint8)])
    eights = np.ndarray(len(block) + 1, "<i8", text, strides=(1,))
    tokens, starts, positions = _split(text, eights)
    return eights, np.split(tokens, starts[1:SHARDS]), np.full(positions, LINE_END, np.int32)


@helper
def eight_bytes(text: Eights, start: int, length: int, field: int) -> Any:
    """A token's bytes from `8 * field` on, with zeros past its end."""
    spare_bits = np.uint64(8 * max(8 * field + 8 - length, 0))
    return np.int64(np.uint64(text[np.uint64(start + 8 * field)]) << spare_bits >> spare_bits)


@helper
def _hash(text: Eights, start: int, length: int) -> int:
    digest = length
    for field in range((length + 7) // 8):
        digest = (digest ^ eight_bytes(text, start, length, field)) * _MIXER
        digest ^= digest >> 32 & 0xFFFFFFFF
    return digest * _MIXER


@kernel
def _split(text: NDArray[np.uint8], eights: Eights) -> tuple[Tokens, np.ndarray, int]:
    ends, found = np.empty(len(text), np.int32), 0
    for offset, byte in enumerate(text):
        ends[np.uint64(found)] = offset
        found += (byte == _SPACE) | (byte == _NEWLINE)

    in_order, shards = np.empty(found, _TOKEN), np.empty(found, np.uint8)
    starts = np.zeros(SHARDS + 2, np.int64)
    start = position = count = 0
    for end in ends[:found]:
        if end > start:
            token, digest = in_order[count], _hash(eights, start, end - start)
            token["start"], token["length"], token["position"] = start, end - start, position
            token["hash"], shards[count] = digest >> 24 & 0x7FFFFFFF, digest >> 56 & SHARDS - 1
            starts[shards[count] + 2] += 1
            position, count = position + 1, count + 1
        position += text[end] == _NEWLINE
        start = end + 1

    starts, tokens = np.cumsum(starts), np.empty(count, _TOKEN)
    for number in range(count):
        tokens[starts[shards[number] + 1]] = in_order[number]
        starts[shards[number] + 1] += 1
    return tokens, starts, position
