"""The order in which an article's markup is removed."""

import re

from alcembed.text.markup import prose, punctuation, tags
from alcembed.text.markup.inline_templates import TITLE, InlineTemplates
from alcembed.text.markup.links import PrefixedLinks, keep_labels
from alcembed.text.markup.names import Namespaces, canonical, names_for
from alcembed.text.markup.templates import drop_stray_braces, expand_templates
from alcembed.text.markup.variants import choose_variants

_MAX_TITLE = 255  # as in MediaWiki
_REDIRECT = re.compile(r"\s*+[#＃]([^\[:\n]{1,50}+):?\s*+\[\[")
_EMPTY_LINE = re.compile(r"\n[^\S\n]*+\n")
_LETTER = re.compile(r"[^\W\d_]")


class Markup:
    """The markup of one wiki. `namespaces` are the numbers and names that its dump declares."""

    def __init__(self, language: str, namespaces: Namespaces = ()) -> None:
        self._names = names_for(language, namespaces)
        self._inline = InlineTemplates(language, self._names)
        self._drop_prefixed_links = PrefixedLinks(self._names)

    def is_redirect(self, wikitext: str) -> bool:
        opening = _REDIRECT.match(wikitext)
        return opening is not None and canonical(opening[1]) in self._names["redirect"]

    def paragraphs(self, wikitext: str, title: str = "") -> list[str]:
        """The article's prose. No paragraph holds any white space but single plain spaces."""
        # What can span lines goes first, so that each line then shows what it is.
        text = tags.drop_hidden(prose.mark_preformatted(wikitext))
        text = choose_variants(expand_templates(text, self._inline))
        text = tags.drop_switches(self._drop_prefixed_links(text))
        text = prose.keep_prose(tags.unindent_quotations(tags.tables_as_wikitext(text)))

        text = drop_stray_braces(keep_labels(text))
        if "<" in text:
            text = tags.strip_tags(tags.drop_structure(text))
        text = text.replace(TITLE, title[:_MAX_TITLE])
        return [
            plain for block in _EMPTY_LINE.split(text) if _LETTER.search(plain := _plain(block))
        ]


def _plain(paragraph: str) -> str:
    paragraph = tags.decode_entities(punctuation.strip_emphasis(paragraph))
    paragraph = punctuation.tidy(punctuation.close_gaps(paragraph))
    # No white space but the plain space is printable. Few paragraphs need the slow split.
    if "  " in paragraph or not paragraph.isprintable():
        return " ".join(paragraph.split())
    return paragraph.strip()
