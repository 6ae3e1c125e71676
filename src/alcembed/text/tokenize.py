"""Tokenising a file or a stream of any size, block by block, over several processes."""

from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from alcembed.errors import AlcembedError
from alcembed.runtime.files import Record
from alcembed.runtime.progress import progress
from alcembed.runtime.shards import Shards, sharded_output
from alcembed.runtime.workers import process_map
from alcembed.text.probes import make_probes
from alcembed.text.settings import TokenizerSettings
from alcembed.text.stream import TextBlock, read_blocks
from alcembed.text.tokenizer import Tokenizer

_START = {"offset": 0, "stored": 0, "lines": 0, "tokens": 0, "line_has_tokens": False}


class _TokenizedBlock(NamedTuple):
    data: bytes
    offset: int
    stored: int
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
    files = [source] if source and source.is_file() else []
    with sharded_output(output, resume if files else None, files, record) as shards:
        shards.state = shards.state or _START
        blocks = read_blocks(source, shards.state["offset"])
        # No more processes than blocks, so that a short text starts none.
        first = list(islice(blocks, threads))
        work = partial(_tokenize_block, settings, fetched)
        size = sum(file.stat().st_size for file in files)
        done = shards.state["stored"] / 1e6
        with (
            process_map(max(len(first), 1)) as map_blocks,
            progress("tokenize", size / 1e6, "MB", done, visible=bool(output and size)) as advance,
        ):
            try:
                for shard in map_blocks(work, chain(first, blocks)):
                    advance((shard.stored - shards.state["stored"]) / 1e6)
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


def _tokenize_block(
    settings: TokenizerSettings, fetched: Path | None, block: TextBlock
) -> _TokenizedBlock:
    try:
        text = block.text.decode()
    except UnicodeDecodeError as error:
        raise _NotUtf8(block.text.count(b"\n", 0, error.start) + 1) from None
    lines = _load(settings, fetched).split_lines(text)
    data = "\n".join(lines).encode()
    tokens = data.count(b" ") + sum(map(bool, lines))
    return _TokenizedBlock(data, block.offset, block.stored, len(lines) - 1, tokens)


def _append(shards: Shards, shard: _TokenizedBlock) -> None:
    before = shards.state
    continues_line = before["line_has_tokens"] and shard.data[:1] not in (b"", b"\n")
    state = {
        "offset": shard.offset,
        "stored": shard.stored,
        "lines": before["lines"] + shard.lines,
        "tokens": before["tokens"] + shard.tokens,
        "line_has_tokens": shard.data[-1:] != b"\n" if shard.data else before["line_has_tokens"],
    }
    shards.append(b" " + shard.data if continues_line else shard.data, state)
