"""A pack: model folders and their papers in one zip file, with a checksum for each file."""

import hashlib
import re
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from alcembed.errors import AlcembedError
from alcembed.runtime.files import atomic
from alcembed.runtime.progress import Advance, progress

SUFFIX = ".zip"
CHECKSUMS_FILE = "SHA256SUMS"
MEGABYTE = 1e6

_BLOCK_BYTES = 1 << 20
_LONGEST_LIST_BYTES = 1 << 20
# No such name can lead out of a folder, on any system.
_LINE = re.compile(r"([0-9a-f]{64})  (\w[\w.-]*(?:/\w[\w.-]*)*)", re.ASCII)


class Original(NamedTuple):
    """A file to pack, and the checksum that it had when it was written."""

    path: Path
    checksum: str


def checksum_list(checksums: Mapping[str, str]) -> bytes:
    """In the form that `sha256sum --check` reads."""
    return "".join(f"{checksum}  {name}\n" for name, checksum in checksums.items()).encode()


def read_checksums(listing: bytes) -> dict[str, str]:
    lines = [_LINE.fullmatch(line) for line in listing.decode().splitlines()]
    if not lines or None in lines:
        raise ValueError(f"a line of {CHECKSUMS_FILE} is not a checksum and a plain name")
    return {line[2]: line[1] for line in lines if line}


def write_pack(output: Path, texts: Mapping[str, bytes], files: Mapping[str, Original]) -> None:
    """The same content always gives the same bytes, since no member has a date."""
    checksums = {name: hashlib.sha256(text).hexdigest() for name, text in texts.items()}
    checksums |= {name: file.checksum for name, file in files.items()}
    total = sum(file.path.stat().st_size for file in files.values()) / MEGABYTE
    with (
        atomic(output) as scratch,
        ZipFile(scratch, "w") as archive,
        progress(f"pack {output.name}", total, "MB") as advance,
    ):
        for name, text in {**texts, CHECKSUMS_FILE: checksum_list(checksums)}.items():
            archive.writestr(_member(name, len(text)), text)
        for name, file in files.items():
            member = _member(name, file.path.stat().st_size)
            with file.path.open("rb") as source, archive.open(member, "w") as target:
                if _copy(source, target, advance) != file.checksum:
                    raise AlcembedError(
                        f"{file.path} has changed since it was written. "
                        "Restore it from a copy, or train the model again."
                    )


def _member(name: str, size: int) -> ZipInfo:
    member = ZipInfo(name)
    member.file_size, member.external_attr = size, 0o644 << 16
    # Deflating trained weights saves a fourteenth of their size, and takes many times as long.
    member.compress_type = ZIP_STORED if name.endswith(".npy") else ZIP_DEFLATED
    return member


def _copy(source: IO[bytes], target: IO[bytes], advance: Advance) -> str:
    """Return the checksum of what was copied."""
    digest = hashlib.sha256()
    while block := source.read(_BLOCK_BYTES):
        digest.update(block)
        target.write(block)
        advance(len(block) / MEGABYTE)
    return digest.hexdigest()


class Pack:
    """An open pack. Only the files that its `listing` names are ever read."""

    def __init__(self, archive: ZipFile, label: str) -> None:
        self._archive = archive
        lists = [name for name in archive.namelist() if name.split("/")[-1] == CHECKSUMS_FILE]
        if not lists:
            raise AlcembedError(
                f"{label} is not a pack: it has no {CHECKSUMS_FILE}. "
                "Make one with `alcembed pack`, or unzip this file and give its folder."
            )
        # A pack that was unzipped and zipped again has all its files within one folder.
        self._root = min(lists, key=len).removesuffix(CHECKSUMS_FILE)
        with archive.open(self._root + CHECKSUMS_FILE) as file:
            self.listing = file.read(_LONGEST_LIST_BYTES)

    def unpack(self, folder: Path) -> None:
        """Fill a new folder, and check each file."""
        checksums = read_checksums(self.listing)
        members = {name: self._archive.getinfo(self._root + name) for name in checksums}
        size = sum(member.file_size for member in members.values())
        folder.mkdir()
        if size > (free := shutil.disk_usage(folder).free):
            raise OSError(
                f"it needs {size / MEGABYTE:,.0f} MB, and {free / MEGABYTE:,.0f} are free"
            )
        with progress("unpack", size / MEGABYTE, "MB") as advance:
            for name, member in members.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with self._archive.open(member) as source, (folder / name).open("wb") as target:
                    if _copy(source, target, advance) != checksums[name]:
                        raise ValueError(f"{name} does not have its checksum")
        (folder / CHECKSUMS_FILE).write_bytes(self.listing)


@contextmanager
def open_pack(path: Path, label: str) -> Iterator[Pack]:
    """`label` names the pack in messages."""
    try:
        with ZipFile(path) as archive:
            yield Pack(archive, label)
    # A RuntimeError is a member with a password, or with a compression that Python lacks.
    except (BadZipFile, EOFError, KeyError, RuntimeError, ValueError, zlib.error) as error:
        raise AlcembedError(
            f"{label} is cut short, damaged or not a pack ({error}). Copy or download it again."
        ) from error
