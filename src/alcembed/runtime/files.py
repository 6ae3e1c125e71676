"""Writing files so that a kill or a full disk never leaves one that passes for finished."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from alcembed.errors import AlcembedError

Record = dict[str, Any]

# It has the size of each file that alcembed wrote in the folder. Those of 0.1.0 are empty.
FOLDER_MARK = ".alcembed"
_LEFT_BY_TOOLS = {FOLDER_MARK, ".snakemake_timestamp", ".DS_Store"}


def remove(path: Path) -> None:
    """Delete a file or a folder, if it exists."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _sync_names(folder: Path) -> None:
    with suppress(OSError):  # some file systems cannot sync a folder
        _sync(folder)


def flush(path: Path) -> None:
    """Wait until a file, or all in a folder, is on the disk."""
    if path.is_symlink():
        return
    if path.is_dir():
        for entry in path.iterdir():
            flush(entry)
        _sync_names(path)
    else:
        _sync(path)


def move_into_place(written: Path, path: Path) -> None:
    """Rename once the content is on the disk, or a power cut could leave an empty file there."""
    flush(written)
    written.replace(path)
    _sync_names(path.parent)


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    # A fixed name lets the next attempt clear what a killed one left. It keeps the suffix,
    # from which libraries choose the format.
    scratch = path.with_name(f".partial.{path.name}")
    former = path.with_name(f".partial.former.{path.name}")
    remove(scratch)
    remove(former)
    try:
        yield scratch
        if path.is_dir():  # half deleted under its own name, it would pass for whole
            path.replace(former)
        move_into_place(scratch, path)
    finally:
        remove(scratch)
        remove(former)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, which takes its place only if the block succeeds."""
    if path.exists() and not path.is_file():
        raise AlcembedError(f"{path} is a folder or a device. Name a file to write.")
    with _replacing(path) as scratch:
        yield scratch


def _written_in(folder: Path) -> dict[str, int]:
    return json.loads((folder / FOLDER_MARK).read_bytes() or "{}")


def is_whole(path: Path) -> bool:
    """Whether a file exists, or a folder still has all that `atomic_folder` wrote in it."""
    with suppress(OSError, ValueError):
        written = _written_in(path).items() if path.is_dir() else []
        return path.exists() and all((path / name).lstat().st_size == n for name, n in written)
    return False


def require_replaceable_folder(path: Path) -> None:
    """Only a folder with nothing but what `atomic_folder` wrote may make way for another."""
    mark = path / FOLDER_MARK
    ours = path.is_dir() and (mark.exists() or not any(path.iterdir()))
    if (path.exists() and not ours) or not path.name:
        raise AlcembedError(f"{path} exists, and alcembed did not write it. Name a new folder.")
    if mark.exists() and (written := _written_in(path)):
        for added in sorted({entry.name for entry in path.iterdir()} - {*written, *_LEFT_BY_TOOLS}):
            raise AlcembedError(f"{path / added} would be lost. Move it, or name a new folder.")


def require_apart(output: Path | None, *inputs: Path | None) -> None:
    """Refuse an output that would replace one of the inputs."""
    for path in filter(None, inputs):
        if output and path.resolve().is_relative_to(output.resolve()):
            raise AlcembedError(f"Writing {output} would replace {path}. Name another output.")


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Like `atomic`, with the scratch path made as an empty folder."""
    require_replaceable_folder(path)
    with _replacing(path) as scratch:
        scratch.mkdir()
        yield scratch
        require_replaceable_folder(path)
        sizes = {entry.name: entry.lstat().st_size for entry in sorted(scratch.iterdir())}
        (scratch / FOLDER_MARK).write_text(json.dumps(sizes))


def link_or_copy(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source)
    except OSError:  # another disk, or one without links
        shutil.copyfile(source, target)


def write_file(path: Path, content: bytes) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(content)


def write_record(path: Path, record: Record) -> None:
    write_file(path, (json.dumps(record, indent=2, ensure_ascii=False) + "\n").encode())


def read_record(path: Path) -> Record:
    return json.loads(path.read_bytes())


def saved_progress(resume: Path, name: str) -> Path:
    """A path in a --resume folder, under a name that none of the user's files there will have."""
    return resume / f"alcembed-progress.{name}"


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


def require_size(path: Path, size: int, stage: str) -> None:
    if (found := require_output_of(stage, path).stat().st_size) != size:
        raise AlcembedError(
            f"{path} has {found:,} bytes instead of {size:,}, so it is cut short or damaged. "
            f"Run {stage} again."
        )


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def describe_file(path: Path) -> Record:
    return {"name": path.name, "bytes": path.stat().st_size, "sha256": sha256_of(path)}
