"""Our own form of a finished model: a folder of NumPy, Parquet and JSON files."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from alcembed.corpus.vocabulary import Vocabulary
from alcembed.errors import AlcembedError
from alcembed.runtime.files import Record, read_record, require_output_of
from alcembed.settings import AlcSettings

FORMAT_VERSION = 1
RECORD_FILE = "model.json"
VECTORS_FILE = "vectors.npy"
TRANSFORM_FILE = "transform.npz"
SUBWORDS_FILE = "subwords.npy"
BUCKETS_FILE = "buckets.npy"
# These two are in a trained folder only, from which a model folder is published.
OUTPUTS_FILE = "outputs.npy"
TRAINING_FILE = "training.json"

Vectors = NDArray[np.float32]
Matrix = NDArray[np.float64]


def fingerprint(vectors: Vectors) -> str:
    """Identify a set of vectors without reading them all: any two trainings differ in every row."""
    sample = np.ascontiguousarray(vectors[:: max(len(vectors) // 256, 1)], dtype="<f4")
    return hashlib.sha256(str(vectors.shape).encode() + sample.tobytes()).hexdigest()


def open_vectors(folder: Path) -> Vectors:
    path = require_output_of("a trainer or `export`", folder / VECTORS_FILE)
    return np.asarray(np.load(path, mmap_mode="r"))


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
        return AlcSettings.model_validate_json(stored["settings"].item())


def read_transform(path: Path, vectors: Vectors) -> Matrix:
    """Read A, which is nonsense beside any vectors but those that it was fitted on."""
    with np.load(path) as stored:
        if stored["vectors_fingerprint"].item() != fingerprint(vectors):
            raise AlcembedError(
                f"{path} was fitted on other vectors than those beside it. "
                "Copy a model folder whole, or run the workflow again."
            )
        return stored["matrix"]


@dataclass(frozen=True)
class ModelFolder:
    """`vectors` is memory-mapped. `record` is model.json, which docs/outputs.md describes."""

    path: Path
    record: Record
    vocabulary: Vocabulary
    vectors: Vectors
    transform: Matrix

    @classmethod
    def open(cls, path: Path) -> Self:
        if not (path / RECORD_FILE).is_file():
            raise AlcembedError(f"{path} is not a model folder: it has no {RECORD_FILE}.")
        try:
            record = read_record(path / RECORD_FILE)
            if record["format_version"] > FORMAT_VERSION:
                raise AlcembedError(
                    f"{path} has format version {record['format_version']}, and this alcembed "
                    f"reads up to {FORMAT_VERSION}. Upgrade alcembed."
                )
            vectors = open_vectors(path)
            vocabulary = Vocabulary.open(path)
            transform = read_transform(path / TRANSFORM_FILE, vectors)
        except (ValueError, KeyError, EOFError, OSError, BadZipFile) as error:
            raise AlcembedError(f"{path} is damaged or incomplete ({error}).") from error
        if len(vocabulary) != len(vectors):
            raise AlcembedError(
                f"{path} has {len(vocabulary):,} words for {len(vectors):,} vectors. "
                "Copy a model folder whole."
            )
        return cls(path, record, vocabulary, vectors, transform)
