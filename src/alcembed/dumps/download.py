"""Downloading the parts that a manifest lists, each checked against its hash."""

import errno
from pathlib import Path

import httpx

from alcembed.dumps.http import WAY_ROUND, NotFound, WrongReply, open_client, shown, with_retries
from alcembed.dumps.manifest import expired
from alcembed.dumps.pace import paced_get
from alcembed.dumps.settings import DownloadSettings
from alcembed.errors import AlcembedError
from alcembed.runtime.files import (
    Record,
    atomic_folder,
    clear_resume_folder,
    link_or_copy,
    require_replaceable_folder,
    sha256_of,
)
from alcembed.runtime.progress import log, progress

_SUFFIX = ".downloading"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def download(
    manifest: Record, settings: DownloadSettings, output: Path, resume: Path | None = None
) -> None:
    """Make `output` a folder of all the parts. Until then they are in `resume`, named by hash."""
    require_replaceable_folder(output)
    resume = resume or output.with_name(f".{output.name}.resume")
    files = {part["name"]: resume / (part["sha256"] + _SUFFIX) for part in manifest["parts"]}
    try:
        resume.mkdir(parents=True, exist_ok=True)
        for stale in set(resume.glob("[0-9a-f]" * 64 + _SUFFIX)) - set(files.values()):
            stale.unlink()
        _fetch_all(manifest, settings, files)
        with atomic_folder(output) as folder:
            for name, file in files.items():
                link_or_copy(file, folder / name)
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise AlcembedError(
            f"The disk of {resume} is full ({error.strerror}). "
            "Free some space and run again, which goes on where this stopped."
        ) from error
    for file in files.values():
        file.unlink(missing_ok=True)
    clear_resume_folder(resume)


def _fetch_all(manifest: Record, settings: DownloadSettings, files: dict[str, Path]) -> None:
    database, date = manifest["database"], manifest["date"]
    mirror = settings.mirror
    with open_client(settings.contact) as client:
        for number, (name, file) in enumerate(files.items(), 1):
            if file.exists() and _is_intact(file):
                continue
            task = f"{name} ({number} of {len(files)})"
            if mirror:
                try:
                    _fetch(client, mirror.format(db=database, date=date) + name, file, task)
                    continue
                except AlcembedError as error:
                    log(f"leaving the mirror for the origin: {str(error).split('. ')[0]}")
                    mirror = None
            url = settings.origin.format(db=database, date=date) + name
            try:
                _fetch(client, url, file, task)
            except NotFound as error:
                raise expired(database, date, url) from error


def _fetch(client: httpx.Client, url: str, file: Path, task: str) -> None:
    # The bytes of an earlier attempt may be the damaged ones, so a wrong hash gets a fresh start.
    for _ in range(2):
        with_retries(url, lambda: _receive(client, url, file, task), lambda: _size(file))
        if _is_intact(file):
            return
        file.unlink()
    raise AlcembedError(
        f"{shown(url)} twice arrived with the wrong SHA-256 hash, and was deleted. "
        f"Try again later, refresh the dump in case it was published anew, or {WAY_ROUND}."
    )


def _receive(client: httpx.Client, url: str, file: Path, task: str) -> None:
    """Add to the file what it lacks. No reply takes away what it has."""
    have = _size(file)
    with paced_get(client, url, {"Range": f"bytes={have}-"} if have else None) as response:
        if have and response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
            return
        if "html" in response.raise_for_status().headers.get("Content-Type", "").lower():
            raise WrongReply("a web page came in its place")
        if not have or response.headers.get("Content-Range", "").startswith(f"bytes {have}-"):
            _append(response, file, task)
            return
        # This is the whole part, from a server that ignores ranges, or else no part at all.
        fresh = file.with_name(f"fresh{_SUFFIX}")
        fresh.unlink(missing_ok=True)
        try:
            _append(response, fresh, task)
            if sha256_of(fresh) != file.stem:
                raise WrongReply("something else came in its place")
            fresh.replace(file)
        finally:
            fresh.unlink(missing_ok=True)


def _append(response: httpx.Response, file: Path, task: str) -> None:
    have = _size(file)
    total = have + int(response.headers.get("Content-Length", 0))
    with file.open("ab") as stored, progress(task, total / 1e6, "MB", have / 1e6) as advance:
        for chunk in response.iter_bytes():
            stored.write(chunk)
            advance(len(chunk) / 1e6)


def _size(file: Path) -> int:
    return file.stat().st_size if file.exists() else 0


def _is_intact(file: Path) -> bool:
    return sha256_of(file) == file.stem
