"""Parsing a piece of a dump's XML, past the characters that XML forbids."""

import re
from pathlib import Path
from typing import Any

from lxml import etree

from alcembed.errors import AlcembedError

PAGE_START, PAGE_END = b"<page>", b"</page>"
ROOT_START, ROOT_END = b"<mediawiki>", b"</mediawiki>"

Element = Any  # lxml has no type hints

_PARSER = etree.XMLParser(
    encoding="utf-8",
    huge_tree=True,
    resolve_entities=False,
    collect_ids=False,
    remove_blank_text=True,
    remove_comments=True,
    remove_pis=True,
)
# Control characters, surrogates, U+FFFE and U+FFFF in UTF-8, or any character by its number.
# A longer run of zeros is a hole in the file.
_SUSPECT = re.compile(
    rb"(?<!\0)\0{1,7}+(?!\0)|[\x01-\x08\x0b\x0c\x0e-\x1f]|\xed[\xa0-\xbf][\x80-\xbf]"
    rb"|\xef\xbf[\xbe\xbf]|&#(?:(?P<decimal>\d{1,20})|x(?P<hex>[0-9a-fA-F]{1,20}));"
)
_ALLOWED = ((0x9, 0xA), (0xD, 0xD), (0x20, 0xD7FF), (0xE000, 0xFFFD), (0x10000, 0x10FFFF))


def malformed(path: Path, cause: object, end: int) -> AlcembedError:
    return AlcembedError(
        f"{path} is malformed: {cause}, shortly before byte {end:,} of its XML. Download it again."
    )


def parse(path: Path, xml: bytes, end: int) -> tuple[Element, int]:
    """The root, and the number of pages in which a forbidden character became a space."""
    try:
        return etree.fromstring(xml, _PARSER), 0
    except etree.XMLSyntaxError:
        pages = xml.split(PAGE_END)
    mended = [_SUSPECT.sub(_space_if_forbidden, page) for page in pages]
    try:
        root = etree.fromstring(PAGE_END.join(mended), _PARSER)
    except etree.XMLSyntaxError as error:
        raise malformed(path, re.split(r"\n|,? line \d", error.msg)[0], end) from error
    return root, sum(before != after for before, after in zip(pages, mended, strict=True))


def utf8_of(element: Element) -> bytes:
    """Its text as the parser holds it. `element.text` would decode it."""
    return etree.tostring(element, method="text", encoding="utf-8", with_tail=False)


def _space_if_forbidden(suspect: re.Match[bytes]) -> bytes:
    if suspect.lastgroup:
        number = int(suspect[suspect.lastgroup], 16 if suspect["hex"] else 10)
        if any(first <= number <= last for first, last in _ALLOWED):
            return suspect[0]
    return b" "
