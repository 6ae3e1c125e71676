"""Finding the dump files that a user means, and opening them whatever their compression."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from alcembed.errors import AlcembedError
from alcembed.runtime.compressed import open_bytes

# Also the legacy parts, `.xml-p1p41242.bz2`, but neither an index nor a list of checksums.
_DUMP_NAME = re.compile(r"[^.].*\.xml(-p\d+p\d+)?(\.(bz2|gz|xz|zst))?", re.I)
BLOCK_BYTES = 1 << 20

# Each block of XML comes with the number of the file's own bytes read so far.
Blocks = Iterator[tuple[bytes, int]]


def _dumps_in(folder: Path) -> list[Path]:
    files = [path for path in folder.iterdir() if _DUMP_NAME.fullmatch(path.name)]
    if not files:
        raise AlcembedError(f"{folder} holds no dump. Its files should end in .xml or .xml.bz2.")
    # It imports ICU, which would slow the start of every small extraction.
    from natsort import natsorted

    return natsorted(files, key=lambda path: path.name)


def dump_files(sources: Sequence[Path]) -> list[Path]:
    """The given files, with each folder replaced by its dumps in the order of their pages."""
    for source in sources:
        if not source.exists():
            raise AlcembedError(f"{source} does not exist. Give a dump file or a folder of them.")
        if not (source.is_file() or source.is_dir()):
            raise AlcembedError(f"{source} is a pipe or a device. Give the dump file itself.")
    return [file for path in sources for file in (_dumps_in(path) if path.is_dir() else [path])]


def read_blocks(path: Path, threads: int) -> Blocks:
    with open_bytes(path, threads) as (content, position):
        while block := content.read(BLOCK_BYTES):
            yield block, position()
