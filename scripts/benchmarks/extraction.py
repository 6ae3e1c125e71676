"""Dump to plain text: `alcembed extract` beside wikiextractor's CLI, as whole processes.

    python scripts/benchmarks/extraction.py --data DIR

DIR/dumps holds dumps named as Wikimedia names them. Each large input repeats the pages of one, in a
single bz2 stream, as the content exports have them.
"""

import argparse
import bz2
import html
import math
import re
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from harness import Usage, family_peak_mb, measure, print_row

from alcembed.runtime.files import atomic
from alcembed.runtime.parallel import available_cores

MARKUP = re.compile(
    r"\[\[|\]\]|\{\{|\}\}|-\{|\{\||\|\}|\|\||''|==|</?[a-z]+[^<>\n]*>|&#?\w+;|__[A-Z]+__"
    r"|\b(?:formula|codice)_\d+|\b\d+px\b|\b(?:colspan|rowspan|style|class|align)="
)


def language_of(dump: Path) -> str:
    return dump.name.partition("wiki")[0]


def ours(dump: Path, threads: int) -> list[str]:
    language = language_of(dump)
    return ["alcembed", "extract", f"--language={language}", f"--threads={threads}", str(dump)]


def peer(dump: Path, threads: int) -> list[str]:
    options = ["--no-templates", "--quiet", f"--processes={threads}", "--output=-"]
    return ["wikiextractor.WikiExtractor", *options, str(dump)]


def leftover_markup(text: str) -> int:
    # wikiextractor wraps each article in a tag and escapes its text, both on purpose.
    if text.startswith("<doc "):
        text = html.unescape(re.sub(r"(?m)^</?doc\b.*", "", text))
    return len(MARKUP.findall(text))


def best_of(runs: int, arguments: list[str], scratch: Path) -> tuple[Usage, int]:
    """The fastest run, and the markup that it left."""
    command, output = [sys.executable, "-m", *arguments], scratch / "text.txt"
    usage = min((measure(*command, output=output) for _ in range(runs)), key=lambda u: u.seconds)
    return replace(usage, peak_mb=family_peak_mb(command)), leftover_markup(
        output.read_text("utf-8")
    )


def repeated(dump: Path, megabytes: float, folder: Path) -> Path:
    """A single-stream dump of at least that size. One that an earlier run made is used again."""
    times = math.ceil(megabytes * 1e6 / dump.stat().st_size)
    large = folder / f"{dump.name.partition('-')[0]}-x{times}.xml.bz2"
    if not large.exists():
        xml = bz2.decompress(dump.read_bytes())
        first, end = xml.index(b"<page>"), xml.rindex(b"</mediawiki>")
        with atomic(large) as scratch, bz2.open(scratch, "wb") as file:
            file.writelines([xml[:first], *[xml[first:end]] * times, xml[end:]])
    return large


def row(dump: Path, threads: int, scratch: Path, runs: int) -> list[str]:
    (a, a_markup), (b, b_markup) = (
        best_of(runs, tool(dump, threads), scratch) for tool in (ours, peer)
    )
    return [
        dump.name.partition(".")[0],
        f"{dump.stat().st_size / 1e6:.1f}",
        f"{a.seconds:.2f} / {b.seconds:.2f}",
        f"{b.seconds / a.seconds:.1f}×",
        f"{a.cpu_seconds:.2f} / {b.cpu_seconds:.2f}",
        f"{a.peak_mb:.0f} / {b.peak_mb:.0f}",
        f"{a_markup:,} / {b_markup:,}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--threads", type=int, default=available_cores())
    parser.add_argument("--runs", type=int, default=3, help="of each real dump; the best counts")
    parser.add_argument("--large", nargs="*", default=["en", "ja", "bn", "csb"], metavar="CODE")
    parser.add_argument("--megabytes", type=float, default=42, help="of each large input")
    parser.add_argument("--keep", type=Path, help="folder that keeps the large inputs")
    options = parser.parse_args()
    dumps = sorted((options.data / "dumps").glob("*wiki-*.xml.bz2"))
    if not dumps:
        parser.error(f"{options.data / 'dumps'} holds no .xml.bz2 dump")

    print(f"Each cell is alcembed / wikiextractor, with {options.threads} processes.\n")
    heading = ["Dump", "MB", "Seconds", "Speed-up", "CPU seconds", "Peak MB", "Markup left"]
    print_row(heading, heading=True)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for dump in dumps if options.runs else ():
            print_row(row(dump, options.threads, scratch, options.runs))
        for dump in dumps:
            if language_of(dump) in options.large:
                large = repeated(dump, options.megabytes, options.keep or scratch)
                print_row(row(large, options.threads, scratch, runs=1))


if __name__ == "__main__":
    main()
