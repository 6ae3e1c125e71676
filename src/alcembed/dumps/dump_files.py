"""Finding the dump files that a user means, and opening them whatever their compression."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from alcembed.errors import AlcembedError

# Also the legacy parts, `.xml-p1p41242.bz2`, but neither an index nor a list of checksums.
_DUMP_NAME = re.compile(r"[^.].*\.xml(-p\d+p\d+)?(\.(bz2|gz|xz|zst))?", re.I)
_BLOCK_BYTES = 1 << 18

# Each block of XML comes with the number of the file's own bytes read so far.
Blocks = Iterator[tuple[bytes, int]]


def _in_numeric_order(path: Path) -> list[str | int]:
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", path.name)]


def _dumps_in(folder: Path) -> list[Path]:
    files = [path for path in folder.iterdir() if _DUMP_NAME.fullmatch(path.name)]
    if not files:
        raise AlcembedError(f"{folder} holds no dump. Its files should end in .xml or .xml.bz2.")
    return sorted(files, key=_in_numeric_order)


def dump_files(sources: Sequence[Path]) -> list[Path]:
    """The given files, with each folder replaced by its dumps in the order of their pages."""
    for source in sources:
        if not source.exists():
            raise AlcembedError(f"{source} does not exist. Give a dump file or a folder of them.")
        if not (source.is_file() or source.is_dir()):
            raise AlcembedError(f"{source} is a pipe or a device. Give the dump file itself.")
    return [file for path in sources for file in (_dumps_in(path) if path.is_dir() else [path])]


@contextmanager
def _decompressed(
    path: Path, threads: int
) -> Iterator[tuple[Callable[[int], bytes], Callable[[], int]]]:
    with path.open("rb") as raw:
        if raw.peek(3).startswith(b"BZh"):
            import indexed_bzip2

            with indexed_bzip2.open(str(path), parallelization=threads) as file:
                yield file.read, lambda: file.tell_compressed() // 8
        else:
            from xopen import xopen

            with xopen(raw, "rb", threads=0) as file:
                yield file.read, raw.tell


def read_blocks(path: Path, threads: int) -> Blocks:
    with _decompressed(path, threads) as (read, position):
        while True:
            try:
                block = read(_BLOCK_BYTES)
            except Exception as error:  # each decompressor has error classes of its own
                raise AlcembedError(
                    f"{path} is truncated or damaged ({error}). Download it again."
                ) from error
            if not block:
                return
            yield block, position()
