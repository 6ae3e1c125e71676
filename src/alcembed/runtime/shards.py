"""An output that grows shard by shard, so that a killed stage goes on where it stopped."""

import json
import os
import shutil
import sys
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from alcembed.installation import code_fingerprint
from alcembed.runtime.files import (
    Record,
    atomic,
    clear_resume_folder,
    read_record,
    remove,
    saved_progress,
    write_record,
)
from alcembed.runtime.progress import log

SECONDS_BETWEEN_COMMITS = 5.0
_READ_BYTES = 1 << 22


class Shards:
    """`state` is what the caller stored with the last shard written, and empty before the first."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.state: Record = {}

    def append(self, data: bytes, state: Record) -> None:
        """Write one shard. `state` is JSON that says how to go on after it."""
        self._file.write(data)
        self.state = state


class _ResumableShards(Shards):
    """Keeps a journal of how much of the file is good, and cuts it back to that on opening."""

    def __init__(self, file: BinaryIO, journal: Path, key: Record) -> None:
        super().__init__(file)
        self._journal, self._key = journal, key
        self._committed_at = time.monotonic()
        self._size = self._checksum = 0
        if saved := self._last_commit():
            self._size, self._checksum, self.state = saved["size"], saved["crc32"], saved["state"]
            log(f"resuming after the {self._size:,} bytes that an earlier attempt wrote")
        else:
            remove(journal)
        file.truncate(self._size)

    def _last_commit(self) -> Record | None:
        """The journal, unless it is missing, damaged, or about other input."""
        try:
            saved = read_record(self._journal)
            intact = saved["seal"] == self._seal(saved["state"])
            return saved if intact and saved["crc32"] == self._crc32_of(saved["size"]) else None
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def _seal(self, state: Record) -> int:
        return zlib.crc32(json.dumps([self._key, state], sort_keys=True).encode())

    def _crc32_of(self, size: int) -> int:
        self._file.seek(0)
        checksum = 0
        while block := self._file.read(min(size - self._file.tell(), _READ_BYTES)):
            checksum = zlib.crc32(block, checksum)
        return checksum

    def append(self, data: bytes, state: Record) -> None:
        super().append(data, state)
        self._size += len(data)
        self._checksum = zlib.crc32(data, self._checksum)
        if time.monotonic() - self._committed_at >= SECONDS_BETWEEN_COMMITS:
            self._file.flush()
            os.fsync(self._file.fileno())
            commit = {"size": self._size, "crc32": self._checksum, "state": state}
            write_record(self._journal, commit | {"seal": self._seal(state)})
            self._committed_at = time.monotonic()


def _identity(path: Path) -> list[str | int]:
    status = path.stat()
    return [str(path.resolve()), status.st_size, status.st_mtime_ns]


@contextmanager
def sharded_output(
    output: Path | None, resume: Path | None, inputs: Iterable[Path], settings: Record
) -> Iterator[Shards]:
    """Write to `output`, which appears only if the block succeeds, or to stdout if it is None.

    With `resume`, a failed attempt leaves its shards in that folder, and the next attempt with the
    same input files, settings and code starts with their `state`.
    """
    if output is None:
        yield Shards(sys.stdout.buffer)
        sys.stdout.buffer.flush()
    elif resume is None:
        with atomic(output) as scratch, scratch.open("wb") as file:
            yield Shards(file)
    else:
        files = [_identity(path) for path in inputs]
        key = {"inputs": files, "settings": settings, "code": code_fingerprint()}
        resume.mkdir(parents=True, exist_ok=True)
        written, journal = saved_progress(resume, "shards"), saved_progress(resume, "shards.json")
        with written.open("a+b") as file:
            yield _ResumableShards(file, journal, key)
        with atomic(output) as scratch:
            shutil.move(written, scratch)  # the folder may be on another disk
        remove(journal)
        clear_resume_folder(resume)
