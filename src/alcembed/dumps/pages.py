"""From a batch of pages to the paragraphs of its articles, with a reason for each page left out."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from xml.etree.ElementTree import Element

from alcembed.dumps.page_batches import PageBatch
from alcembed.text.markup.article import Markup

_markup_of = lru_cache(maxsize=4)(Markup)


@dataclass(frozen=True)
class BatchText:
    text: bytes  # a paragraph a line
    lengths: list[int]  # the paragraphs of each article
    dropped: Counter[str]
    end: int
    bytes_read: int


def _is_article(page: Element, prefixes: set[str]) -> bool:
    number = page.findtext("ns")
    if number is not None:
        return number.strip() == "0"
    # Before schema 0.6, only the title says where a page belongs.
    prefix, colon, _ = page.findtext("title", "").partition(":")
    return not (colon and prefix in prefixes)


def _paragraphs_or_reason(page: Element, markup: Markup, prefixes: set[str]) -> list[str] | str:
    if not _is_article(page, prefixes):
        return "other_namespace"
    if page.find("redirect") is not None:
        return "redirect"
    revisions = page.findall("revision")
    text = revisions[-1].find("text") if revisions else None
    if text is not None and text.get("deleted"):
        return "hidden_text"
    if text is None or not text.text:
        return "empty"
    if revisions[-1].findtext("model", "wikitext") != "wikitext":
        return "not_wikitext"
    if markup.is_redirect(text.text):
        return "redirect"
    return markup.paragraphs(text.text, page.findtext("title", "")) or "no_prose"


def extract_batch(language: str, batch: PageBatch) -> BatchText:
    markup = _markup_of(language, batch.namespaces)
    prefixes = {name for _, name in batch.namespaces}
    paragraphs: list[str] = []
    lengths = []
    dropped: Counter[str] = Counter()
    for page in batch.pages():
        result = _paragraphs_or_reason(page, markup, prefixes)
        if isinstance(result, str):
            dropped[result] += 1
        else:
            lengths.append(len(result))
            paragraphs += result
    text = "\n".join([*paragraphs, ""]).encode()
    return BatchText(text, lengths, dropped, batch.end, batch.bytes_read)
