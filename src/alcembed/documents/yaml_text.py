"""YAML 1.2 in which every value stays text, until the settings' models give it a type."""

from typing import Any

from ruamel.yaml import YAML, MappingNode
from ruamel.yaml.constructor import DuplicateKeyError, SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from alcembed.errors import AlcembedError


class _TextOrNothing(SafeConstructor):
    def check_mapping_key(
        self, node: MappingNode, key_node: Any, mapping: Any, key: Any, value: Any
    ) -> bool:
        """The library's own message would spell out both values, however large they are."""
        if key in mapping:
            problem = f"`{key}` is given twice. Put both parts under one key."
            raise DuplicateKeyError(problem=problem, problem_mark=key_node.start_mark)
        return True


for _type in ("bool", "float", "int", "timestamp"):
    _TextOrNothing.add_constructor(f"tag:yaml.org,2002:{_type}", SafeConstructor.construct_scalar)


class _Text(_TextOrNothing):
    pass


_Text.add_constructor("tag:yaml.org,2002:null", SafeConstructor.construct_scalar)


def read_yaml(content: bytes | str, source: object, null_is_a_word: bool = False) -> Any:
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _Text if null_is_a_word else _TextOrNothing
    try:
        return yaml.load(content)
    except MarkedYAMLError as error:
        advice = ". Indent with spaces, and put quotes around text that has a colon or a bracket."
        raise AlcembedError(
            f"{source}, line {error.problem_mark.line + 1}: {error.problem}"
            + ("" if isinstance(error, DuplicateKeyError) else advice)
        ) from error
    except YAMLError as error:
        raise AlcembedError(f"{source} is not UTF-8 text. Save it as UTF-8.") from error
    except RecursionError as error:
        raise AlcembedError(f"{source} is nested too deeply.") from error
