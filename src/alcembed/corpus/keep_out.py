"""Choosing the text that is kept out of training, as spans of bytes in the tokenised corpus."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from alcembed.runtime.progress import log
from alcembed.settings import UnseenSettings
from alcembed.text.document_ends import read_document_ends

BLOCK_BYTES = 8 << 20
# Less than this could test nothing, so the training may as well have it.
FEWEST_TOKENS = 2000
# Whole documents are drawn if those that are short enough make up this much of the corpus.
_LEAST_IN_SHORT_DOCUMENTS = 0.25
# Passages are long, so that few of their words have the rest of their document in the training.
_PASSAGES = 25
# A line with more copies is boilerplate, and its copies stay in the training.
_MOST_COPIES = 5
_SHORTEST_COPY_BYTES = 40

Spans = NDArray[np.int64]


@dataclass(frozen=True)
class UnseenChoice:
    """`texts` are the documents or passages. `spans` cover them and their `copies` of lines."""

    unit: str = "documents"
    texts: list[bytes] = field(default_factory=list)
    spans: Spans = field(default_factory=lambda: np.empty((0, 2), np.int64))
    copies: int = 0


def choose_unseen(tokens: Path, ends: Path | None, settings: UnseenSettings) -> UnseenChoice:
    """The choice does not depend on the min count, so all runs of a sweep make the same one."""
    if not settings.share:
        return UnseenChoice()
    size, (count, offsets) = tokens.stat().st_size, _measure(tokens, ends)
    if (wanted := min(count * settings.share, settings.max_tokens)) < FEWEST_TOKENS:
        return UnseenChoice()
    budget, rng = int(size * wanted / count), np.random.default_rng(settings.seed)
    documents = np.c_[offsets[:-1], offsets[1:]]
    short = documents[np.diff(offsets) <= budget / 2]
    with tokens.open("rb") as file:
        if np.diff(short).sum() >= _LEAST_IN_SHORT_DOCUMENTS * size:
            unit, spans = "documents", _draw_documents(short, budget, rng)
        else:
            unit, spans = "passages", _draw_passages(file, size, budget, rng)
        texts = [_read(file, start, stop) for start, stop in spans]
        copies = _copies(file, texts, spans)
    both = np.concatenate([spans, copies])
    return UnseenChoice(unit, _each_line_once(texts), both[both[:, 0].argsort()], len(copies))


def training_text(tokens: Path, spans: Spans, block_bytes: int = BLOCK_BYTES) -> Iterator[bytes]:
    """The corpus without the spans, in pieces. A span that starts within a line ends that line."""
    bounds = np.r_[0, spans.ravel(), tokens.stat().st_size].reshape(-1, 2)
    with tokens.open("rb") as file:
        for start, stop in bounds.tolist():
            piece = b"\n"
            for first in range(start, stop, block_bytes):
                yield (piece := _read(file, first, min(first + block_bytes, stop)))
            if not piece.endswith(b"\n"):
                yield b"\n"


def _read(file: BinaryIO, start: int, stop: int) -> bytes:
    file.seek(start)
    return file.read(stop - start)


def _measure(tokens: Path, ends: Path | None) -> tuple[int, NDArray[np.int64]]:
    """About how many tokens there are, and the offsets at which documents start and end."""
    marked = read_document_ends(ends) if ends and ends.exists() else []
    last_lines = np.array(marked, np.int64)
    count, lines, size, offsets = 0, 0, 0, [np.zeros(1, np.int64)]
    with tokens.open("rb") as file:
        while len(block := np.frombuffer(file.read(BLOCK_BYTES), np.uint8)):
            line_ends = np.flatnonzero(block == ord("\n"))
            first, last = np.searchsorted(last_lines, [lines, lines + len(line_ends)], "right")
            offsets.append(size + 1 + line_ends[last_lines[first:last] - lines - 1])
            count += int(np.count_nonzero(block == ord(" "))) + len(line_ends)
            lines, size = lines + len(line_ends), size + len(block)
    if len(last_lines) and last_lines[-1] != lines:
        log(f"{ends} is of another text than {tokens}, so passages are held out, not documents.")
        return count, offsets[0]
    return count, np.concatenate(offsets)


def _draw_documents(documents: Spans, budget: int, rng: np.random.Generator) -> Spans:
    shuffled = documents[rng.permutation(len(documents))]
    lengths = np.diff(shuffled).ravel()
    # The last one is taken if that comes nearer to the budget.
    return np.sort(shuffled[lengths.cumsum() - lengths / 2 <= budget], axis=0)


def _draw_passages(file: BinaryIO, size: int, budget: int, rng: np.random.Generator) -> Spans:
    length = budget // _PASSAGES

    def cut_after(offset: int) -> int:
        """At a line end, or else between two words."""
        while ahead := _read(file, offset, offset + length):
            if cut := ahead.find(b"\n") + 1 or ahead.find(b" ") + 1:
                return offset + cut
            offset += len(ahead)
        return offset

    starts = length * np.sort(rng.choice(size // length, _PASSAGES, replace=False))
    return np.array([(cut_after(start), cut_after(start + length)) for start in starts.tolist()])


def _copies(file: BinaryIO, texts: list[bytes], spans: Spans) -> Spans:
    """The lines outside the spans that repeat a line within them."""
    lines = (line for text in texts for line in text.splitlines(keepends=True))
    wanted = {line for line in lines if len(line) >= _SHORTEST_COPY_BYTES}
    starts: defaultdict[bytes, list[int]] = defaultdict(list)
    offset = file.seek(0)
    for line in iter(partial(file.readline, BLOCK_BYTES), b""):
        if line in wanted:
            starts[line].append(offset)
            if len(starts[line]) > _MOST_COPIES + 1:
                wanted.remove(line)
        offset += len(line)
    found = [(start, start + len(line)) for line in wanted for start in starts[line]]
    copies = np.array(found, np.int64).reshape(-1, 2)
    # A line is clear of the spans if as many of them end before it as start before its end.
    ended = np.searchsorted(spans[:, 1], copies[:, 0], "right")
    return copies[ended == np.searchsorted(spans[:, 0], copies[:, 1])]


def _each_line_once(texts: list[bytes]) -> list[bytes]:
    met = {b""}
    kept = []
    for text in texts:
        fresh = [line for line in dict.fromkeys(text.split(b"\n")) if line not in met]
        met.update(fresh)
        kept += [b"\n".join([*fresh, b""])] if fresh else []
    return kept
