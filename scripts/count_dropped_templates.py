"""List the templates that extraction most often drops from within paragraphs, with an example.

    python scripts/count_dropped_templates.py --language en enwiki-pages-articles.xml.bz2

Those that carry words of their sentence belong in `inline_templates.tsv`.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

from alcembed.dumps.page_batches import read_batches
from alcembed.dumps.parsing import utf8_of
from alcembed.text.markup.article import Markup
from alcembed.text.markup.names import Namespaces, canonical

# A dropped template shows its number between two private characters, which all later rules keep.
TRACE = re.compile("\U000f0000(\\d+)\U000f0001")


def tracing_markup(language: str, namespaces: Namespaces, dropped: list[str]) -> Markup:
    def trace(body: str) -> str:
        dropped.append(body)
        return f"\U000f0000{len(dropped) - 1}\U000f0001"

    markup = Markup(language, namespaces)
    find = markup.templates.inline.find
    markup.templates.inline.find = lambda opening: find(opening) or trace
    return markup


def count(dump: Path, language: str) -> tuple[Counter[str], dict[str, str]]:
    """Of the templates that have words before and after them."""
    counts: Counter[str] = Counter()
    examples: dict[str, str] = {}
    for batch in read_batches(dump, threads=1):
        dropped: list[str] = []
        markup = tracing_markup(language, batch.namespaces, dropped)
        articles = (page for page in batch.pages()[0] if page.findtext("ns", "0") == "0")
        texts = [utf8_of(text) for page in articles for text in page.iter("text")]
        for paragraphs in markup.articles(texts, [""] * len(texts)):
            for paragraph in paragraphs:
                pieces = TRACE.split(paragraph.decode())
                worded = [n for n in range(0, len(pieces), 2) if re.search(r"\w", pieces[n])]
                for n in range(worded[0] + 1, worded[-1], 2) if worded else ():
                    body = " ".join(dropped[int(pieces[n])].split())
                    name = canonical(re.split("[|:]", body)[0])
                    counts[name] += 1
                    example = f"{pieces[n - 1][-20:]}{{{{{body[:50]}}}}}{pieces[n + 1][:20]}"
                    examples.setdefault(name, example)
    return counts, examples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", type=Path)
    parser.add_argument("--language", required=True)
    parser.add_argument("--top", type=int, default=50)
    options = parser.parse_args()
    counts, examples = count(options.dump, options.language)
    print(f"{counts.total():,} templates were dropped from within paragraphs.")
    for name, times in counts.most_common(options.top):
        print(times, name, examples[name], sep="\t")


if __name__ == "__main__":
    main()
