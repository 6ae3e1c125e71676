"""Writing files so that a kill or a full disk never leaves one that passes for finished."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from alcembed.errors import AlcembedError

Record = dict[str, Any]

FOLDER_MARK = ".alcembed"


def remove(path: Path) -> None:
    """Delete a file or a folder, if it exists."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    # A fixed name lets the next attempt clear what a killed one left. It keeps the suffix,
    # from which libraries choose the format.
    scratch = path.with_name(f".partial.{path.name}")
    remove(scratch)
    try:
        yield scratch
        if path.is_dir():
            remove(path)
        scratch.replace(path)
    finally:
        remove(scratch)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, which takes its place only if the block succeeds."""
    if path.exists() and not path.is_file():
        raise AlcembedError(f"{path} is a folder or a device. Name a file to write.")
    with _replacing(path) as scratch:
        yield scratch


def require_replaceable_folder(path: Path) -> None:
    """Only an empty folder, or one that `atomic_folder` wrote, may make way for another."""
    ours = path.is_dir() and ((path / FOLDER_MARK).exists() or not any(path.iterdir()))
    if (path.exists() and not ours) or not path.name:
        raise AlcembedError(f"{path} exists, and alcembed did not write it. Name a new folder.")


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Like `atomic`, with the scratch path made as an empty folder."""
    require_replaceable_folder(path)
    with _replacing(path) as scratch:
        scratch.mkdir()
        yield scratch
        (scratch / FOLDER_MARK).touch()


def write_file(path: Path, content: bytes) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(content)


def write_record(path: Path, record: Record) -> None:
    write_file(path, (json.dumps(record, indent=2, ensure_ascii=False) + "\n").encode())


def read_record(path: Path) -> Record:
    return json.loads(path.read_bytes())


def clear_resume_folder(folder: Path | None) -> None:
    """Remove it once it is empty: the user may have named a folder that holds other files."""
    if folder is not None and folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()


def require_output_of(stage: str, path: Path) -> Path:
    """`path`, which is a file that the stage leaves in its folder."""
    if not path.is_file():
        raise AlcembedError(
            f"{path.parent} has no {path.name}. Give the folder that {stage} wrote."
        )
    return path


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def describe_file(path: Path) -> Record:
    return {"name": path.name, "bytes": path.stat().st_size, "sha256": sha256_of(path)}
