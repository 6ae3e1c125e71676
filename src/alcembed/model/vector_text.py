"""Reading vectors in fastText's `.vec` and GloVe's `.txt` format."""

import codecs
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from alcembed.errors import AlcembedError
from alcembed.model.folder import Vectors
from alcembed.runtime.compressed import open_bytes
from alcembed.runtime.parallel import available_cores, map_ordered

MAX_DIMENSIONS = 10_000
MAX_LINE_BYTES = 1 << 20
BLOCK_BYTES = 1 << 22


@dataclass(frozen=True)
class _Lines:
    path: Path
    first_line: int
    lines: list[bytes]

    def numbered(self) -> list[tuple[int, bytes]]:
        stripped = (line.rstrip() for line in self.lines)
        return [(i, line) for i, line in enumerate(stripped, start=self.first_line) if line]

    def error(self, line: int, problem: str) -> AlcembedError:
        return AlcembedError(f"{self.path}, line {line:,}: {problem}.")


def read_vectors(path: Path) -> tuple[list[str], Vectors]:
    """A word is whatever precedes the first space, so `null` and `"x` are words like any other.

    A word that comes again keeps its first vector.
    """
    blocks = _blocks(path)
    first = next((block for block in blocks if block.numbered()), None)
    if first is None:
        raise AlcembedError(f"{path} is empty.")
    announced, dimensions = _take_shape(first)
    known: dict[str, None] = {}
    count = 0
    # A bytearray grows in place, so the vectors are never in memory twice.
    numbers = bytearray()
    threads = available_cores()
    with ThreadPoolExecutor(threads) as pool:
        every_block = (block for part in ([first], blocks) for block in part)
        for words, values in map_ordered(
            pool, lambda block: _parse(block, dimensions), every_block, 2 * threads
        ):
            repeats = []
            for row, (_, word) in enumerate(words):
                if word in known:
                    repeats.append(row)
                known[word] = None
            if repeats:
                values = np.delete(values.reshape(-1, dimensions), repeats, axis=0).ravel()
            numbers += values.data
            count += len(words)
    if not known:
        raise AlcembedError(f"{path} has no vectors below its first line.")
    if announced not in (None, count):
        raise AlcembedError(
            f"{path} has {count:,} words, but line 1 announces {announced:,}. "
            "Copy or download it again."
        )
    return list(known), np.frombuffer(numbers, np.float32).reshape(-1, dimensions)


def _blocks(path: Path) -> Iterator[_Lines]:
    first_line = 1
    with open_bytes(path) as (file, _):
        while data := file.read(BLOCK_BYTES):
            rest = file.readline(MAX_LINE_BYTES)
            if len(rest) == MAX_LINE_BYTES:
                raise AlcembedError(f"{path} is no file of vectors: a line passes 1 MB.")
            if first_line == 1:
                data = data.removeprefix(codecs.BOM_UTF8)
            lines = (data + rest).splitlines()
            yield _Lines(path, first_line, lines)
            first_line += len(lines)


def _take_shape(block: _Lines) -> tuple[int | None, int]:
    """The number of words, if a header gives it, and of dimensions. A header is blanked."""
    number, line = block.numbered()[0]
    fields = line.split()
    words, dimensions = None, len(fields) - 1
    if len(fields) == 2 and all(field.isdigit() and len(field) < 12 for field in fields):
        words, dimensions = map(int, fields)
        block.lines[number - block.first_line] = b""
    if b"\0" in line:
        raise block.error(number, "binary or UTF-16. Give the .vec or .txt file, in UTF-8")
    if not 0 < dimensions <= MAX_DIMENSIONS:
        raise block.error(number, f"not a word and 1 to {MAX_DIMENSIONS:,} numbers, with spaces")
    return words, dimensions


def _parse(block: _Lines, dimensions: int) -> tuple[list[tuple[int, str]], Vectors]:
    words, rows = [], []
    for number, line in block.numbered():
        word, _, row = line.replace(b"\t", b" ").partition(b" ")
        try:
            words.append((number, word.decode()))
        except UnicodeDecodeError as error:
            raise block.error(number, "not UTF-8 text") from error
        if row.count(b" ") + 1 != dimensions or not row:
            found = len(row.split())
            if found != dimensions:
                raise block.error(number, f"{found} numbers, where {dimensions} are expected")
            row = b" ".join(row.split())
        rows.append(row)
    values = _numbers(b" ".join(rows), len(rows) * dimensions)
    if values is None:
        bad = next(i for i, row in enumerate(rows) if _numbers(row, dimensions) is None)
        raise block.error(words[bad][0], f"not {dimensions} finite numbers such as -0.25")
    return words, values


def _numbers(text: bytes, count: int) -> Vectors | None:
    if not count:
        return np.empty(0, np.float32)
    # As one column, the numbers arrive in the order of rows and need no transposing.
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text.replace(b" ", b"\n") + b"\n"),
            pyarrow.csv.ReadOptions(column_names=["x"], use_threads=False),
            pyarrow.csv.ParseOptions(quote_char=False),
            pyarrow.csv.ConvertOptions(column_types={"x": pa.float32()}, null_values=[]),
        )
    except pa.ArrowInvalid:
        return None
    values = np.asarray(np.from_dlpack(table["x"].combine_chunks()), np.float32)
    return values if len(values) == count and np.isfinite(values).all() else None
