"""The user's documents as one array of tokens, beside what is known about each document."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from alcembed.analysis.search.covariates import Covariates
from alcembed.documents.tables_in import TEXT
from alcembed.errors import AlcembedError
from alcembed.model.nearest import Indices
from alcembed.model.space import WordSpace

_BATCH_CHARACTERS = 4_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """`tokens` index `types`. Document i is `tokens[bounds[i] : bounds[i + 1]]`."""

    space: WordSpace
    covariates: Covariates
    types: list[str]
    tokens: NDArray[np.int32]
    bounds: Indices
    tokenized: bool

    @classmethod
    def tokenize(cls, space: WordSpace, covariates: Covariates, tokenized: bool) -> Self:
        parts, lengths = [], []
        for texts in _batches(covariates.frame[TEXT]):
            lines = (
                [text.encode(errors="replace") for text in texts]
                if tokenized
                else space.tokenizer.lines(texts)
            )
            trimmed = pc.ascii_trim_whitespace(pa.array(lines, pa.large_string()))
            words = pc.ascii_split_whitespace(pc.if_else(pc.equal(trimmed, ""), None, trimmed))
            lengths.append(pc.list_value_length(words).fill_null(0).to_numpy())
            parts.append(words.flatten().dictionary_encode())
        encoded = pa.chunked_array(parts).combine_chunks()
        if not len(encoded):
            raise AlcembedError("The documents have no words. Check the column of text.")
        bounds = np.concatenate([[0], *lengths]).cumsum()
        types, tokens = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
        return cls(space, covariates, types, tokens, bounds, tokenized)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} documents and {len(self.tokens):,} tokens>"

    @cached_property
    def counts(self) -> Indices:
        return np.bincount(self.tokens, minlength=len(self.types))

    @cached_property
    def word_ids(self) -> Indices:
        """Each type's row in the model, or -1."""
        ids = self.space.ids
        return np.array([ids.get(word, -1) for word in self.types])

    def document_of(self, positions: Indices) -> Indices:
        return np.searchsorted(self.bounds, positions, side="right") - 1

    def normalize(self, text: str) -> str:
        return text if self.tokenized else self.space.tokenizer.normalize(text)

    def split(self, text: str) -> list[str]:
        """The tokens that `text` would have in one of the documents."""
        return text.split() if self.tokenized else self.space.tokenizer(text)


def _batches(texts: pd.Series) -> Iterator[list[str]]:
    batch, size = [], 0
    for text in texts.tolist():
        batch.append(text)
        size += len(text)
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
