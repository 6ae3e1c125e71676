"""Publishing vectors and their A as one unit, since either is nonsense beside another's."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from alcembed.corpus.encoded import EncodedCorpus
from alcembed.model import folder as model_folder
from alcembed.model import rds
from alcembed.model.result_names import bin_name, transform_name, vectors_name
from alcembed.model.vector_export import write_text_vectors
from alcembed.runtime.files import (
    Record,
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
    corpus = EncodedCorpus.open(sources.encoded)
    vectors = model_folder.open_vectors_of(corpus, sources.trained)
    transform = model_folder.read_transform(sources.transform, vectors)

    staging = results / f".partial.{kind}"
    remove(staging)
    (staging / kind).mkdir(parents=True)
    # A comes last and leaves first, so that no moment has it beside other vectors.
    names = [
        kind,
        vectors_name(kind, database),
        transform_name(kind, database, corpus.record["min_count"]),
    ]
    try:
        with ThreadPoolExecutor(1) as pool:
            copies = pool.submit(_copy_arrays, staging / kind, kind, sources, corpus)
            words, header = corpus.vocabulary.words, kind == "fasttext"
            write_text_vectors(staging / names[1], words, vectors, header, threads)
            rds.write_matrix(staging / names[2], transform)
            checksums = copies.result() | {names[2]: sha256_of(staging / names[2])}
        record = _describe(kind, database, sources, corpus) | {"checksums": checksums}
        write_record(staging / kind / model_folder.RECORD_FILE, record)
        _supersede(results, kind)
        for name in names:
            move_into_place(staging / name, results / name)
    finally:
        remove(staging)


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


def _supersede(results: Path, kind: Kind) -> None:
    """Move this model's former files, under any min count, into a folder of their own."""
    patterns = [transform_name(kind, "*", "*"), vectors_name(kind, "*"), kind]
    if kind == "fasttext":
        patterns.append(bin_name("*"))
    found = [path for pattern in patterns for path in results.glob(pattern)]
    # Snakemake makes the model's folder ahead of the first export, and an empty one is replaced.
    former = [path for path in found if not path.is_dir() or any(path.iterdir())]
    if former:
        aside = results / "superseded" / f"{datetime.now(UTC):%Y-%m-%dT%H%M%S.%f}-{kind}"
        aside.mkdir(parents=True)
        for path in former:
            path.replace(aside / path.name)
        log(f"The former {kind} files are now in {aside}")
