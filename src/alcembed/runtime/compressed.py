"""Opening a file whatever its compression."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from alcembed.errors import AlcembedError
from alcembed.runtime.files import atomic

COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")


def stored_as(path: Path) -> Path | None:
    """The file, or else the user's compressed copy of it."""
    return next(filter(Path.exists, [path, *(Path(f"{path}{s}") for s in COMPRESSIONS)]), None)


def unpack(path: Path, output: Path) -> None:
    with atomic(output) as scratch, scratch.open("wb") as file:
        file.writelines(_blocks(path))


def _blocks(path: Path) -> Iterator[bytes]:
    """A generator, so that a failure to write does not count as damage."""
    with open_bytes(path) as (content, _):
        yield from iter(lambda: content.read(1 << 22), b"")


@contextmanager
def open_bytes(path: Path, threads: int = 0) -> Iterator[tuple[BinaryIO, Callable[[], int]]]:
    """Yield the content, and a function that says how many of the stored bytes have been read.

    With `threads`, bzip2 is decoded by as many. Any failure within the block counts as damage.
    """
    with path.open("rb") as stored:
        try:
            # Importing both libraries would take as long as extracting a small dump.
            if threads and stored.peek(3).startswith(b"BZh"):
                import indexed_bzip2

                with indexed_bzip2.open(str(path), parallelization=threads) as content:
                    yield content, lambda: content.tell_compressed() // 8
            else:
                from xopen import xopen

                with xopen(stored, "rb", threads=0) as content:
                    yield content, lambda: stored.tell() if stored.seekable() else 0
        except (AlcembedError, MemoryError, UnicodeError):
            raise
        except Exception as error:  # each decompressor has error classes of its own
            raise AlcembedError(
                f"{path} is cut short or damaged ({error}). Copy or download it again."
            ) from error
