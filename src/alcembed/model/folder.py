"""Our own form of a finished model: a folder of NumPy, Parquet and JSON files."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self, get_args
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from alcembed.corpus.encoded import EncodedCorpus
from alcembed.corpus.vocabulary import Vocabulary
from alcembed.errors import AlcembedError
from alcembed.model.subwords import SubwordVectors
from alcembed.runtime.files import Record, read_record, require_output_of
from alcembed.settings import AlcSettings, FastTextSettings, Kind

FORMAT_VERSION = 1
RECORD_FILE = "model.json"
VECTORS_FILE = "vectors.npy"
TRANSFORM_FILE = "transform.npz"
SUBWORDS_FILE = "subwords.npy"
BUCKETS_FILE = "buckets.npy"
# These two are in a trained folder only, from which a model folder is published.
OUTPUTS_FILE = "outputs.npy"
TRAINING_FILE = "training.json"

UNREADABLE = (ValueError, KeyError, EOFError, OSError, BadZipFile)

Vectors = NDArray[np.float32]
Matrix = NDArray[np.float64]


def fingerprint(vectors: Vectors) -> str:
    """Identify a set of vectors without reading them all: any two trainings differ in every row."""
    sample = np.ascontiguousarray(vectors[:: max(len(vectors) // 256, 1)], dtype="<f4")
    return hashlib.sha256(str(vectors.shape).encode() + sample.tobytes()).hexdigest()


def open_vectors(folder: Path) -> Vectors:
    path = require_output_of("a trainer or `export`", folder / VECTORS_FILE)
    return np.asarray(np.load(path, mmap_mode="r"))


def read_training(folder: Path) -> Record:
    """The record of a trained folder or a model folder. Its `corpus` is a fingerprint."""
    if (folder / RECORD_FILE).exists():
        record = read_record(folder / RECORD_FILE)
        return record["training"] | {"corpus": record["corpus"]["fingerprint"]}
    return read_record(require_output_of("a trainer", folder / TRAINING_FILE))


def open_vectors_of(corpus: EncodedCorpus, folder: Path) -> Vectors:
    """Another corpus may have as many words, and its vectors would pass for these."""
    with reporting_damage(folder):
        vectors = open_vectors(folder)
        # The trainers of 0.1.0 did not record their corpus.
        same = read_training(folder).get("corpus") in (None, corpus.record["fingerprint"])
    if not same or len(vectors) != len(corpus.vocabulary):
        raise AlcembedError(
            f"The vectors in {folder} were trained on another corpus or min count than the "
            "encoded one. Give the folder that they were trained on, or train them again."
        )
    return vectors


def write_transform(
    path: Path,
    transform: Matrix,
    vectors: Vectors,
    settings: AlcSettings | None = None,
    **equations: Any,
) -> None:
    np.savez(
        path,
        matrix=transform,
        vectors_fingerprint=fingerprint(vectors),
        settings=(settings or AlcSettings()).model_dump_json(),
        **equations,
    )


def read_transform_settings(path: Path) -> AlcSettings:
    with np.load(path) as stored:
        return AlcSettings.model_validate_json(stored["settings"].item(), extra="ignore")


def read_transform(path: Path, vectors: Vectors) -> Matrix:
    """Read A, which is nonsense beside any vectors but those that it was fitted on."""
    with np.load(path) as stored:
        if stored["vectors_fingerprint"].item() != fingerprint(vectors):
            raise AlcembedError(
                f"{path} was fitted on other vectors than those beside it. "
                "Copy a model folder whole, or run the workflow again."
            )
        return stored["matrix"]


@contextmanager
def reporting_damage(folder: Path) -> Iterator[None]:
    try:
        yield
    except UNREADABLE as error:
        raise AlcembedError(f"{folder} is damaged or incomplete ({error}).") from error


@dataclass(frozen=True)
class ModelFolder:
    """The arrays are memory-mapped, and so outlive a later export. `record` is model.json."""

    path: Path
    record: Record
    vocabulary: Vocabulary
    vectors: Vectors
    subwords: SubwordVectors | None

    @classmethod
    def open(cls, path: Path, kind: str | None = None) -> Self:
        """Open a model folder, or the model of that kind (fastText) in a results folder."""
        path = _model_folder(path, kind)
        with reporting_damage(path):
            record = read_record(path / RECORD_FILE)
            if record["format_version"] > FORMAT_VERSION:
                raise AlcembedError(
                    f"{path} has format version {record['format_version']}, and this alcembed "
                    f"reads up to {FORMAT_VERSION}. Upgrade alcembed."
                )
            vocabulary, vectors, subwords = Vocabulary.open(path), open_vectors(path), None
            if (path / SUBWORDS_FILE).exists():
                buckets, rows = (np.load(path / n, "r") for n in (BUCKETS_FILE, SUBWORDS_FILE))
                stored = record["training"]["settings"]
                settings = FastTextSettings.model_validate(stored, extra="ignore")
                subwords = SubwordVectors(buckets, rows, settings)
        if len(vocabulary) != len(vectors):
            raise AlcembedError(
                f"{path} has {len(vocabulary):,} words for {len(vectors):,} vectors. "
                "Copy a model folder whole."
            )
        return cls(path, record, vocabulary, vectors, subwords)

    @cached_property
    def transform(self) -> Matrix:
        """A is read apart from the rest, because to the validation a damaged one is a finding."""
        with reporting_damage(self.path):
            return read_transform(self.path / TRANSFORM_FILE, self.vectors)

    def require_trained_on(self, corpus: EncodedCorpus) -> None:
        if self.record["corpus"]["fingerprint"] != corpus.record["fingerprint"]:
            raise AlcembedError(
                f"{self.path} was trained on another corpus or min count than the encoded one. "
                "Give its own encoded corpus, or have both made again by `alcembed rebuild`."
            )


def _model_folder(path: Path, kind: str | None) -> Path:
    kinds = get_args(Kind)
    wanted = (kind or "fasttext").lower()
    if wanted not in kinds:
        raise AlcembedError(f"Unknown kind {kind!r}: choose {' or '.join(kinds)}.")
    if (path / RECORD_FILE).exists():
        if kind and path.name in kinds and path.name != wanted:
            raise AlcembedError(f"{path} is not the {wanted} model. Give {path.parent} instead.")
        return path
    present = [name for name in kinds if (path / name / RECORD_FILE).exists()]
    if wanted in present:
        return path / wanted
    if present:
        raise AlcembedError(f"{path} has no {wanted} model. Choose the kind {present[0]}.")
    raise AlcembedError(f"{path} holds no model. Give a folder such as results/mt.")
