"""Text to tokens: `alcembed tokenize` beside the usual Python loop, as whole processes.

    python scripts/benchmarks/tokenizers.py --data DIR

DIR holds corpora/en-wikipedia-12m.txt.xz, dumps/ and minidumps/. The other languages' text is
extracted from their dumps and repeated. The loop calls the same library once for each line, on one
core, and keeps the pieces that have a letter or a digit.
"""

import argparse
import lzma
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import measure

from alcembed.runtime.parallel import available_cores

LOOP = """
import sys, unicodedata
{setup}
if sys.argv[2] == "zh":
    import opencc
    one_script = opencc.OpenCC("s2tw").convert
else:
    one_script = str
for line in open(sys.argv[1], encoding="utf-8"):
    line = one_script(unicodedata.normalize("NFC", line).lower())
    print(" ".join(w for w in split(line) if w.isalnum() or any(map(str.isalnum, w))))
"""
LOOP_SETUPS = {
    "whitespace": r"""
import re
split = re.compile(r"\w+(?:[-'.,]\w+)*").findall""",
    "mecab": """
import ipadic, MeCab
tagger = MeCab.Tagger(ipadic.MECAB_ARGS + " -Owakati")
split = lambda line: tagger.parse(line).split()""",
    "icu": """
import icu
words = icu.BreakIterator.createWordInstance(icu.Locale.getRoot())
def split(line):
    text = icu.UnicodeString(line)
    words.setText(text)
    ends = list(words)
    return [str(text[start:end]) for start, end in zip([0, *ends], ends)]""",
}
# Language, tokenizer, dump, and megabytes of text.
SAMPLES = [
    ("ru", "whitespace", "minidumps/ru.*", 40),
    ("ar", "icu", "minidumps/ar.*", 40),
    ("bn", "icu", "dumps/bnwiki-*", 40),
    ("ko", "icu", "minidumps/ko.*", 20),
    ("th", "icu", "minidumps/th.*", 40),
    ("zh", "icu", "dumps/zhwiki-*", 20),
    ("ja", "mecab", "dumps/jawiki-*", 20),
]


def seconds(*arguments: object) -> float:
    return measure(sys.executable, *arguments).seconds


def repeated_text(dump: Path, language: str, megabytes: int) -> bytes:
    command = [sys.executable, "-m", "alcembed", "extract", f"--language={language}", dump]
    text = subprocess.run(command, capture_output=True, check=True).stdout
    return text * round(megabytes * 1e6 / len(text))


def row(language: str, tokenizer: str, text: bytes, threads: int, file: Path) -> str:
    file.write_bytes(text)
    ours = ["-m", "alcembed", "tokenize", f"--language={language}", f"--tokenizer={tokenizer}"]
    one, several = (seconds(*ours, f"--threads={n}", file) for n in (1, threads))
    loop = seconds("-c", LOOP.format(setup=LOOP_SETUPS[tokenizer]), file, language)
    return (
        f"| {language} | {tokenizer} | {len(text) / 1e6:.2g} | {one:.2f} | {several:.2f} "
        f"| {loop:.2f} | {loop / several:.1f}× |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--threads", type=int, default=available_cores())
    options = parser.parse_args()
    english = lzma.decompress((options.data / "corpora/en-wikipedia-12m.txt.xz").read_bytes())

    print(
        f"| Language | Tokenizer | MB | 1 core, s | {options.threads} cores, s "
        "| Python loop, s | Speed-up |"
    )
    print("|---|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "text.txt"
        for text in (english[: english.index(b"\n", 1_000_000)], english):
            print(row("en", "whitespace", text, options.threads, file), flush=True)
        for language, tokenizer, pattern, megabytes in SAMPLES:
            text = repeated_text(next(options.data.glob(pattern)), language, megabytes)
            print(row(language, tokenizer, text, options.threads, file), flush=True)


if __name__ == "__main__":
    main()
