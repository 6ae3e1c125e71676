"""A corpus as one array of word ids, which the trainers and the ALC fit all read."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from alcembed.corpus.vocabulary import Vocabulary
from alcembed.files import Record, read_record

UNKNOWN = -1
LINE_END = -2
IDS_FILE = "ids.int32"
RECORD_FILE = "corpus.json"

Ids = NDArray[np.int32]


@dataclass(frozen=True)
class EncodedCorpus:
    """`ids` has a word's id or UNKNOWN for each token, and LINE_END after each line.

    `record` has `lines`, `tokens`, `types`, `min_count`, `words`, `known_tokens` and a
    `fingerprint` of the content.
    """

    vocabulary: Vocabulary
    ids: Ids
    record: Record

    @classmethod
    def open(cls, folder: Path) -> Self:
        ids = np.asarray(np.memmap(folder / IDS_FILE, dtype=np.int32, mode="r"))
        return cls(Vocabulary.open(folder), ids, read_record(folder / RECORD_FILE))
