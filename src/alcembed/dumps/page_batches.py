"""Cutting a dump into batches of whole pages, which workers can parse independently."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from alcembed.dumps.dump_files import read_blocks
from alcembed.dumps.parsing import (
    PAGE_END,
    PAGE_START,
    ROOT_END,
    ROOT_START,
    Element,
    malformed,
    parse,
)
from alcembed.errors import AlcembedError
from alcembed.text.markup.names import Namespaces

# MediaWiki stores at most 2 MiB of wikitext, which XML's escapes can make six times as long.
MAX_PAGE_BYTES = 32 << 20


@dataclass(frozen=True)
class PageBatch:
    path: Path
    namespaces: Namespaces
    xml: bytes
    end: int  # bytes of XML up to the end of this batch
    bytes_read: int  # of the file as it lies on disk

    def pages(self) -> tuple[list[Element], int]:
        """The pages, and how many of them had a character that XML forbids."""
        # A root of our own comes first, so the batch cannot declare entities.
        root, mended = parse(self.path, b"".join([ROOT_START, self.xml, ROOT_END]), self.end)
        pages = list(root.iterchildren("page"))
        if len(pages) != len(root):
            raise malformed(self.path, "an element outside any page", self.end)
        return pages, mended


def _check_opening(path: Path, xml: bytes) -> None:
    if b"<mediawiki" not in xml:
        raise AlcembedError(
            f"{path} is not a MediaWiki XML dump. Give an export, such as a pages-articles.xml.bz2."
        )


def _namespaces(path: Path, header: bytes) -> Namespaces:
    if b"<!DOCTYPE" in header:
        raise AlcembedError(
            f"{path} has a DOCTYPE, which no MediaWiki dump has and whose entities could fill "
            "the memory. Remove it, or download the dump again."
        )
    root, _ = parse(path, header + ROOT_END, len(header))
    return tuple(
        (int(key), element.text)
        for element in root.iterfind(".//{*}namespace")
        if element.text and (key := element.get("key", "")).removeprefix("-").isdecimal()
    )


def read_batches(path: Path, threads: int, after: int = 0) -> Generator[PageBatch, None, None]:
    """The batches past `after` bytes of XML. Raises at the end if the document is unfinished."""
    namespaces = None
    pending = b""
    end = 0
    for block, bytes_read in read_blocks(path, threads):
        if not pending and not end:
            _check_opening(path, block)
        pending += block
        if (last := pending.rfind(PAGE_END)) >= 0:
            xml = pending[: last + len(PAGE_END)]
            pending = pending[len(xml) :]
            end += len(xml)
            if namespaces is None:
                header = xml.partition(PAGE_START)[0]
                namespaces, xml = _namespaces(path, header), xml[len(header) :]
            if end > after:
                yield PageBatch(path, namespaces, xml, end, bytes_read)
        elif len(pending) > MAX_PAGE_BYTES:
            raise AlcembedError(
                f"{path} has a page of over {MAX_PAGE_BYTES >> 20} MiB after byte {end:,} of its "
                "XML. Use a dump of current revisions (pages-articles), not one with history."
            )
    _check_ending(path, pending, end)


def refuse_copies(files: Sequence[Path]) -> None:
    """A dump beside its unpacked or multistream copy would count every word twice."""
    by_first_page: dict[bytes, Path] = {}
    for path in files if len(files) > 1 else ():
        with closing(read_batches(path, threads=1)) as batches:
            for batch in islice(batches, 1):
                page = batch.xml.partition(PAGE_END)[0]
                if page in by_first_page:
                    raise AlcembedError(
                        f"{by_first_page[page]} and {path} start with the same page, so one "
                        "repeats the other. Give only one of them."
                    )
                by_first_page[page] = path


def _check_ending(path: Path, rest: bytes, end: int) -> None:
    if not end:
        _check_opening(path, rest)
    # A multistream file that is cut between two streams decompresses without any error.
    if ROOT_END not in rest:
        raise AlcembedError(
            f"{path} is truncated: it ends before {ROOT_END.decode()}. Download it again."
        )
    if end:
        parse(path, ROOT_START + rest, end + len(rest))
    else:  # a dump without pages is all header
        _namespaces(path, rest.rpartition(ROOT_END)[0])
