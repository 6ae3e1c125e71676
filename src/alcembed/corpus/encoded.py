"""A corpus as one array of word ids, which the trainers and the ALC fit all read."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from alcembed.corpus.vocabulary import Vocabulary
from alcembed.runtime.files import Record, read_record, require_output_of, require_size

UNKNOWN = -1
LINE_END = -2
IDS_FILE = "ids.int32"
UNSEEN_FILE = "unseen.npz"
RECORD_FILE = "corpus.json"

Ids = NDArray[np.int32]


@dataclass(frozen=True)
class IdFile:
    """Ids that are read a slice at a time. Unlike mapped pages, they leave memory again."""

    path: Path

    def __len__(self) -> int:
        return self.path.stat().st_size // 4

    def __getitem__(self, span: slice) -> Ids:
        start, stop, _ = span.indices(len(self))
        return np.fromfile(self.path, np.int32, count=max(stop - start, 0), offset=4 * start)

    def pieces(self, starts: NDArray[np.int64], length: int) -> Ids:
        """Up to `length` ids from each start, with a line end after each piece."""
        ids = np.full((len(starts), length + 1), LINE_END, np.int32)
        with self.path.open("rb", buffering=0) as file:
            for start, piece in zip(starts.tolist(), ids, strict=True):
                os.preadv(file.fileno(), [piece[:-1].data], 4 * start)
        return ids.ravel()


class UnseenText(NamedTuple):
    """The text that was kept out of training. Its documents stop at `ends` in `ids`.

    `spans` are the bytes of the tokenised corpus that the training must not read.
    """

    ids: Ids
    ends: NDArray[np.int64]
    spans: NDArray[np.int64]


@dataclass(frozen=True)
class EncodedCorpus:
    """`ids` has a word's id or UNKNOWN for each token, and LINE_END after each line.

    `record` has `lines`, `tokens`, `types`, `min_count`, `words`, `known_tokens` and a
    `fingerprint` of the content. All are of the training text; `unseen` counts what was kept out.
    """

    vocabulary: Vocabulary
    ids: IdFile
    record: Record

    @classmethod
    def open(cls, folder: Path) -> Self:
        ids = IdFile(require_output_of("`encode`", folder / IDS_FILE))
        record = read_record(folder / RECORD_FILE)
        require_size(ids.path, 4 * (record["tokens"] + record["lines"]), "`encode`")
        return cls(Vocabulary.open(folder), ids, record)

    def unseen(self) -> UnseenText | None:
        if not self.record.get("unseen", {}).get("tokens"):
            return None
        with np.load(self.ids.path.with_name(UNSEEN_FILE)) as stored:
            return UnseenText(**stored)


def read_with_margin(ids: Ids | IdFile, start: int, stop: int, margin: int) -> Ids:
    """The ids of a span and `margin` more on each side, with line ends beyond the corpus."""
    span = ids[max(start - margin, 0) : stop + margin]
    before = max(margin - start, 0)
    after = stop - start + 2 * margin - before - len(span)
    return np.pad(span, (before, after), constant_values=LINE_END) if before or after else span
