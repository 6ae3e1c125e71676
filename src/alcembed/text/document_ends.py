"""Where each article or document of a text ends: 64-bit numbers of the lines written by then.

The marks are kept beside the text, which thus stays a paragraph a line.
"""

import io
from array import array
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from alcembed.runtime.files import remove, saved_progress, write_file


def read_document_ends(path: Path) -> "array[int]":
    content = path.read_bytes()
    return array("q", content[: len(content) // 8 * 8])


@contextmanager
def marking_ends(
    output: Path | None, resume: Path | None = None, lines_done: int = 0
) -> Iterator[Callable[[Iterable[int]], object]]:
    """Yield a function that adds ends. `output` appears only if the block succeeds.

    With `resume`, the ends that an earlier attempt marked within `lines_done` are kept.
    """
    if output is None:
        yield lambda _: None
        return
    progress = resume and saved_progress(resume, "document_ends")
    earlier = read_document_ends(progress) if progress and progress.exists() else []
    with progress.open("w+b", buffering=0) if progress else io.BytesIO() as file:
        file.write(array("q", (end for end in earlier if 0 < end <= lines_done)))
        yield lambda ends: file.write(array("q", ends))
        file.seek(0)
        write_file(output, file.read())
    if progress:
        remove(progress)
