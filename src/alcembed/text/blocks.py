"""Cutting a stream of UTF-8 text into blocks that can be tokenised apart."""

from collections.abc import Iterator
from typing import BinaryIO

BLOCK_BYTES = 1 << 18

# No token spans one of these, and the last is where MeCab and Stanza start afresh anyway.
_CUTS = (b"\n", "。".encode(), b" ")


def read_blocks(stream: BinaryIO) -> Iterator[bytes]:
    """Blocks of whole lines, the last with a line end added. A longer line comes in pieces.

    Where such a line is cut depends on that line alone, and so do its tokens.
    """
    held: list[bytes] = []
    rest = b""
    line_ended = True
    while more := stream.read(BLOCK_BYTES - len(rest)):
        window = rest + more
        end = _last_cut(window, full=len(window) == BLOCK_BYTES)
        if end:
            block, rest = b"".join([*held, window[:end]]), window[end:]
            held = []
            line_ended = block.endswith(b"\n")
            yield block
        else:
            held.append(window)
            rest = b""
    if held or rest or not line_ended:
        yield b"".join([*held, rest, b"\n"])


def _last_cut(window: bytes, full: bool) -> int:
    for cut in _CUTS if full else _CUTS[:1]:
        if (position := window.rfind(cut)) >= 0:
            return position + len(cut)
    return 0
