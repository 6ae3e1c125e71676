"""A model: word vectors with their A, and the way from documents to their embedded contexts."""

import html
import json
import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from alcembed.alc.estimators import Estimator, PaperEstimator
from alcembed.alc.positional import PositionalEstimator
from alcembed.analysis import defaults
from alcembed.analysis.hits import Hits
from alcembed.analysis.provenance import digest, plain
from alcembed.analysis.results.result import Result
from alcembed.analysis.results.table import AnalysisWarning
from alcembed.analysis.scanning import Scanning
from alcembed.analysis.search.chosen_words import (
    Axis,
    Words,
    axis_of,
    word_vectors,
    words_or_vectors,
)
from alcembed.analysis.search.contexts import Contexts
from alcembed.analysis.search.corpus import Corpus
from alcembed.analysis.search.covariates import Covariates, as_list
from alcembed.analysis.search.language_check import require_same_language
from alcembed.analysis.search.patterns import find_matches
from alcembed.analysis.search.selection import Padding, Selection, StopWords
from alcembed.analysis.search.summary import Summary
from alcembed.documents.formats import ReadOptions
from alcembed.documents.frame import Documents, read_documents
from alcembed.documents.printed import html_block
from alcembed.errors import AlcembedError, require_at_least
from alcembed.model.folder import Matrix, Vectors, write_transform
from alcembed.model.space import WordSpace
from alcembed.model.stems import nearest_by_stem
from alcembed.runtime.files import Record, atomic
from alcembed.settings import AlcSettings, Weighting

AnyPath = str | os.PathLike[str]

SELECTION_KEY = "selection"


