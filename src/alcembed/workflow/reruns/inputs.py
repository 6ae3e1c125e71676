"""Whether the files that a step read from outside are still the same. Only content counts."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from alcembed.documents.formats import FORMATS, suffix_of
from alcembed.documents.listing import files_read, metadata_file
from alcembed.dumps.dump_files import dump_files
from alcembed.runtime.files import Record, read_record, sha256_of, write_record
from alcembed.workflow import layout
from alcembed.workflow.reruns.recipes import Recipe
from alcembed.workflow.roster import input_files
from alcembed.workflow.run_lock import STATE
from alcembed.workflow.sources import Source

_KEPT_CHECKSUMS = STATE / "checksums.json"
# A file system may round times to this, and would then not show a second change within it.
_TIME_RESOLUTION_SECONDS = 2
_DATE_OF_PART = re.compile(r"\w+-(\d{4}-\d\d-\d\d)-[pr]\d")


class Checksums:
    """Each file is read once. Unlike its time stamp, its time of change cannot be set back."""

    def __init__(self) -> None:
        self._kept: Record = {}
        self._has_news = False
        with suppress(OSError, ValueError):
            self._kept = read_record(_KEPT_CHECKSUMS)

    def of(self, path: Path) -> str:
        status, key = path.stat(), os.fsencode(path.absolute()).hex()
        state = [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
        if (kept := self._kept.get(key)) and kept[0] == state:
            return kept[1]
        is_settled = time.time() - status.st_ctime > _TIME_RESOLUTION_SECONDS
        checksum = sha256_of(path)
        if is_settled:
            self._kept[key], self._has_news = [state, checksum], True
        return checksum

    def describe(self, paths: list[Path]) -> list[Record]:
        return [{"name": p.name, "bytes": p.stat().st_size, "sha256": self.of(p)} for p in paths]

    def are_same(self, paths: list[Path], described: list[Record]) -> bool:
        if [path.stat().st_size for path in paths] != [file["bytes"] for file in described]:
            return False
        return all(self.of(p) == file["sha256"] for p, file in zip(paths, described, strict=True))

    def save(self) -> None:
        if self._has_news:
            with suppress(OSError):  # the project may be someone else's, or on a full disk
                write_record(_KEPT_CHECKSUMS, self._kept)
            self._has_news = False


def origin_of_text(source: Source) -> Record:
    return {"dump": source.dump} if source.is_wikipedia else {"suffixes": sorted(FORMATS)}


def dump_date(text: Recipe) -> str | None:
    """The date of the export that the text is from, which the names of its parts hold."""
    named = text.inputs and _DATE_OF_PART.match(text.inputs[0]["name"])
    return named[1] if named else None


def latest_manifest(source: Source) -> Record | None:
    path = Path(layout.MANIFEST.format(name=source.base, dump="latest"))
    return read_record(path) if path.exists() else None


def _listings(source: Source, text: Recipe) -> Iterator[list[Path]]:
    """The corpus's documents. Newer code may pick others from a folder, which is no change."""
    named = [Path(path) for path in source.files]
    read = files_read(named)
    one_by_one, of_speakers = {*named}, set(map(metadata_file, read))
    known = [
        file for file in read if file in one_by_one or suffix_of(file) in text.origin["suffixes"]
    ]
    yield [file for file in known if file not in of_speakers]
    if not text.is_of_todays_code:
        listed, read_then = {*known} - of_speakers, {file["name"] for file in text.inputs}
        yield [f for f in input_files(source.files) if f in listed or f.name in read_then]


def is_same_text(source: Source, text: Recipe, checksums: Checksums) -> bool:
    """Whether the config still names what `text` was made from."""
    if not source.is_wikipedia:
        return any(checksums.are_same(files, text.inputs) for files in _listings(source, text))
    if source.dump is None:
        return checksums.are_same(dump_files([*map(Path, source.files)]), text.inputs)
    date = dump_date(text)
    if source.dump != "latest" or date is None:
        return date == source.dump
    if (latest := latest_manifest(source)) is None:
        return text.origin["dump"] == "latest"
    hashes = [[file["sha256"] for file in files] for files in (latest["parts"], text.inputs)]
    return latest["date"] < date or hashes[0] == hashes[1]


def score_files(source: Source) -> list[Path]:
    return [Path(path) for path in source.settings.validation.score_files]


def tokenizer_files(source: Source) -> list[Path]:
    """The tokenizer's model, if the config names one on disk."""
    model = Path(source.tokenizer.model or "").expanduser()
    if not source.tokenizer.model or not model.exists():
        return []
    return sorted(model.glob("[!.]*.pt")) if model.is_dir() else [model]
