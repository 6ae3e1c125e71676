"""From a pack's path or address to a folder, which is unpacked once and then kept."""

import hashlib
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

from platformdirs import user_cache_path

from alcembed.errors import AlcembedError
from alcembed.model.folder import RECORD_FILE
from alcembed.model.pack import CHECKSUMS_FILE, SUFFIX, open_pack, read_checksums
from alcembed.model.pack_address import Address, is_address
from alcembed.runtime.files import move_into_place, remove
from alcembed.settings import Kind

CACHE_VARIABLE = "ALCEMBED_PACK_CACHE"


def local_model(source: str | os.PathLike[str], kind: str | None = None) -> Path:
    """For a pack, the folder of its model of that kind or of its first. Else the path itself."""
    label, path = os.fspath(source), Path(source).expanduser()
    if is_address(label):
        address = Address.parse(label)
        label, folder = address.shown, _fetched(address)
    elif path.suffix.lower() == SUFFIX and path.is_file():
        with open_pack(path, label) as pack:
            folder = _cached(path.name, pack.listing, pack.unpack)
    else:
        return path
    present = [name for name in get_args(Kind) if (folder / name / RECORD_FILE).exists()]
    if not present:
        raise AlcembedError(f"{label} holds no model. Give a file that `alcembed pack` wrote.")
    if (wanted := (kind or present[0]).lower()) not in present:
        raise AlcembedError(f"{label} has no {kind} model. It has {' and '.join(present)}.")
    return folder / wanted


def _fetched(address: Address) -> Path:
    def fetch_and_unpack(folder: Path) -> None:
        archive = folder.with_name("download")
        address.fetch(archive)
        with open_pack(archive, address.shown) as pack:
            pack.unpack(folder)

    return _cached(address.file_name, (address.checksum or address.url).encode(), fetch_and_unpack)


def _cached(name: str, identity: bytes, fill: Callable[[Path], None]) -> Path:
    """Each process fills a scratch folder of its own, so that many jobs may load one pack."""
    cache = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("alcembed") / "packs")
    stem = re.sub(r"\W+", "-", Path(name).stem)[:40]
    folder = cache.expanduser() / f"{stem}-{hashlib.sha256(identity).hexdigest()[:16]}"
    if _is_whole(folder):
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".partial.", dir=folder.parent) as scratch:
            fill(filled := Path(scratch, "pack"))
            if folder.exists() and not _is_whole(folder):
                remove(folder)
            move_into_place(filled, folder)
    except OSError as error:
        if not _is_whole(folder):  # or else another process was first
            raise AlcembedError(
                f"Cannot unpack {name} into {cache}: {error}. "
                f"Make room there, or set {CACHE_VARIABLE} to another folder."
            ) from error
    return folder


def _is_whole(folder: Path) -> bool:
    """Clusters and cleaning tools delete single files from a cache."""
    with suppress(OSError, ValueError):
        names = read_checksums((folder / CHECKSUMS_FILE).read_bytes())
        return all((folder / name).is_file() for name in names)
    return False
