"""Cutting a file or a stream of UTF-8 text into blocks that can be tokenised apart."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from alcembed.runtime.compressed import open_bytes

BLOCK_BYTES = 1 << 18

# No token spans one of these, and the second is where MeCab and Stanza start afresh anyway.
_CUTS = (b"\n", "。".encode(), b" ")


class TextBlock(NamedTuple):
    """A block ends at `offset` in the text, and at about `stored` in a compressed file."""

    text: bytes
    offset: int
    stored: int


def read_blocks(source: Path | None, offset: int = 0) -> Iterator[TextBlock]:
    """The blocks of a plain or compressed file from `offset` on, or of stdin."""
    if source is None:
        yield from (TextBlock(_with_newlines(text), 0, 0) for text in _cut(sys.stdin.buffer))
        return
    with open_bytes(source) as (stream, position):
        if offset:
            stream.seek(offset)
        for text in _cut(stream):
            offset += len(text)
            yield TextBlock(_with_newlines(text), offset, position())


def _with_newlines(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


def _cut(stream: BinaryIO) -> Iterator[bytes]:
    """Blocks of whole lines, the last with a line end added. A longer line comes in pieces.

    Where such a line is cut depends on that line alone, and so do its tokens.
    """
    held: list[bytes] = []
    rest = b""
    while window := rest + stream.read(BLOCK_BYTES - len(rest)):
        if len(window) < BLOCK_BYTES:
            held.append(window)
            break
        if end := _last_cut(window):
            yield b"".join([*held, window[:end]])
            held, rest = [], window[end:]
        else:
            held.append(window)
            rest = b""
    if last := b"".join(held):
        yield last if last.endswith(b"\n") else last + b"\n"


def _last_cut(window: bytes) -> int:
    """The window's last byte is left over, so that something follows every cut."""
    for cut in _CUTS:
        if (position := window.rfind(cut, 0, -1)) >= 0:
            return position + len(cut)
    return 0
