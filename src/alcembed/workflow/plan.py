"""What the rules ask about the config: which files to make, from what, with which settings."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from alcembed.model.result_names import transform_name, vectors_name
from alcembed.runtime.files import Record, read_record
from alcembed.workflow import layout
from alcembed.workflow.config import check_config
from alcembed.workflow.sources import Source, find_sources


def untracked(value: Callable[[Any], Any]) -> Callable[..., Any]:
    """A param whose change re-runs nothing: Snakemake ignores a function that takes `output`."""
    return lambda wildcards, output: value(wildcards)


def option(flag: str, value: object) -> list[str]:
    """A command's option, or nothing if it has no value."""
    values = value if isinstance(value, list) else [value]
    return [f"{flag}={each}" for each in values if each is not None]


def input_files(paths: list[str]) -> list[Path]:
    """`paths`, with each folder replaced by the files under it."""
    found = (
        sorted(filter(Path.is_file, p.rglob("*"))) if p.is_dir() else [p] for p in map(Path, paths)
    )
    return [path for group in found for path in group]


class Plan:
    def __init__(self, raw: Record) -> None:
        self.raw = raw
        self.config = check_config(raw)
        self._sources = find_sources(self.config)
        self.names = list(self._sources)

    def __getitem__(self, name: str) -> Source:
        """A source by its name. `mt/sweep/25` is `mt` at a min count of 25."""
        base, _, min_count = name.partition(layout.SWEEP)
        source = self._sources[base]
        return replace(source, name=name, min_count=int(min_count)) if min_count else source

    def matching(self, wanted: Callable[[Source], object], sweeps: bool = False) -> str:
        """A wildcard constraint for the names of the `wanted` sources."""
        names = "|".join(re.escape(name) for name in self.names if wanted(self[name])) or "(?!)"
        return rf"(?:{names})(?:{layout.SWEEP}[1-9][0-9]*)?" if sweeps else names

    def json(self, name: str, section: str) -> str:
        return getattr(self[name].settings, section).model_dump_json()

    def manifest(self, name: str) -> list[str]:
        """The manifest of the source's dump, if that is downloaded."""
        source = self[name]
        if source.dump is None:
            return []
        # Pinning the date that `latest` came to changes nothing, so it must re-run nothing.
        latest = Path(layout.MANIFEST.format(name=source.base, dump="latest"))
        if latest.exists() and read_record(latest)["date"] == source.dump:
            return [str(latest)]
        return [layout.MANIFEST.format(name=source.base, dump=source.dump)]

    def dump(self, name: str) -> list[str]:
        return self[name].files or [layout.PARTS.format(name=name)]

    def files_state(self, name: str) -> str:
        """Changes with the order and sizes of the source's files, and with any edit in a folder.

        Snakemake sees only whether a file that is named is newer than its outputs.
        """
        named = set(map(Path, self[name].files))
        state = [
            (str(path), path.stat().st_size, 0 if path in named else path.stat().st_mtime_ns)
            for path in input_files(self[name].files)
        ]
        return hashlib.sha256(repr(state).encode()).hexdigest()[:12]

    def tokenizer_model(self, name: str) -> list[str]:
        return [layout.TOKENIZER_MODEL.format(name=name)] * (self[name].tokenizer.name == "stanza")

    def tokens(self, name: str) -> str:
        return layout.TOKENS.format(name=self[name].base, db=self[name].database)

    def tokens_record(self, name: str) -> str:
        return layout.TOKENS_RECORD.format(name=self[name].base, db=self[name].database)

    def published(self, name: str) -> list[str]:
        """For each of the source's models, the mark that `export` leaves in its folder."""
        return [
            layout.PUBLISHED.format(name=name, kind=kind) for kind in self[name].settings.models
        ]

    def vectors(self, name: str) -> list[str]:
        """All that training makes for the source, before any validation."""
        source = self[name]
        wants_bin = source.settings.fasttext_bin and "fasttext" in source.settings.models
        model_bin = [layout.MODEL_BIN.format(name=name, db=source.database)] if wants_bin else []
        return [self.tokens(name), *self.published(name), *model_bin]

    def in_sweep(self, name: str, pattern: str) -> list[str]:
        """`pattern` for each min count and model. The main run is not trained twice."""
        source = self[name]
        paths = (
            pattern.format(
                name=name if n == source.min_count else f"{name}{layout.SWEEP}{n}", kind=kind
            )
            for n in source.settings.validation.sweep_min_counts
            for kind in source.settings.models
        )
        return list(dict.fromkeys(paths))

    def for_each(self, files: Callable[[str], list[str]]) -> list[str]:
        return [path for name in self.names for path in files(name)]

    def clear_stale_marks(self) -> None:
        """Have `refresh` run each time, and `export` again if one of its files was deleted."""
        for name in self.names:
            Path(layout.REFRESHED.format(name=name)).unlink(missing_ok=True)
            results = Path(layout.RESULTS.format(name=name))
            for kind in self[name].settings.models:
                mark = Path(layout.PUBLISHED.format(name=name, kind=kind))
                parts = (f"{kind}/*.json", vectors_name(kind, "*"), transform_name(kind, "*", "*"))
                if mark.exists() and not all(any(results.glob(part)) for part in parts):
                    mark.unlink()
