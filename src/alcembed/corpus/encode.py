"""From a tokenised corpus to a vocabulary and an array of ids, in two passes over blocks."""

import hashlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from alcembed.corpus.encoded import IDS_FILE, LINE_END, RECORD_FILE, UNKNOWN, Ids
from alcembed.corpus.vocabulary import Vocabulary
from alcembed.errors import AlcembedError
from alcembed.runtime.files import atomic_folder, write_record
from alcembed.runtime.parallel import map_ordered
from alcembed.runtime.progress import progress

BLOCK_BYTES = 8 << 20

Result = TypeVar("Result")


def encode(tokens: Path, output: Path, min_count: int, threads: int = 1) -> None:
    """Encode a file that has a line of space-separated tokens for each paragraph."""
    types = _count_types(tokens, threads)
    is_line_end = pc.equal(types["word"], "\n")
    lines = pc.sum(types.filter(is_line_end)["count"]).as_py() or 0
    types = types.filter(pc.invert(pc.or_(is_line_end, pc.equal(types["word"], ""))))
    vocabulary = _frequent_words(types, min_count, tokens)

    fingerprint = hashlib.sha256("\n".join(vocabulary.words).encode())
    with atomic_folder(output) as folder:
        vocabulary.save(folder)
        with (folder / IDS_FILE).open("wb") as file:
            for ids in _map_blocks(_encoder(vocabulary), tokens, threads, "encode"):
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
        }
        write_record(folder / RECORD_FILE, record)


def _blocks(path: Path) -> Iterator[bytes]:
    """Blocks that end after a whole token, however long the lines are."""
    rest, ending = b"", b"\n"
    with path.open("rb") as file:
        while more := file.read(BLOCK_BYTES):
            block, ending = rest + more, more[-1:]
            cut = max(block.rfind(b" "), block.rfind(b"\n")) + 1
            yield block[:cut]
            rest = block[cut:]
    if ending != b"\n":
        yield rest + b"\n"


def _map_blocks(
    function: Callable[[pa.Array], Result], path: Path, threads: int, task: str
) -> Iterator[Result]:
    """Call `function` on each block's tokens, among which a line end is one, and so is ''."""

    def on_tokens(block: bytes) -> tuple[int, Result]:
        try:
            text = pa.array([block.replace(b"\n", b" \n ")], pa.binary()).cast(pa.string())
        except pa.ArrowInvalid as error:
            raise AlcembedError(f"{path} is not UTF-8 text. Tokenise it again.") from error
        return len(block), function(pc.split_pattern(text, " ").flatten())

    with (
        ThreadPoolExecutor(threads) as pool,
        progress(task, path.stat().st_size / 1e6, "MB") as advance,
    ):
        for size, result in map_ordered(pool, on_tokens, _blocks(path), threads + 1):
            advance(size / 1e6)
            yield result


def _count_types(path: Path, threads: int) -> pa.Table:
    schema = pa.schema({"word": pa.large_string(), "count": pa.int64()})
    tables, waiting = [schema.empty_table()], 0
    for counted in _map_blocks(pc.value_counts, path, threads, "count words"):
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
