"""Reading the config's layers. Every value stays text until the models give it a type."""

import json
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from alcembed.documents.yaml_text import read_yaml
from alcembed.errors import AlcembedError
from alcembed.runtime.files import Record
from alcembed.workflow.config import merged
from alcembed.workflow.project import CONFIG_FILE

MAX_BYTES = 1_000_000
MAX_VALUES = 100_000
_WHAT_TO_TRAIN = ("languages", "corpora")


def read_layers(extra_files: Iterable[Path], assignments: Mapping[str, Any]) -> Record:
    """The folder's config, under the command line's `--configfile` and `--config`."""
    layers = [read_config_file(path) for path in extra_files]
    # Snakemake has guessed at types, and reading them again turns them back into text.
    layers.append(
        _from_yaml(json.dumps(assignments, default=str, ensure_ascii=False).encode(), "--config")
    )
    if not CONFIG_FILE.exists() and not any(layers):
        raise AlcembedError(f"There is no {CONFIG_FILE} here. `alcembed init` writes one.")
    config = read_config_file(CONFIG_FILE) if CONFIG_FILE.exists() else {}
    # Someone who names a corpus on the command line does not want the file's Wikipedia as well.
    if any(key in layer for layer in layers for key in _WHAT_TO_TRAIN):
        config = {key: value for key, value in config.items() if key not in _WHAT_TO_TRAIN}
    for layer in layers:
        config = merged(config, layer)
    return config


def parse_assignments(assignments: Iterable[str]) -> Record:
    """The KEY=VALUE words of `--config`, where Snakemake is not there to read them."""
    config = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not (key.isidentifier() and equals):
            raise AlcembedError(f"--config takes KEY=VALUE, not `{assignment}`.")
        config[key] = read_yaml(value.encode(), "--config")
    return config


def read_config_file(path: Path) -> Record:
    if path.stat().st_size > MAX_BYTES:
        raise AlcembedError(f"{path} is over {MAX_BYTES:,} bytes, too large to be a config.")
    return _from_yaml(path.read_bytes(), str(path))


def _from_yaml(content: bytes, source: str) -> Record:
    values = count()

    def tidied(value: Any) -> Any:
        """A key without a value keeps its default."""
        if next(values) > MAX_VALUES:  # a few aliases can stand for billions of values
            raise AlcembedError(f"{source} expands to over {MAX_VALUES:,} values.")
        if isinstance(value, dict):
            return {str(key): tidied(item) for key, item in value.items() if item is not None}
        if isinstance(value, list):
            return [tidied(item) for item in value if item is not None]
        return str(value).strip()

    try:
        config = tidied(read_yaml(content, source) or {})
    except RecursionError as error:
        raise AlcembedError(f"{source} is nested too deeply to be a config.") from error
    if not isinstance(config, dict):
        raise AlcembedError(f"{source} must hold `key: value` lines, with a space after the colon.")
    return config