@dataclass(frozen=True, eq=False, repr=False)
class Model(Scanning):
    """`window` and `selection` are those that A was fitted with, and `quality` is set by `refit`.

    `get_positional` reads or fits the positional estimator, which is put off until it is used.
    The `**reading` of any method are the arguments of `read`.
    """

    space: WordSpace
    transform: Matrix | None
    quality: Result | None = None
    window: int = defaults.WINDOW
    get_positional: Callable[[], PositionalEstimator] | None = None
    selection: Selection = field(default_factory=Selection)
    source: str = ""
    transform_source: str = ""

    def __repr__(self) -> str:
        words, dim = self.vectors.shape
        lack = ", no A yet" * (self.transform is None)
        head = f"<Model of `{self.space.language}`: {words:,} words, {dim} dimensions{lack}>"
        return head if self.quality is None else f"{head}\n{self.quality}"

    def _repr_html_(self) -> str:
        head = html_block(f"<p>{html.escape(repr(self).partition('>')[0][1:])}</p>")
        return head + (self.quality._repr_html_() if self.quality else "")

    @cached_property
    def facts(self) -> Record:
        own: Record = {"source": self.source, "transform_source": self.transform_source}
        own |= {"window": self.window, **plain(asdict(self.selection))}
        transform = None if self.transform is None else digest(self.transform)
        return {"model": {**self.space.facts, "transform_fingerprint": transform, **own}}

    def __contains__(self, word: str) -> bool:
        return bool(self.space.rows_of([word])[0] >= 0)

    @property
    def words(self) -> list[str]:
        return self.space.words

    @property
    def vectors(self) -> Vectors:
        return self.space.vectors

    def vector(self, word: str) -> Vectors:
        """The word's vector. Our fastText models build an unseen word from its n-grams."""
        return self.space.vector(word)

    def axis(self, towards: Words, away: Words | None = None) -> Vectors:
        """A direction for `onto`: towards the mean of some words, and away from that of others."""
        notes: list[str] = []
        ends = [[end] if isinstance(end, str) else end for end in (towards, away)]
        axis = axis_of(self.space, ends[0] if away is None else ends, notes)
        for note in notes:
            warnings.warn(note, AnalysisWarning, stacklevel=3)
        return Axis.of(axis, *ends)

    def neighbors(self, words: Words, n: int = defaults.NEIGHBORS, *, stem: bool = False) -> Result:
        """The words nearest to one word, to each of several, to a vector or to a table's rows.

        With `stem`, the nearest form of a word stands for all its forms.
        """
        words = words_or_vectors(words, self.vectors.shape[1])
        notes: list[str] = []
        nearest = partial(nearest_by_stem, self.space) if stem else self.space.nearest
        rows = [
            (target, rank, *found)
            for target, vector in word_vectors(self.space, words, notes).items()
            for rank, found in enumerate(
                nearest(vector if isinstance(words, dict) else target, n), start=1
            )
        ]
        columns = ["target", "rank", "word", "similarity", *["other_forms"] * stem]
        table = pd.DataFrame(rows, columns=columns)
        return Result("neighbors", table, ["target"], notes)

    @cached_property
    def _positional(self) -> PositionalEstimator | None:
        return self.get_positional() if self.get_positional else None

    def _matrix(self) -> Matrix:
        if self.transform is None:
            raise AlcembedError(
                f"{self.source} needs its transform, an .rds (--transform or transform=). If there "
                "is none, fit one with `model.refit(documents)` or `alcembed analyze refit`."
            )
        return self.transform

    def _selection(self, *options: Any) -> Selection:
        return self.selection.but(self.space.language, *options)

    def _corpus(self, documents: Documents | Corpus, reading: dict[str, Any]) -> Corpus:
        return self.read(documents, **reading)

    def _with_window(self, estimator: str, window: int | None) -> tuple[Estimator, int]:
        chosen = self.estimator(estimator)
        window = chosen.window if window is None else window
        require_at_least(1, window=window)
        if estimator == "positional" and window > chosen.window:
            raise AlcembedError(f"The positional estimator's window may be up to {chosen.window}.")
        return chosen, window

    def estimator(self, name: str = defaults.ESTIMATOR) -> Estimator:
        """How contexts become embeddings: by the "paper"'s A, or by the "positional" estimator."""
        if name == "paper":
            return PaperEstimator(self.vectors, self._matrix(), self.window)
        if name != "positional":
            raise AlcembedError(f"Unknown estimator {name!r}: choose paper or positional.")
        if self._positional is None:
            raise AlcembedError(
                "This model has no positional estimator, as it is from alcembed 0.1 or from "
                "elsewhere. Fit one on your documents with `model.refit(documents)`, or with "
                "`alcembed analyze refit ... --save-transform local.npz` and --transform local.npz."
            )
        return self._positional

    def read(
        self,
        documents: Documents | Corpus,
        *,
        text: str = ReadOptions.text,
        tokenized: bool = False,
        date: str | None = None,
        date_format: str | None = None,
        sheet: str | None = None,
        encoding: str = ReadOptions.encoding,
        missing: str | Sequence[str] = ReadOptions.missing,
        check_language: bool = True,
    ) -> Corpus:
        """Tokenize a table, a list of texts, a file or a folder once, for many searches.

        `text` and `date` name columns. With `tokenized`, texts are split on spaces and no more.
        `missing` is what stands for a missing label in a CSV file or a workbook.
        """
        if isinstance(documents, Corpus):
            if documents.space is not self.space:
                raise AlcembedError("Another model read this corpus. Read it with this one.")
            return documents
        options = ReadOptions(text, sheet, encoding, tuple(as_list(missing)))
        frame = read_documents(documents, options)
        covariates = Covariates(frame, date, date_format, check_language, self.space.language)
        corpus = Corpus.tokenize(self.space, covariates, tokenized)
        if check_language:
            require_same_language(corpus)
        return corpus

    def contexts(
        self,
        documents: Documents | Corpus,
        pattern: str | Sequence[str],
        *,
        estimator: str = defaults.ESTIMATOR,
        window: int | None = None,
        syntax: str = defaults.SYNTAX,
        stop_words: StopWords = None,
        min_length: int | None = None,
        min_frequency: int | None = None,
        padding: Padding | None = None,
        **reading: Any,
    ) -> Hits:
        """Find and embed every hit of the patterns, whose syntax is "glob", "regex" or "fixed".

        `stop_words` is True for the language's list, a language code, a file or the words.
        Words left out keep their place if `padding` is True, or with "rare" only infrequent ones.
        An option that is None is as in the fit of A, so no word is left out unless `refit` did.
        """
        chosen, window = self._with_window(estimator, window)
        corpus = self.read(documents, **reading)
        matches = find_matches(corpus, as_list(pattern), syntax)
        selection = self._selection(stop_words, min_length, min_frequency, padding)
        found = Contexts.around(corpus, matches, window, selection)
        summary = Summary.of(found, matches.near_misses, matches.unmatched, matches.overlapping)
        summary = replace(summary, patterns=tuple(as_list(pattern)), window=window)
        return Hits.embed(
            found, replace(summary, estimator=estimator, left_out=str(selection)), chosen
        )

    def documents(
        self,
        documents: Documents | Corpus,
        *,
        estimator: str = defaults.ESTIMATOR,
        stop_words: StopWords = None,
        min_length: int | None = None,
        min_frequency: int | None = None,
        **reading: Any,
    ) -> Hits:
        """Embed each whole document, for the same analyses as those of `contexts`."""
        chosen = self.estimator(estimator)
        selection = self._selection(stop_words, min_length, min_frequency)
        found = Contexts.whole(self.read(documents, **reading), selection)
        summary = replace(
            Summary.of(found, {}, [], 0), estimator=estimator, left_out=str(selection)
        )
        return Hits.embed(found, summary, chosen)

    def embed(
        self, documents: Documents | Corpus, pattern: str | Sequence[str], **options: Any
    ) -> Vectors:
        """A vector for a word or phrase from its contexts, whether or not the model has seen it."""
        embeddings = self.contexts(documents, pattern, **options).embeddings
        return embeddings.mean(axis=0, dtype=np.float64).astype(np.float32)

    def refit(
        self,
        documents: Documents | Corpus,
        *,
        window: int | None = None,
        stop_words: StopWords = None,
        min_length: int | None = None,
        min_frequency: int | None = None,
        padding: Padding | None = None,
        weighting: Weighting = "log",
        seed: int = defaults.SEED,
        **reading: Any,
    ) -> Self:
        """The same vectors with both estimators fitted on the documents. `quality` judges A.

        The options of `contexts` apply to the fit, and become the new model's defaults.
        """
        # The fit is compiled by Numba, which is slow to import.
        from alcembed.analysis.refit import refit, refit_positional

        corpus = self.read(documents, **reading)
        window = self.window if window is None else window
        selection = self._selection(stop_words, min_length, min_frequency, padding)
        transform, quality = refit(corpus, self.transform, selection, window, weighting, seed)
        positional = partial(refit_positional, corpus, selection, window, seed)
        sources = self.source, "a fit on our own documents"
        return type(self)(self.space, transform, quality, window, positional, selection, *sources)

    def save_transform(self, path: AnyPath) -> None:
        """Write both estimators as `.npz`, for `load` with these vectors, or A as `.rds` for R."""
        path = Path(path)
        if path.suffix not in (".npz", ".rds"):
            raise AlcembedError(f"Cannot write a transform as {path.name}: use .npz or .rds.")
        with atomic(path) as scratch:
            if path.suffix == ".npz":
                settings = AlcSettings(window=self.window)
                positional = self._positional.arrays() if self._positional else {}
                own = {SELECTION_KEY: json.dumps(asdict(self.selection)), **positional}
                write_transform(scratch, self._matrix(), self.vectors, settings, **own)
            else:
                # It brings xarray, which is slow to import.
                from alcembed.model.rds import write_matrix

                write_matrix(scratch, self._matrix(), self.window)
