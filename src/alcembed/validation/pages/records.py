"""Reading what the stages left: validation.json, and Snakemake's benchmarks."""

import csv
from pathlib import Path

from alcembed.errors import AlcembedError
from alcembed.languages import LANGUAGES
from alcembed.runtime.files import Record, read_record
from alcembed.validation.pages.render import MODEL_NAMES


def read_validation(path: Path) -> Record:
    """The record, with names for its language and its corpus, and what was tested on new text."""
    try:
        record = read_record(path)
    except ValueError:
        record = {}
    if not isinstance(record, dict) or "verdict" not in record:
        raise AlcembedError(f"{path} is not a validation.json. Run `validate` again.")
    code, is_wikipedia = record["language"], "articles" in record["text"]
    known = LANGUAGES.get(code)
    traditional = code == "zh" and record["tokenizer"].get("script") != "simplified"
    # Format version 1 has no test on unseen text.
    unseen, kept = record.get("unseen"), record["corpus"].get("unseen", {})
    return record | {
        "tested": unseen["models"] if unseen else {},
        "untested": _why_untested(unseen, kept),
        "kept_out": kept.get("tokens", 0),
        "is_wikipedia": is_wikipedia,
        "language_name": known.name if known else code,
        "language_tag": "zh-Hant" if traditional else code,
        "title": f"{known.name} Wikipedia" if is_wikipedia and known else record["database"],
    }


def _why_untested(unseen: Record | None, kept: Record) -> str | None:
    if unseen is None:
        return "earlier release"
    if unseen["models"]:
        return None
    return "too small" if kept.get("share") else "none kept out"


def read_benchmarks(folder: Path, kinds: list[str]) -> list[Record]:
    """Each stage's time and memory, in the order in which the stages ended."""
    # A model that has since been dropped from the config leaves its files behind.
    dropped = MODEL_NAMES.keys() - set(kinds)
    stages = []
    for path in sorted(folder.glob("*.tsv"), key=lambda path: path.stat().st_mtime_ns):
        rule, _, detail = path.stem.partition(".")
        stage = f"{rule} ({detail})" if detail in MODEL_NAMES else rule
        with path.open(encoding="utf-8", newline="") as file:
            row = next(csv.DictReader(file, delimiter="\t"), None)
        if row and not any(kind in stage for kind in dropped):
            figures = {key: _measured(row.get(key)) for key in ("s", "cpu_time", "max_rss")}
            stages.append({"stage": stage, **figures})
    return stages


def _measured(cell: str | None) -> float | None:
    """A job that ends before Snakemake first looks at it gets NA or zero."""
    try:
        return float(cell or 0) or None
    except ValueError:
        return None
