"""Writing files so that a kill or a full disk never leaves one that passes for finished."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Record = dict[str, Any]


def remove(path: Path) -> None:
    """Delete a file or a folder, if it exists."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, which takes its place only if the block succeeds."""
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
def atomic_folder(path: Path) -> Iterator[Path]:
    """Like `atomic`, with the scratch path made as an empty folder."""
    with atomic(path) as scratch:
        scratch.mkdir()
        yield scratch


def write_record(path: Path, record: Record) -> None:
    with atomic(path) as scratch:
        scratch.write_text(json.dumps(record, indent=2, ensure_ascii=False) + "\n", "utf-8")


def read_record(path: Path) -> Record:
    return json.loads(path.read_bytes())


def clear_resume_folder(folder: Path | None) -> None:
    """Remove it once it is empty: the user may have named a folder that holds other files."""
    if folder is not None and folder.is_dir() and not any(folder.iterdir()):
        folder.rmdir()
