"""Tokenising a file or a stream of any size, block by block, over several processes."""

import lzma
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from xopen import xopen

from alcembed.errors import AlcembedError
from alcembed.files import Record
from alcembed.progress import progress
from alcembed.shards import Shards, sharded_output
from alcembed.text.blocks import read_blocks
from alcembed.text.probes import make_probes
from alcembed.text.tokenizer import Tokenizer, TokenizerSettings
from alcembed.workers import process_map

_START = {"offset": 0, "lines": 0, "tokens": 0, "line_has_tokens": False}


class _Shard(NamedTuple):
    data: bytes
    source_bytes: int
    lines: int
    tokens: int


class _NotUtf8(Exception):
    """Its argument is the line within the block, from 1."""


def tokenize(
    source: Path | None,
    settings: TokenizerSettings,
    output: Path | None = None,
    resume: Path | None = None,
    fetched: Path | None = None,
    threads: int = 1,
) -> Record:
    """Write a line of tokens for each line of text. None stands for stdin and stdout."""
    if source and output and output.exists() and output.samefile(source):
        raise AlcembedError(f"{output} is the input too. Write the tokens to another file.")
    tokenizer = _load(settings, fetched)
    record: Record = {"settings": settings.model_dump(), "probes": make_probes(tokenizer)}
    inputs = [source] if source and source.is_file() else []
    with sharded_output(output, resume if inputs else None, inputs, record) as shards:
        shards.state = shards.state or _START
        with _reading(source, shards.state["offset"], show_progress=bool(output)) as blocks:
            work = partial(_tokenize_block, settings, fetched)
            # No more processes than blocks, so that a short text starts none.
            first = list(islice(blocks, threads))
            try:
                with process_map(max(len(first), 1)) as map_:
                    for shard in map_(work, chain(first, blocks)):
                        _append(shards, shard)
            except _NotUtf8 as error:
                raise AlcembedError(
                    f"{source or 'The input'}, line {shards.state['lines'] + error.args[0]}: "
                    "not UTF-8. Save the text as UTF-8."
                ) from error
    return record | {"lines": shards.state["lines"], "tokens": shards.state["tokens"]}


@cache
def _load(settings: TokenizerSettings, fetched: Path | None) -> Tokenizer:
    """One tokenizer for each process."""
    tokenizer = Tokenizer(settings, fetched)
    if settings.name == "stanza":
        from alcembed.text.stanza_model import use_one_thread

        use_one_thread()
    return tokenizer


def _tokenize_block(settings: TokenizerSettings, fetched: Path | None, block: bytes) -> _Shard:
    try:
        text = block.decode()
    except UnicodeDecodeError as error:
        raise _NotUtf8(block.count(b"\n", 0, error.start) + 1) from None
    lines = _load(settings, fetched).split_lines(text)
    data = "\n".join(lines).encode()
    return _Shard(data, len(block), len(lines) - 1, data.count(b" ") + sum(map(bool, lines)))


def _append(shards: Shards, shard: _Shard) -> None:
    before = shards.state
    continues_line = before["line_has_tokens"] and shard.data[:1] not in (b"", b"\n")
    state = {
        "offset": before["offset"] + shard.source_bytes,
        "lines": before["lines"] + shard.lines,
        "tokens": before["tokens"] + shard.tokens,
        "line_has_tokens": shard.data[-1:] != b"\n" if shard.data else before["line_has_tokens"],
    }
    shards.append(b" " + shard.data if continues_line else shard.data, state)


@contextmanager
def _reading(source: Path | None, offset: int, show_progress: bool) -> Iterator[Iterator[bytes]]:
    if source is None:
        yield read_blocks(sys.stdin.buffer)
        return
    with ExitStack() as stack:
        stored = stack.enter_context(source.open("rb"))
        text = stack.enter_context(xopen(stored, "rb", threads=0))
        if offset:
            text.seek(offset)
        blocks = _intact(read_blocks(text), source)
        if show_progress and stored.seekable():
            total, done = source.stat().st_size / 1e6, stored.tell() / 1e6
            advance = stack.enter_context(progress("tokenize", total, "MB", done))
            blocks = _reported(blocks, stored, advance)
        yield blocks


def _intact(blocks: Iterator[bytes], source: Path) -> Iterator[bytes]:
    try:
        yield from blocks
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        raise AlcembedError(f"{source} is cut short or damaged ({error}). Get it again.") from error


def _reported(
    blocks: Iterator[bytes], stored: BinaryIO, advance: Callable[[float], None]
) -> Iterator[bytes]:
    position = stored.tell()
    for block in blocks:
        advance((stored.tell() - position) / 1e6)
        position = stored.tell()
        yield block
