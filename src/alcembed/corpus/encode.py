"""From a tokenised corpus to a vocabulary and an array of ids.

The text is read once, and each token written down as a provisional number. Once all words are
counted, the numbers are replaced by ids.
"""

import hashlib
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow as pa

from alcembed.corpus.distinct_words import DistinctWords
from alcembed.corpus.encoded import (
    IDS_FILE,
    LINE_END,
    RECORD_FILE,
    UNKNOWN,
    UNSEEN_FILE,
    IdFile,
    Ids,
    UnseenText,
)
from alcembed.corpus.keep_out import Spans, UnseenChoice, choose_unseen, training_text
from alcembed.corpus.vocabulary import Vocabulary
from alcembed.errors import AlcembedError
from alcembed.runtime.files import Record, atomic_folder, write_record
from alcembed.runtime.parallel import map_ordered
from alcembed.runtime.progress import progress
from alcembed.settings import UnseenSettings

BLOCK_BYTES = 4 << 20
_IDS_A_BLOCK = 1 << 19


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
    with atomic_folder(output) as folder, ThreadPoolExecutor(threads) as pool:
        table, numbers = DistinctWords(), IdFile(folder / IDS_FILE)
        lines = _write_numbers(table, tokens, choice.spans, numbers.path, pool, threads)
        unseen_numbers = table.add(b"".join(choice.texts), weight=0)
        frequent, totals = _frequent_words(table, min_count, tokens)
        words = frequent["word"].cast(pa.string()).combine_chunks()
        vocabulary = Vocabulary(words, frequent["count"].to_numpy())
        vocabulary.save(folder)

        # LINE_END counts from the end of this array.
        ids_of = np.full(table.limit - LINE_END, UNKNOWN, dtype=np.int32)
        ids_of[frequent["number"].to_numpy()], ids_of[LINE_END] = np.arange(len(words)), LINE_END
        fingerprint = hashlib.sha256("\n".join(vocabulary.words).encode())
        with numbers.path.open("r+b") as file:
            spans = (
                slice(start, start + _IDS_A_BLOCK) for start in range(0, len(numbers), _IDS_A_BLOCK)
            )
            for ids in map_ordered(pool, lambda span: ids_of[numbers[span]], spans, threads + 1):
                file.write(ids.data)
                fingerprint.update(ids.data)
        record = {
            "lines": lines,
            **totals,
            "min_count": min_count,
            "words": len(vocabulary),
            "known_tokens": int(vocabulary.counts.sum()),
            "fingerprint": fingerprint.hexdigest(),
            "unseen": unseen.model_dump() | _write_unseen(folder, choice, ids_of[unseen_numbers]),
        }
        write_record(folder / RECORD_FILE, record)


def _write_unseen(folder: Path, choice: UnseenChoice, ids: Ids) -> Record:
    if not choice.texts:
        return {"tokens": 0}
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


def _write_numbers(
    table: DistinctWords, tokens: Path, left_out: Spans, output: Path, pool: Executor, threads: int
) -> int:
    """Add the training text to the table, and return its number of lines."""

    def add(block: bytes) -> tuple[int, Ids]:
        return len(block), table.add(block)

    lines, megabytes = 0, (tokens.stat().st_size - np.diff(left_out).sum()) / 1e6
    with output.open("wb") as file, progress("encode", megabytes, "MB") as advance:
        for size, numbers in map_ordered(pool, add, _blocks(tokens, left_out), threads + 1):
            file.write(numbers.data)
            lines += int(np.count_nonzero(numbers == LINE_END))
            advance(size / 1e6)
    return lines


def _frequent_words(table: DistinctWords, min_count: int, source: Path) -> tuple[pa.Table, Record]:
    """The vocabulary's rows of the table, in order, and the numbers of all tokens and types."""
    kept, tokens, types, most = [], 0, 0, 0
    for shard in table.tables():
        try:
            shard["word"].cast(pa.large_string())
        except pa.ArrowInvalid as error:
            raise AlcembedError(f"{source} is not UTF-8 text. Tokenise it again.") from error
        counts = shard["count"].to_numpy()
        tokens, types = tokens + int(counts.sum()), types + int(np.count_nonzero(counts))
        most = counts.max(initial=most)
        kept.append(shard.filter(counts >= min_count))
    if not tokens:
        raise AlcembedError(f"{source} has no words. Check the input files and the language.")
    if most < min_count:
        raise AlcembedError(
            f"No word of {source} reaches min_count {min_count}: the most frequent occurs "
            f"{most:,} times. Lower min_count, or add text."
        )
    frequent = pa.concat_tables(kept).combine_chunks()
    order = [("count", "descending"), ("word", "ascending")]
    return frequent.sort_by(order), {"tokens": tokens, "types": types}
