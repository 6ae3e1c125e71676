"""The sources that a config names, and what the rules ask about each one's files and settings."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from alcembed.runtime.files import Record
from alcembed.workflow import layout
from alcembed.workflow.config import check_config
from alcembed.workflow.sources import Source, find_sources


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


class Roster:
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

    def keep(self, name: str, key: str, value: Any) -> None:
        """Give a source's setting, such as `unseen.share`, the value that its results had."""
        source = self._sources[name]
        section, _, field = key.partition(".")
        is_resolved = section in ("min_count", "tokenizer")
        if field:
            value = getattr(source if is_resolved else source.settings, section).model_copy(
                update={field: value}
            )
        change = {section: value}
        settings = source.settings if is_resolved else source.settings.model_copy(update=change)
        self._sources[name] = replace(source, settings=settings, **change if is_resolved else {})

    def matching(self, wanted: Callable[[Source], object], sweeps: bool = False) -> str:
        """A wildcard constraint for the names of the `wanted` sources."""
        names = "|".join(re.escape(name) for name in self.names if wanted(self[name])) or "(?!)"
        return rf"(?:{names})(?:{layout.SWEEP}[1-9][0-9]*)?" if sweeps else names

    def json(self, name: str, section: str) -> str:
        return getattr(self[name].settings, section).model_dump_json()

    def dump(self, name: str) -> list[str]:
        return self[name].files or [layout.PARTS.format(name=name)]

    def tokenizer_model(self, name: str) -> list[str]:
        return [layout.TOKENIZER_MODEL.format(name=name)] * (self[name].tokenizer.name == "stanza")

    def tokens(self, name: str) -> str:
        """The newest tokens that there are."""
        source = self[self[name].base]
        in_work = source.path(layout.WORK_TOKENS)
        return str(in_work if in_work.exists() else source.path(layout.TOKENS))

    def for_each(self, files: Callable[[str], list[str]]) -> list[str]:
        return [path for name in self.names for path in files(name)]
