"""Vectors as text, a word a line: fastText's `.vec`, or Stanford GloVe's form without a header."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from alcembed.kernels.compile import kernel
from alcembed.model.folder import Vectors
from alcembed.runtime.parallel import map_ordered
from alcembed.runtime.progress import progress

_BLOCK_ROWS = 2048
_DECIMALS = 6
_MOST_BYTES_A_NUMBER = 16  # a space, a sign, seven digits, the point and the decimals
_SPACE, _MINUS, _POINT, _ZERO, _NEWLINE = b" -.0\n"


def write_text_vectors(
    path: Path, words: list[str], vectors: Vectors, header: bool, threads: int = 1
) -> None:
    def format_block(start: int) -> NDArray[np.uint8]:
        names = [word.encode() for word in words[start : start + _BLOCK_ROWS]]
        millionths = np.rint(vectors[start : start + _BLOCK_ROWS] * np.float64(10**_DECIMALS))
        if not np.abs(millionths).max() < 10 ** (7 + _DECIMALS):
            raise ValueError("the vectors hold a value that is not finite, or far too large")
        text = np.frombuffer(b"".join(names), dtype=np.uint8)
        return _format_rows(text, np.cumsum([0, *map(len, names)]), millionths)

    starts = range(0, len(words), _BLOCK_ROWS)
    with (
        path.open("wb") as file,
        ThreadPoolExecutor(threads) as pool,
        progress("write vectors", len(words), "words") as advance,
    ):
        if header:
            file.write(f"{len(words)} {vectors.shape[1]}\n".encode())
        for block in map_ordered(pool, format_block, starts, 2 * threads):
            file.write(block.data)
            advance(len(words) / len(starts))


@kernel
def _format_rows(
    names: NDArray[np.uint8], bounds: NDArray[np.int64], millionths: NDArray[np.float64]
) -> NDArray[np.uint8]:
    text = np.empty(len(names) + len(bounds) + millionths.size * _MOST_BYTES_A_NUMBER, np.uint8)
    end = 0
    for row in range(len(millionths)):
        for place in range(bounds[row], bounds[row + 1]):
            text[end] = names[place]
            end += 1
        for value in millionths[row]:
            text[end], text[end + 1] = _SPACE, _MINUS
            start = end + 1 + (value < 0)
            digits = np.uint64(abs(value))
            end, limit = start + _DECIMALS + 2, 10 ** (_DECIMALS + 1)
            while abs(value) >= limit:
                end, limit = end + 1, limit * 10
            for place in range(end - 1, start - 1, -1):
                if place == end - 1 - _DECIMALS:
                    text[place] = _POINT
                else:
                    text[place] = _ZERO + digits % np.uint64(10)
                    digits //= np.uint64(10)
        text[end] = _NEWLINE
        end += 1
    return text[:end]
