"""Reading the config's layers. Every value stays text until the models give it a type."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from alcembed.errors import AlcembedError
from alcembed.runtime.files import Record
from alcembed.workflow.project import CONFIG_FILE

MAX_BYTES = 1_000_000
MAX_VALUES = 100_000
_WHAT_TO_TRAIN = ("languages", "corpora")
_NO_VALUE = ("", "~", "null", "Null", "NULL")


def merged(base: Mapping[str, Any], top: Mapping[str, Any]) -> Record:
    """`top` laid over `base`, section by section."""
    result = dict(base)
    for key, value in top.items():
        both_sections = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        result[key] = merged(base[key], value) if both_sections else value
    return result


def read_layers(extra_files: Iterable[Path], assignments: Mapping[str, Any]) -> Record:
    """The folder's config, under the command line's `--configfile` and `--config`."""
    layers = [read_config_file(path) for path in extra_files]
    # Snakemake has guessed at types, and BaseLoader turns them back into text.
    layers.append(_from_yaml(yaml.safe_dump(dict(assignments)).encode(), "--config"))
    if not CONFIG_FILE.exists() and not any(layers):
        raise AlcembedError(f"There is no {CONFIG_FILE} here. `alcembed init` writes one.")
    config = read_config_file(CONFIG_FILE) if CONFIG_FILE.exists() else {}
    # Someone who names a corpus on the command line does not want the file's Wikipedia as well.
    if any(key in layer for layer in layers for key in _WHAT_TO_TRAIN):
        config = {key: value for key, value in config.items() if key not in _WHAT_TO_TRAIN}
    for layer in layers:
        config = merged(config, layer)
    return config


def read_config_file(path: Path) -> Record:
    if path.stat().st_size > MAX_BYTES:
        raise AlcembedError(f"{path} is over {MAX_BYTES:,} bytes, too large to be a config.")
    return _from_yaml(path.read_bytes(), str(path))


def _from_yaml(content: bytes, source: str) -> Record:
    try:
        root = yaml.compose(content, yaml.BaseLoader)
        config = _Document(source).value(root) if root else {}
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        raise AlcembedError(
            f"{source}, line {line}: {error.problem}. "
            "Write `key: value`, and indent with spaces, not tabs."
        ) from error
    except yaml.YAMLError as error:
        raise AlcembedError(f"{source} is not UTF-8 text. Save it as UTF-8.") from error
    except RecursionError as error:
        raise AlcembedError(f"{source} is nested too deeply to be a config.") from error
    if not isinstance(config, dict):
        raise AlcembedError(f"{source} must hold `key: value` lines, with a space after the colon.")
    return config


class _Document:
    """Unlike PyYAML's loaders, it leaves `no` a language and refuses a key that is given twice."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._values = 0

    def value(self, node: yaml.Node) -> Any:
        self._values += 1
        if self._values > MAX_VALUES:  # a few aliases can stand for billions of values
            raise AlcembedError(f"{self._source} expands to over {MAX_VALUES:,} values.")
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node)
        if isinstance(node, yaml.SequenceNode):
            return [item for item in map(self.value, node.value) if item is not None]
        assert isinstance(node, yaml.ScalarNode)
        return None if node.style is None and node.value in _NO_VALUE else node.value.strip()

    def _mapping(self, node: yaml.MappingNode) -> Record:
        entries: Record = {}
        for key_node, value_node in node.value:
            key = str(self.value(key_node))
            if key in entries:
                raise AlcembedError(
                    f"{self._source}, line {key_node.start_mark.line + 1}: `{key}` is given twice. "
                    "Put both parts under one key."
                )
            entries[key] = self.value(value_node)
        if isinstance(entries.get("<<"), dict):
            entries = entries.pop("<<") | entries
        # A key without a value keeps its default.
        return {key: value for key, value in entries.items() if value is not None}
