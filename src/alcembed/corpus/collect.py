"""The user's own corpus as one file with a paragraph a line."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from alcembed.documents.formats import ReadOptions, format_of, list_files, read_lines
from alcembed.errors import AlcembedError
from alcembed.runtime.files import Record, atomic, describe_file
from alcembed.runtime.progress import progress
from alcembed.text.document_ends import marking_ends


def collect(
    paths: Sequence[Path], output: Path, options: ReadOptions, ends: Path | None = None
) -> Record:
    """A row of a table is a document, and so is a whole file of text."""
    files = list_files(paths)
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
            for lines in _documents(file, options):
                before = paragraphs
                for paragraph in filter(None, map(str.strip, lines)):
                    text.write(paragraph + "\n")
                    paragraphs += 1
                mark_ends([paragraphs] if paragraphs > before else [])
                documents += paragraphs > before
                empty += paragraphs == before
            advance(1)
        if not paragraphs:
            raise AlcembedError(f"There is no text in {', '.join(map(str, paths))}.")
    return {
        "documents": documents,
        "paragraphs": paragraphs,
        "dropped": {"empty document": empty} if empty else {},
        "files": [describe_file(file) for file in files],
    }


def _documents(path: Path, options: ReadOptions) -> Iterator[Iterator[str]]:
    if (kind := format_of(path, options)) == "text":
        yield read_lines(path, options.encoding)
        return
    # Plain text, the usual input, does without pandas.
    from alcembed.documents.tables_in import TEXT, read_table

    for part in read_table(path, kind, options):
        yield from (iter(text.splitlines()) for text in part[TEXT])
