"""The model under test, opened so that damage to its A is a finding and not an error."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np

from alcembed.alc.fit import context_means, normal_equations
from alcembed.alc.quality import WordIds
from alcembed.alc.weights import word_weights
from alcembed.corpus.encoded import EncodedCorpus
from alcembed.errors import AlcembedError
from alcembed.model.folder import (
    RECORD_FILE,
    TRANSFORM_FILE,
    Matrix,
    Vectors,
    open_vectors,
    read_transform,
)
from alcembed.runtime.files import Record, read_record, sha256_of
from alcembed.settings import AlcSettings
from alcembed.validation.instances import Instances

# Rounding leaves a true solution of the normal equations many orders of magnitude below this.
MOST_RESIDUAL = 1e-5

_UNREADABLE = (ValueError, KeyError, EOFError, OSError, BadZipFile)


@dataclass(frozen=True)
class Subject:
    """`gram` and `moments` are the normal equations of A, summed over all words."""

    corpus: EncodedCorpus
    vectors: Vectors
    alc: AlcSettings
    transform: Matrix
    gram: Matrix
    moments: Matrix

    @classmethod
    def open(
        cls, corpus: EncodedCorpus, trained: Path, transform: Path, alc: AlcSettings, threads: int
    ) -> Self:
        """An A that cannot be read becomes zeros, and lost equations are worked out again."""
        try:
            vectors = open_vectors(trained)
        except _UNREADABLE as error:
            raise AlcembedError(f"{trained} is damaged or incomplete ({error}).") from error
        if len(vectors) != len(corpus.vocabulary):
            raise AlcembedError(f"The vectors in {trained} were trained on another corpus.")
        if not np.isfinite(vectors.sum()):
            raise AlcembedError(f"The vectors in {trained} are not all finite. Train them again.")
        matrix = np.zeros((vectors.shape[1],) * 2)
        try:
            matrix = read_transform(transform, vectors).reshape(matrix.shape)
            with np.load(transform) as stored:
                gram, moments = np.asarray_chkfinite([stored["gram"], stored["moments"]])
        except (AlcembedError, *_UNREADABLE):
            means = context_means(corpus.ids, vectors, alc.window, threads)
            weights = word_weights(corpus.vocabulary.counts, alc.weighting)
            gram, moments = normal_equations(vectors, means, weights)
        return cls(corpus, vectors, alc, matrix, gram, moments)

    def fit_without(self, words: WordIds, contexts: Instances) -> Matrix:
        """The A that a fit on all other words gives, without another pass over their contexts."""
        weights = word_weights(self.corpus.vocabulary.counts[words], self.alc.weighting)
        gram, moments = normal_equations(self.vectors[words], contexts.means_of(words), weights)
        # Unlike `solve`, this answers even if a tiny corpus has too few words left.
        return np.linalg.lstsq(self.gram - gram, self.moments - moments)[0].T.astype(np.float64)

    def transform_faults(self) -> list[str]:
        if not self.transform.any():
            return ["A is missing, unreadable, empty or fitted on other vectors."]
        with np.errstate(all="ignore"):
            residual = np.linalg.norm(self.gram @ self.transform.T - self.moments)
        if not residual <= MOST_RESIDUAL * np.linalg.norm(self.moments):
            return ["A is not the least-squares fit for these vectors and this corpus."]
        return []


def open_published(folder: Path, corpus: EncodedCorpus, threads: int) -> tuple[Subject, Record]:
    """A model folder, and its model.json."""
    try:
        record = read_record(folder / RECORD_FILE)
        alc, fingerprint = AlcSettings(**record["alc"]), record["corpus"]["fingerprint"]
    except _UNREADABLE as error:
        raise AlcembedError(f"{folder} is not a model folder ({error}).") from error
    require_trained_on(corpus, folder, fingerprint)
    return Subject.open(corpus, folder, folder / TRANSFORM_FILE, alc, threads), record


def require_trained_on(corpus: EncodedCorpus, folder: Path, fingerprint: str) -> None:
    if fingerprint != corpus.record["fingerprint"]:
        raise AlcembedError(
            f"{folder} was trained on another corpus or min count than the encoded one. "
            "Run the workflow again."
        )


def changed_files(folder: Path, record: Record) -> list[str]:
    """A fault for each exported file that is still there, but not as it was written."""
    faults = []
    for name, checksum in record["checksums"].items():
        path = (folder.parent if name.endswith(".rds") else folder) / name
        if path.is_file() and sha256_of(path) != checksum:
            faults.append(f"{name} has changed since it was exported.")
    return faults
