"""From a tokenised corpus to a vocabulary and an array of ids, in two passes over blocks."""

import hashlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from alcembed.corpus.encoded import (
    IDS_FILE,
    LINE_END,
    RECORD_FILE,
    UNKNOWN,
    UNSEEN_FILE,
    Ids,
    UnseenText,
)
from alcembed.corpus.unseen import Spans, UnseenChoice, choose_unseen, training_text
from alcembed.corpus.vocabulary import Vocabulary
from alcembed.errors import AlcembedError
from alcembed.runtime.files import Record, atomic_folder, write_record
from alcembed.runtime.parallel import map_ordered
from alcembed.runtime.progress import progress
from alcembed.settings import UnseenSettings

BLOCK_BYTES = 8 << 20

Result = TypeVar("Result")


def encode(
    tokens: Path,
    output: Path,
    min_count: int,
    threads: int = 1,
    unseen: UnseenSettings | None = None,
    ends: Path | None = None,
) -> None:
    """Encode a file that has a line of space-separated tokens for each paragraph.

    The `unseen` share counts for nothing, not even for the vocabulary. `ends` marks the documents.
    """
    unseen = unseen or UnseenSettings(share=0)
    choice = choose_unseen(tokens, ends, unseen)
    types = _count_types(tokens, choice.spans, threads)
    is_line_end = pc.equal(types["word"], "\n")
    lines = pc.sum(types.filter(is_line_end)["count"]).as_py() or 0
    types = types.filter(pc.invert(pc.or_(is_line_end, pc.equal(types["word"], ""))))
    vocabulary = _frequent_words(types, min_count, tokens)

    fingerprint = hashlib.sha256("\n".join(vocabulary.words).encode())
    with atomic_folder(output) as folder:
        vocabulary.save(folder)
        with (folder / IDS_FILE).open("wb") as file:
            for ids in _map_blocks(_encoder(vocabulary), tokens, choice.spans, threads, "encode"):
                file.write(ids.data)
                fingerprint.update(ids.data)
        record = {
            "lines": lines,
            "tokens": pc.sum(types["count"]).as_py(),
            "types": len(types),
            "min_count": min_count,
            "words": len(vocabulary),
            "known_tokens": int(vocabulary.counts.sum()),
            "fingerprint": fingerprint.hexdigest(),
            "unseen": unseen.model_dump() | _write_unseen(folder, choice, vocabulary, tokens),
        }
        write_record(folder / RECORD_FILE, record)


def _write_unseen(folder: Path, choice: UnseenChoice, vocabulary: Vocabulary, path: Path) -> Record:
    if not choice.texts:
        return {"tokens": 0}
    ids = _encoder(vocabulary)(_split(b"".join(choice.texts), path))
    last_lines = np.cumsum([text.count(b"\n") for text in choice.texts]) - 1
    ends = np.flatnonzero(ids == LINE_END)[last_lines] + 1
    np.savez(folder / UNSEEN_FILE, **UnseenText(ids, ends, choice.spans)._asdict())
    return {
        "tokens": int(np.sum(ids != LINE_END)),
        "known_tokens": int(np.sum(ids >= 0)),
        "unit": choice.unit,
        "units": len(ends),
        "copied_lines": choice.copies,
    }


def _blocks(path: Path, left_out: Spans) -> Iterator[bytes]:
    """Blocks that end after a whole token, however long the lines are."""
    pieces, size = [], 0
    for piece in training_text(path, left_out, BLOCK_BYTES):
        pieces.append(piece)
        if (size := size + len(piece)) >= BLOCK_BYTES:
            block = b"".join(pieces)
            cut = max(block.rfind(b" "), block.rfind(b"\n")) + 1
            yield block[:cut]
            pieces, size = [block[cut:]], 0
    yield b"".join(pieces)


def _split(block: bytes, path: Path) -> pa.Array:
    """The tokens, among which a line end is one, and so is ''."""
    try:
        text = pa.array([block.replace(b"\n", b" \n ")], pa.binary()).cast(pa.string())
    except pa.ArrowInvalid as error:
        raise AlcembedError(f"{path} is not UTF-8 text. Tokenise it again.") from error
    return pc.split_pattern(text, " ").flatten()


def _map_blocks(
    function: Callable[[pa.Array], Result], path: Path, left_out: Spans, threads: int, task: str
) -> Iterator[Result]:
    def on_tokens(block: bytes) -> tuple[int, Result]:
        return len(block), function(_split(block, path))

    with (
        ThreadPoolExecutor(threads) as pool,
        progress(task, (path.stat().st_size - np.diff(left_out).sum()) / 1e6, "MB") as advance,
    ):
        for size, result in map_ordered(pool, on_tokens, _blocks(path, left_out), threads + 1):
            advance(size / 1e6)
            yield result


def _count_types(path: Path, left_out: Spans, threads: int) -> pa.Table:
    schema = pa.schema({"word": pa.large_string(), "count": pa.int64()})
    tables, waiting = [schema.empty_table()], 0
    for counted in _map_blocks(pc.value_counts, path, left_out, threads, "count words"):
        tables.append(pa.table(counted.flatten(), names=schema.names).cast(schema))
        waiting += len(counted)
        # Merging only once as many have come as are merged already keeps the time linear.
        if waiting > max(len(tables[0]), 2_000_000):
            tables, waiting = [_merge_counts(tables)], 0
    return _merge_counts(tables)


def _merge_counts(tables: list[pa.Table]) -> pa.Table:
    merged = pa.concat_tables(tables).group_by("word", use_threads=False)
    return merged.aggregate([("count", "sum")]).rename_columns({"count_sum": "count"})


def _frequent_words(types: pa.Table, min_count: int, source: Path) -> Vocabulary:
    if not len(types):
        raise AlcembedError(f"{source} has no words. Check the input files and the language.")
    kept = types.filter(pc.greater_equal(types["count"], min_count))
    if not len(kept):
        raise AlcembedError(
            f"No word of {source} reaches min_count {min_count}: the most frequent occurs "
            f"{pc.max(types['count']).as_py():,} times. Lower min_count, or add text."
        )
    kept = kept.sort_by([("count", "descending"), ("word", "ascending")])
    return Vocabulary(kept["word"].cast(pa.string()).combine_chunks(), kept["count"].to_numpy())


def _encoder(vocabulary: Vocabulary) -> Callable[[pa.Array], Ids]:
    known = pa.concat_arrays([vocabulary.column, pa.array(["\n", ""])])
    line_end, empty = len(vocabulary), len(vocabulary) + 1

    def to_ids(tokens: pa.Array) -> Ids:
        found = pc.index_in(tokens, value_set=known).fill_null(UNKNOWN).to_numpy()
        ids = found[found != empty]
        ids[ids == line_end] = LINE_END
        return ids

    return to_ids
