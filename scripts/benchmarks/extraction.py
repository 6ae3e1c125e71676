"""Dump to plain text: `alcembed extract` beside wikiextractor's CLI, as whole processes.

    python scripts/benchmarks/extraction.py --data DIR

DIR/dumps holds dumps named as Wikimedia names them. The large input repeats the pages of one.
"""

import argparse
import bz2
import html
import re
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from alcembed.runtime.parallel import available_cores

MARKUP = re.compile(
    r"\[\[|\]\]|\{\{|\}\}|-\{|\{\||\|\}|\|\||''|==|</?[a-z]+[^<>\n]*>|&#?\w+;|__[A-Z]+__"
    r"|\b(?:formula|codice)_\d+|\b\d+px\b|\b(?:colspan|rowspan|style|class|align)="
)


@dataclass
class Measurement:
    seconds: float
    cpu_seconds: float
    peak_mb: float
    markup: int


def ours(dump: Path, threads: int) -> list[str]:
    language = dump.name.partition("wiki")[0]
    return ["alcembed", "extract", f"--language={language}", f"--threads={threads}", str(dump)]


def peer(dump: Path, threads: int) -> list[str]:
    options = ["--no-templates", "--quiet", f"--processes={threads}", "--output=-"]
    return ["wikiextractor.WikiExtractor", *options, str(dump)]


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(command: list[str], output: Path) -> tuple[float, float]:
    with output.open("wb") as file:
        started, cpu_before = time.perf_counter(), cpu_of_children()
        subprocess.run(command, stdout=file, stderr=subprocess.DEVNULL, check=True)
        return time.perf_counter() - started, cpu_of_children() - cpu_before


def peak_megabytes(command: list[str]) -> float:
    """Summed over the workers, with shared pages counted once. Sampling slows the run."""
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        try:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_full_info().pss for member in family))
        except psutil.Error:  # one has just ended
            continue
        time.sleep(0.02)
    return peak / 1e6


def leftover_markup(text: str) -> int:
    # wikiextractor wraps each article in a tag and escapes its text, both on purpose.
    if text.startswith("<doc "):
        text = html.unescape(re.sub(r"(?m)^</?doc\b.*", "", text))
    return len(MARKUP.findall(text))


def measure(arguments: list[str], scratch: Path, runs: int) -> Measurement:
    command = [sys.executable, "-m", *arguments]
    output = scratch / "text.txt"
    seconds, cpu_seconds = min(timed(command, output) for _ in range(runs))
    markup = leftover_markup(output.read_text("utf-8"))
    return Measurement(seconds, cpu_seconds, peak_megabytes(command), markup)


def repeated(dump: Path, times: int, scratch: Path) -> Path:
    """A multistream dump with each page that many times."""
    xml = bz2.decompress(dump.read_bytes())
    first, end = xml.index(b"<page>"), xml.rindex(b"</mediawiki>")
    header, pages, footer = map(bz2.compress, (xml[:first], xml[first:end], xml[end:]))
    large = scratch / f"{dump.name.partition('-')[0]}-x{times}.xml.bz2"
    large.write_bytes(header + pages * times + footer)
    return large


def row(dump: Path, threads: int, scratch: Path, runs: int) -> str:
    a, b = (measure(tool(dump, threads), scratch, runs) for tool in (ours, peer))
    return (
        f"| {dump.name.partition('.')[0]} | {dump.stat().st_size / 1e6:.1f} "
        f"| {a.seconds:.2f} / {b.seconds:.2f} | {b.seconds / a.seconds:.1f}× "
        f"| {a.cpu_seconds:.2f} / {b.cpu_seconds:.2f} | {a.peak_mb:.0f} / {b.peak_mb:.0f} "
        f"| {a.markup:,} / {b.markup:,} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--threads", type=int, default=available_cores())
    parser.add_argument("--runs", type=int, default=3, help="of each real dump; the best counts")
    parser.add_argument("--repeat", type=int, default=15, help="size of the large input")
    options = parser.parse_args()
    dumps = sorted((options.data / "dumps").glob("*wiki-*.xml.bz2"))
    if not dumps:
        parser.error(f"{options.data / 'dumps'} holds no .xml.bz2 dump")

    print(f"Each cell is alcembed / wikiextractor, with {options.threads} processes.\n")
    print("| Dump | MB | Seconds | Speed-up | CPU seconds | Peak MB | Markup left |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for dump in dumps:
            print(row(dump, options.threads, scratch, options.runs), flush=True)
        largest = max(dumps, key=lambda dump: dump.stat().st_size)
        print(row(repeated(largest, options.repeat, scratch), options.threads, scratch, runs=1))


if __name__ == "__main__":
    main()
