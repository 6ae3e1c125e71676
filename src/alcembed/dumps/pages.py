"""From a batch of pages to the paragraphs of its articles, with a reason for each page left out."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from alcembed.dumps.page_batches import PageBatch
from alcembed.dumps.parsing import Element, utf8_of
from alcembed.errors import AlcembedError
from alcembed.text.markup.article import Markup
from alcembed.text.markup.expressions import TooManySteps

_markup_of = lru_cache(maxsize=4)(Markup)


@dataclass(frozen=True)
class BatchText:
    text: bytes  # a paragraph a line
    lengths: list[int]  # the paragraphs of each article
    dropped: Counter[str]
    mended: int  # pages with a character that XML forbids
    end: int
    bytes_read: int


def _children(element: Element, *tags: str) -> dict[str, Element]:
    """The last child with each of these tags."""
    return {child.tag: child for child in element.iterchildren(*tags)}


def _is_article(page: dict[str, Element], title: str, prefixes: set[str]) -> bool:
    if "ns" in page:
        return (page["ns"].text or "").strip() == "0"
    # Before schema 0.6, only the title says where a page belongs.
    prefix, colon, _ = title.partition(":")
    return not (colon and prefix in prefixes)


def _wikitext_or_reason(page: dict[str, Element], markup: Markup) -> bytes | str:
    if "redirect" in page:
        return "redirect"
    revision = _children(page["revision"], "model", "text") if "revision" in page else {}
    if "text" in revision and revision["text"].get("deleted"):
        return "hidden_text"
    if "text" not in revision or not (wikitext := utf8_of(revision["text"])):
        return "empty"
    if "model" in revision and revision["model"].text != "wikitext":
        return "not_wikitext"
    return "redirect" if markup.is_redirect(wikitext) else wikitext


def extract_batch(language: str, batch: PageBatch) -> BatchText:
    markup = _markup_of(language, batch.namespaces)
    prefixes = {name for _, name in batch.namespaces}
    pages, mended = batch.pages()
    wikitexts, titles, reasons = [], [], []
    for element in pages:
        page = _children(element, "title", "ns", "redirect", "revision")
        title = (page["title"].text or "") if "title" in page else ""
        if not _is_article(page, title, prefixes):
            reasons.append("other_namespace")
        elif isinstance(found := _wikitext_or_reason(page, markup), str):
            reasons.append(found)
        else:
            wikitexts.append(found)
            titles.append(title)
    try:
        articles = markup.articles(wikitexts, titles)
    except TooManySteps as error:
        raise AlcembedError(
            f"{batch.path} has a page with more markup than Wikipedia allows ({error}), shortly "
            f"before byte {batch.end:,} of its XML. Remove that page."
        ) from error
    reasons += ["no_prose"] * articles.count([])
    text = b"\n".join([*chain.from_iterable(articles), b""])
    lengths = [len(paragraphs) for paragraphs in articles if paragraphs]
    return BatchText(text, lengths, Counter(reasons), mended, batch.end, batch.bytes_read)
