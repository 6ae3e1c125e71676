"""The user's documents as one array of tokens, beside what is known about each document."""

import copy
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from alcembed.analysis.provenance import digest, plain
from alcembed.analysis.search.added_covariates import assigned, joined
from alcembed.analysis.search.covariates import Covariates, Names, as_list
from alcembed.documents.formats import TEXT, ReadOptions, name_key
from alcembed.errors import AlcembedError
from alcembed.model.nearest import Indices
from alcembed.model.space import WordSpace
from alcembed.runtime.files import Record
from alcembed.text.joined_forms import behind_articles

TypeMask = NDArray[np.bool_]

_BATCH_CHARACTERS = 4_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """`tokens` index `types`. Document i is `tokens[bounds[i] : bounds[i + 1]]`.

    The tokens are the tokenizer's own, one for one. Other spellings are only tried beside them.
    `added` says where the covariates came from that the documents did not have.
    """

    space: WordSpace
    covariates: Covariates
    types: list[str]
    tokens: NDArray[np.int32]
    bounds: Indices
    tokenized: bool
    added: tuple[Record, ...] = ()

    @classmethod
    def tokenize(cls, space: WordSpace, covariates: Covariates, tokenized: bool) -> Self:
        parts, lengths = [], []
        for texts in _batches(covariates.frame[TEXT]):
            lines = (
                [text.encode(errors="replace") for text in texts]
                if tokenized
                else space.tokenizer.lines(texts, space.is_compound)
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
    def _fingerprint(self) -> str:
        return digest(self.tokens, self.bounds, "\n".join(self.types))

    @property
    def facts(self) -> Record:
        """For a result's record. The fingerprint is of the tokens, not of the covariates."""
        return {
            "documents": len(self),
            "tokens": len(self.tokens),
            "fingerprint": self._fingerprint,
            "covariates": list(map(str, self.covariates.names)),
            "added": list(self.added),
            "tokenized": self.tokenized,
            "date": self.covariates.date,
            "date_format": self.covariates.date_format,
        }

    def assign(self, /, **values: Any) -> Self:
        """The corpus with more covariates, as in `assign(post="date >= '2020-03-14'")`.

        Each is an expression, a function of the documents' table, or a value for each document.
        """
        corpus = self
        for name, value in values.items():
            column = assigned(corpus.covariates, name, value, np.arange(len(self)))
            corpus = corpus.with_covariates(column.to_frame(name), {name: value})
        return corpus

    def join(
        self,
        table: pd.DataFrame | str | os.PathLike[str],
        on: Names,
        *,
        sheet: str | None = None,
        encoding: str = ReadOptions.encoding,
    ) -> Self:
        """The corpus with the columns of a table or file that has a row for each speaker, say."""
        reading = ReadOptions(sheet=sheet, encoding=encoding)
        columns = joined(self.covariates, table, as_list(on), reading)
        return self.with_covariates(columns, {"join": table, "on": on})

    def with_covariates(self, columns: pd.DataFrame, origin: Record) -> Self:
        """The same tokens, and all that has been worked out from them, with these columns too."""
        old, corpus = self.covariates, copy.copy(self)
        keys = set(map(name_key, columns))
        frame = old.frame.drop(columns=[name for name in old.names if name_key(name) in keys])
        frame = pd.concat([frame, columns.set_axis(frame.index)], axis="columns")
        object.__setattr__(corpus, "covariates", replace(old, frame=frame, _found={}))
        object.__setattr__(corpus, "added", (*self.added, plain(origin)))
        return corpus

    @cached_property
    def counts(self) -> Indices:
        return np.bincount(self.tokens, minlength=len(self.types))

    @cached_property
    def word_ids(self) -> Indices:
        """Each type's row in the model, or -1. Several types may share a row."""
        return self.space.look_up.rows(self.types, in_part=not self.tokenized)

    @cached_property
    def type_keys(self) -> list[str]:
        return self.keys(self.types)

    @cached_property
    def _other_spellings(self) -> list[tuple[int, str]]:
        if self.type_keys is self.types:
            return []
        return [(i, key) for i, key in enumerate(self.type_keys) if key != self.types[i]]

    @cached_property
    def _behind_articles(self) -> list[tuple[int, str]]:
        words = {} if self.tokenized else behind_articles(self.types, self.space.language)
        return list({*words.items(), *zip(words, self.keys(list(words.values())), strict=True)})

    def passing(self, test: Callable[[str], object], behind_article: bool = True) -> TypeMask:
        """The types that pass the test in some spelling, or whose word behind an article does."""
        mask = np.fromiter(map(bool, map(test, self.types)), bool, len(self.types))
        others = self._other_spellings + (self._behind_articles if behind_article else [])
        mask[[i for i, form in others if test(form)]] = True
        return mask

    def document_of(self, positions: Indices) -> Indices:
        return np.searchsorted(self.bounds, positions, side="right") - 1

    def normalize(self, text: str) -> str:
        return text if self.tokenized else self.space.tokenizer.normalize(text)

    def keys(self, tokens: list[str]) -> list[str]:
        return tokens if self.tokenized else self.space.tokenizer.keys(tokens)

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
