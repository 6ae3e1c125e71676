"""The user's own corpus as one file with a paragraph a line."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from alcembed.corpus.not_prose import signs_of_not_prose
from alcembed.documents.formats import PROSE, TEXT, ReadOptions
from alcembed.documents.listing import list_files
from alcembed.documents.text_files import format_of, read_paragraphs
from alcembed.documents.unwrap import paragraphs as unwrapped
from alcembed.errors import AlcembedError
from alcembed.runtime.files import Record, atomic, describe_file
from alcembed.runtime.progress import log, progress
from alcembed.text.document_ends import marking_ends


def collect(
    paths: Sequence[Path], output: Path, options: ReadOptions, ends: Path | None = None
) -> Record:
    """A row of a table is a document, and so is a whole file of text."""
    listing = list_files(paths)
    files = listing.files
    for target in filter(None, (output, ends)):
        if target.resolve() in {file.resolve() for file in files}:
            raise AlcembedError(f"{target} is one of the inputs. Write the output elsewhere.")
    documents = paragraphs = empty = 0
    with (
        atomic(output) as scratch,
        scratch.open("w", encoding="utf-8", errors="replace", newline="\n") as text,
        progress("collect", len(files), "files") as advance,
        marking_ends(ends) as mark_ends,
    ):
        for file in files:
            for document in _documents(file, options):
                before = paragraphs
                for paragraph in document:
                    text.write(paragraph + "\n")
                    paragraphs += 1
                mark_ends([paragraphs] if paragraphs > before else [])
                documents += paragraphs > before
                empty += paragraphs == before
            advance(1)
        if not paragraphs:
            raise AlcembedError(f"There is no text in {', '.join(map(str, paths))}.")
    not_prose = signs_of_not_prose(output)
    for sign in not_prose:
        log(f"warning: the corpus is not prose. {sign}")
    dropped = {f"file: {reason}": len(left) for reason, left in listing.left_out.items()}
    return {
        "documents": documents,
        "paragraphs": paragraphs,
        "dropped": dropped | ({"empty document": empty} if empty else {}),
        "not_prose": not_prose,
        "files": [describe_file(file) for file in files],
    }


def _documents(path: Path, options: ReadOptions) -> Iterator[Iterable[str]]:
    if (kind := format_of(path, options)) in PROSE:
        yield read_paragraphs(path, kind, options)
        return
    # Plain text, the usual input, does without pandas.
    from alcembed.documents.tables_in import read_table

    for part in read_table(path, kind, options):
        for text in part[TEXT].tolist():
            lines = text.strip().splitlines()
            yield unwrapped(lines) if len(lines) > 1 else lines
