"""Small dumps, written as MediaWiki writes them."""

from xml.sax.saxutils import escape

HEADER = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11">
  <siteinfo>
    <namespaces>
      <namespace key="0" case="first-letter" />
      <namespace key="1" case="first-letter">Talk</namespace>
      <namespace key="14" case="first-letter">Shelf</namespace>
    </namespaces>
  </siteinfo>
"""
FOOTER = "</mediawiki>\n"


def page(title, wikitext, namespace=0, extra=""):
    return (
        f"  <page>\n<title>{escape(title)}</title><ns>{namespace}</ns>{extra}\n"
        f"<revision><text>{escape(wikitext)}</text></revision>\n  </page>\n"
    )


def dump(pages):
    return (HEADER + "".join(pages) + FOOTER).encode()


def numbered_pages(numbers):
    """Pages of about a kilobyte, so that a few hundred fill a batch."""
    return [page(f"P{n}", f"Page [[{n}]] é.<ref>{'x' * 1000}</ref>") for n in numbers]


def numbered_text(numbers):
    return "".join(f"Page {n} é.\n" for n in numbers)
