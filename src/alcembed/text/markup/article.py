"""The order in which the markup of articles is removed."""

import re
from collections.abc import Sequence
from io import BytesIO

from alcembed.text.markup import prose, punctuation, tags
from alcembed.text.markup.expressions import PAGE_END, TITLE
from alcembed.text.markup.inline_templates import InlineTemplates
from alcembed.text.markup.links import PrefixedLinks, keep_labels
from alcembed.text.markup.names import Namespaces, canonical, names_for
from alcembed.text.markup.templates import Templates, drop_stray_braces
from alcembed.text.markup.variants import choose_variants

_MAX_TITLE = 255  # as in MediaWiki
_REDIRECT = re.compile(r"\s*+[#＃]([^\[:\n]{1,50}+):?\s*+\[\[")
_LETTER = re.compile(r"[^\W\d_]")
# Every line, the first too, follows a line's end, so that patterns can start with one.
_BETWEEN_PAGES = f"{PAGE_END}\n".encode()


class Markup:
    """The markup of one wiki. `namespaces` are the numbers and names that its dump declares."""

    def __init__(self, language: str, namespaces: Namespaces = ()) -> None:
        self._names = names_for(language, namespaces)
        self.templates = Templates(InlineTemplates(language, self._names))
        self._drop_prefixed_links = PrefixedLinks(self._names)

    def is_redirect(self, wikitext: bytes) -> bool:
        opening = _REDIRECT.match(_start_of(wikitext, 256))
        return opening is not None and canonical(opening[1]) in self._names["redirect"]

    def paragraphs(self, wikitext: str, title: str = "") -> list[str]:
        """The prose of one article."""
        return [line.decode() for line in self.articles([wikitext.encode()], [title])[0]]

    def articles(self, wikitexts: Sequence[bytes], titles: Sequence[str]) -> list[list[bytes]]:
        """Each article's paragraphs, whose only white space is the single plain space."""
        text = _BETWEEN_PAGES.join([b"", *wikitexts, b""])
        # What can span lines goes first, so that each line then shows what it is.
        text = tags.drop_hidden(prose.mark_preformatted(text))
        text = choose_variants(self.templates.expand(text))
        text = tags.drop_switches(self._drop_prefixed_links(text))
        text = prose.keep_prose(tags.unindent_quotations(tags.tables_as_wikitext(text)))

        text = drop_stray_braces(keep_labels(text))
        text = tags.strip_tags(tags.drop_structure(text))
        text = prose.paragraphs_as_lines(_with_titles(text, titles))

        text = tags.decode_entities(punctuation.drop_emphasis(text))
        text = punctuation.single_spaces(punctuation.tidy(punctuation.close_gaps(text)))
        return _lines_by_page(text)


def _start_of(text: bytes, size: int) -> str:
    return text[:size].decode(errors="ignore")


def _with_titles(text: bytes, titles: Sequence[str]) -> bytes:
    if TITLE.encode() not in text:
        return text
    pages = zip(text.split(PAGE_END.encode()), ["", *titles, ""], strict=True)
    titled = (page.replace(TITLE.encode(), title[:_MAX_TITLE].encode()) for page, title in pages)
    return PAGE_END.encode().join(titled)


def _lines_by_page(text: bytes) -> list[list[bytes]]:
    pages: list[list[bytes]] = []
    for line in BytesIO(text):
        if line == _BETWEEN_PAGES:
            pages.append([])
        # Nearly every paragraph has a letter at its start, which saves decoding the rest.
        elif (
            line[:1].isalpha()
            or _LETTER.search(_start_of(line, 12))
            or _LETTER.search(line.decode())
        ):
            pages[-1].append(line.strip())
    return pages[:-1]
