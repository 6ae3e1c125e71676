"""Publishing vectors and their A as one unit, since either is nonsense beside another's."""

import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from alcembed.corpus.encoded import EncodedCorpus
from alcembed.model import folder as model_folder
from alcembed.model import rds
from alcembed.model.result_names import SUPERSEDED, bin_name, export_names
from alcembed.model.vector_export import write_text_vectors
from alcembed.runtime.compressed import stored_as
from alcembed.runtime.files import (
    Record,
    flush,
    move_into_place,
    read_record,
    remove,
    sha256_of,
    write_record,
)
from alcembed.runtime.progress import log
from alcembed.settings import Kind

_PACKAGES = ("alcembed", "numba", "numpy")


@dataclass(frozen=True)
class ExportInputs:
    """What the earlier stages made. `manifest` is there only for a downloaded dump."""

    encoded: Path
    trained: Path
    transform: Path
    text_record: Path
    tokens_record: Path
    manifest: Path | None = None


def export(
    kind: Kind, database: str, sources: ExportInputs, results: Path, threads: int = 1
) -> None:
    with staging_folder(results, kind) as staging:
        names = write_set(kind, database, sources, staging, threads)
        flush(staging)
        model_bin = results.glob(bin_name(database) + "*") if kind == "fasttext" else []
        supersede(results, [*files_of(kind, database, results), *model_bin], kind)
        for name in names:
            move_into_place(staging / name, results / name)


@contextmanager
def staging_folder(results: Path, label: str) -> Iterator[Path]:
    """On the disk of `results`, from which a file gets there in no time."""
    staging = results / f".partial.{label}"
    remove(staging)
    staging.mkdir(parents=True)
    try:
        yield staging
    finally:
        remove(staging)


def write_set(
    kind: Kind,
    database: str,
    sources: ExportInputs,
    folder: Path,
    threads: int = 1,
    history: Record | None = None,
) -> list[str]:
    """Write a model folder and its exports, and name them. `history` goes into model.json.

    A is named last, and `files_of` has it first, so that no moment has it beside other vectors.
    """
    corpus = EncodedCorpus.open(sources.encoded)
    vectors = model_folder.open_vectors_of(corpus, sources.trained)
    transform = model_folder.read_transform(sources.transform, vectors)
    record = _describe(kind, database, sources, corpus) | (history or {})
    text, matrix = export_names(kind, database, corpus.record["min_count"])
    (folder / kind).mkdir()
    with ThreadPoolExecutor(1) as pool:
        copies = pool.submit(_copy_arrays, folder / kind, kind, sources, corpus)
        words, header = corpus.vocabulary.words, kind == "fasttext"
        write_text_vectors(folder / text, words, vectors, header, threads)
        rds.write_matrix(folder / matrix, transform)
        record["checksums"] = copies.result() | {matrix: sha256_of(folder / matrix)}
    record["bytes"] = {path.name: path.stat().st_size for path in sorted((folder / kind).iterdir())}
    write_record(folder / kind / model_folder.RECORD_FILE, record)
    return [kind, text, matrix]


def write_missing_exports(published: Path, folder: Path, threads: int = 1) -> list[str]:
    """Write, from a model folder alone, the exports that no longer stand beside it."""
    model = model_folder.ModelFolder.open(published)
    record, header = model.record, model.record["kind"] == "fasttext"
    text, matrix = names = export_names(record["kind"], record["database"], record["min_count"])
    missing = [name for name in names if not stored_as(published.with_name(name))]
    if text in missing:
        write_text_vectors(folder / text, model.vocabulary.words, model.vectors, header, threads)
    if matrix in missing:
        rds.write_matrix(folder / matrix, model.transform)
    return missing


def _copy_arrays(folder: Path, kind: Kind, sources: ExportInputs, corpus: EncodedCorpus) -> Record:
    """Fill the model folder, and return its files' checksums."""
    corpus.vocabulary.save(folder)
    shutil.copyfile(sources.transform, folder / model_folder.TRANSFORM_FILE)
    subword_files = [model_folder.SUBWORDS_FILE, model_folder.BUCKETS_FILE]
    for name in [model_folder.VECTORS_FILE, *(subword_files if kind == "fasttext" else [])]:
        shutil.copyfile(sources.trained / name, folder / name)
    return {path.name: sha256_of(path) for path in sorted(folder.iterdir())}


def _describe(kind: Kind, database: str, sources: ExportInputs, corpus: EncodedCorpus) -> Record:
    tokenizer = read_record(sources.tokens_record)
    manifest = read_record(sources.manifest) if sources.manifest else None
    return {
        "format_version": model_folder.FORMAT_VERSION,
        "kind": kind,
        "database": database,
        "language": tokenizer["settings"]["language"],
        "dim": model_folder.open_vectors(sources.trained).shape[1],
        "words": len(corpus.vocabulary),
        "min_count": corpus.record["min_count"],
        "dump_date": manifest and manifest["date"],
        "manifest": manifest,
        "text": read_record(sources.text_record),
        "tokenizer": tokenizer,
        "corpus": corpus.record,
        "training": model_folder.read_training(sources.trained),
        "alc": model_folder.read_transform_settings(sources.transform).model_dump(),
        "versions": {package: version(package) for package in _PACKAGES},
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
    }


def files_of(kind: Kind, database: str, results: Path) -> list[Path]:
    """A model's folder and its exports, under any min count and compressed or not."""
    patterns = [f"{name}*" for name in reversed(export_names(kind, database, "*"))]
    return [path for pattern in [*patterns, kind] for path in results.glob(pattern)]


def supersede(results: Path, paths: list[Path], label: str) -> None:
    """Move those of `paths` that exist into a folder of their own."""
    former = [path for path in paths if path.is_file() or any(path.glob("*"))]
    if former:
        aside = results / SUPERSEDED / f"{datetime.now(UTC):%Y-%m-%dT%H%M%S.%f}-{label}"
        for path in former:
            target = aside / path.relative_to(results)
            target.parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)
        log(f"The former files are now in {aside}")
