"""The words of a model with their counts, most frequent first."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

FILE_NAME = "vocabulary.parquet"


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A word's id is its position. `column` holds the words as Arrow strings."""

    column: pa.Array
    counts: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def words(self) -> list[str]:
        return self.column.to_pylist()

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: position for position, word in enumerate(self.words)}

    def save(self, folder: Path) -> None:
        pq.write_table(pa.table({"word": self.column, "count": self.counts}), folder / FILE_NAME)

    @classmethod
    def open(cls, folder: Path) -> Self:
        table = pq.ParquetFile(folder / FILE_NAME).read()
        # `to_numpy` would import pandas, which takes longer than a small stage's work.
        counts = np.asarray(np.from_dlpack(table["count"].combine_chunks()), np.int64)
        return cls(table["word"].combine_chunks(), counts)
