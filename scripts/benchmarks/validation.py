"""Time `validate`, `report` and `index`, and print a Markdown table.

The vectors are random, since their values do not change the work. The two smaller corpora are
real. The larger ones repeat a block of words drawn by Zipf's law; `--full` adds one the size of
English Wikipedia, with German's vocabulary, and needs 12 GB of temporary disk.
"""

import argparse
import hashlib
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from harness import ALCEMBED, measure, write_text

from alcembed.alc.positional_fit import fit_positional, profiles_of
from alcembed.corpus.encoded import (
    IDS_FILE,
    LINE_END,
    RECORD_FILE,
    UNSEEN_FILE,
    EncodedCorpus,
    UnseenText,
)
from alcembed.corpus.vocabulary import Vocabulary
from alcembed.model import folder as model_folder
from alcembed.runtime.files import write_record
from alcembed.settings import FastTextSettings, GloveSettings, UnseenSettings

DIM = 300
KINDS = ("fasttext", "glove")
BLOCK_TOKENS = 25_000_000
LINE_TOKENS = 80
LANGUAGES = 158


def alcembed(*arguments: object) -> str:
    """Run a command, and give its wall time, CPU time and peak memory as table cells."""
    usage = measure(*ALCEMBED, *arguments)
    return f"{usage.seconds:.1f} | {usage.cpu_seconds:.1f} | {usage.peak_mb:,.0f}"


def encode_text(text: Path, folder: Path) -> None:
    alcembed("tokenize", text, "--language=en", "--output", folder / "tokens.txt")
    options = "--min-count=10", "--unseen={}", "--output", folder / "encoded"
    alcembed("encode", folder / "tokens.txt", *options)


def encode_zipf(folder: Path, tokens: int, words: int) -> None:
    shares = 1 / np.arange(1, words + 1)
    counts = np.ceil(shares / shares.sum() * BLOCK_TOKENS).astype(np.int64)
    block = np.random.default_rng(1).permutation(np.arange(words, dtype=np.int32).repeat(counts))
    block = np.insert(block, np.arange(LINE_TOKENS, len(block), LINE_TOKENS), LINE_END)
    repeats = tokens // BLOCK_TOKENS
    (encoded := folder / "encoded").mkdir()
    with (encoded / IDS_FILE).open("wb") as file:
        for _ in range(repeats):
            file.write(block.data)
    Vocabulary(pa.array([f"w{rank}" for rank in range(words)]), counts * repeats).save(encoded)
    total = int(counts.sum()) * repeats
    sizes = {"tokens": total, "known_tokens": total, "types": words, "words": words}
    sizes["lines"] = len(block) * repeats - total
    unseen = np.random.default_rng(2).permutation(block[: UnseenSettings().max_tokens])
    stored = UnseenText(unseen, np.array([len(unseen)]), np.empty((0, 2), np.int64))
    np.savez(encoded / UNSEEN_FILE, **stored._asdict())
    sizes["unseen"] = {"tokens": len(unseen), "unit": "passages", "units": 1}
    write_record(encoded / RECORD_FILE, sizes | {"min_count": 10, "fingerprint": "zipf"})


def publish_random_models(folder: Path) -> None:
    encoded = EncodedCorpus.open(folder / "encoded")
    corpus, counts = encoded.record, encoded.vocabulary.counts
    random, same = np.random.default_rng(1), np.eye(DIM)
    for kind, settings in zip(KINDS, (FastTextSettings(), GloveSettings()), strict=True):
        (model := folder / kind).mkdir()
        encoded.vocabulary.save(model)
        vectors = random.standard_normal((corpus["words"], DIM), dtype=np.float32)
        np.save(model / model_folder.VECTORS_FILE, vectors)
        transform = model / model_folder.TRANSFORM_FILE
        fitted = fit_positional(encoded.ids, counts, vectors, profiles_of(vectors, counts), kind)
        arrays = fitted.arrays() | {"gram": same, "moments": same}
        model_folder.write_transform(transform, same, vectors, **arrays)
        checksums = {f.name: hashlib.sha256(f.read_bytes()).hexdigest() for f in model.iterdir()}
        training = {"settings": settings.model_dump(), "seconds": 0, "loss": [2, 1], "method": ""}
        record = {
            "format_version": model_folder.FORMAT_VERSION,
            "kind": kind,
            "database": folder.name,
            "language": "en",
            "dump_date": None,
            "text": {"documents": 1, "paragraphs": 1, "dropped": {}, "files": []},
            "tokenizer": {"settings": {"language": "en", "name": "whitespace"}},
            "corpus": corpus,
            "training": training,
            "alc": {"window": 5, "weighting": "log"},
            "checksums": checksums,
        }
        write_record(model / model_folder.RECORD_FILE, record)


def time_commands(label: str, folder: Path) -> Path:
    publish_random_models(folder)
    record = folder / "validation.json"
    models = [folder / kind for kind in KINDS]
    cells = alcembed("validate", *models, "--encoded", folder / "encoded", "--output", record)
    print(f"| `validate` | {label} | {cells} |", flush=True)
    cells = alcembed("report", record, "--output", folder / "report.html")
    print(f"| `report` | {label} | {cells} |", flush=True)
    return record


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--full", action="store_true")
    options = parser.parse_args()
    print("| Command | Input, two models | Seconds | CPU seconds | Peak MB |")
    print("|---|---|--:|--:|--:|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        small, usual = Path(scratch, "tswana"), Path(scratch, "english")
        dump = next(options.data.glob("dumps/tnwiki-*"))
        alcembed("extract", "--language=tn", dump, "--output", small / "text.txt")
        encode_text(small / "text.txt", small)
        time_commands("Tswana Wikipedia, 0.2M tokens", small)

        write_text(options.data, usual / "text.txt")
        encode_text(usual / "text.txt", usual)
        record = time_commands("English, 12M tokens", usual)

        for tokens, words in [(125_000_000, 200_000), (2_500_000_000, 740_000)][: 1 + options.full]:
            (folder := Path(scratch, f"zipf{words}")).mkdir()
            encode_zipf(folder, tokens, words)
            time_commands(f"Zipf, {tokens // 10**6:,}M tokens, {words:,} words", folder)

        for count in (1, LANGUAGES):
            cells = alcembed("index", *[record] * count, "--output", Path(scratch, "index.html"))
            print(f"| `index` | {count} of {LANGUAGES} languages | {cells} |", flush=True)


if __name__ == "__main__":
    main()
