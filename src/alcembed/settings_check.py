"""Validating settings, with messages that name the key and what was probably meant."""

import difflib
import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from alcembed.errors import AlcembedError

AnyModel = TypeVar("AnyModel", bound=BaseModel)

MAX_PROBLEMS = 5
# What fastText, gensim and Stanford's GloVe call our settings.
_OTHER_NAMES = {
    "bucket": "buckets",
    "dimension": "dim",
    "dimensions": "dim",
    "epochs": "iterations",
    "eta": "learning_rate",
    "iter": "iterations",
    "iterations": "epochs",
    "lang": "language",
    "lr": "learning_rate",
    "maxn": "max_ngram",
    "minn": "min_ngram",
    "neg": "negatives",
    "size": "dim",
    "vector_size": "dim",
    "ws": "window",
}


def validated(
    model: type[AnyModel], values: object, source: object, place: tuple[str, ...] = ()
) -> AnyModel:
    """`source` says where the values came from, and `place` under which keys they stand there."""
    try:
        return model.model_validate(values, strict=False)
    except ValidationError as error:
        problems: dict[str, list[ErrorDetails]] = {}
        # A misspelt key also leaves the right one missing, so unknown keys come first.
        for detail in sorted(error.errors(), key=lambda e: e["type"] != "extra_forbidden"):
            key = ".".join([*place, *_keys_of(model, detail)])
            problems.setdefault(key, []).append(detail)
        lines = [_explain(model, key, details) for key, details in problems.items()]
        raise AlcembedError(f"{source}: " + "\n".join(lines[:MAX_PROBLEMS])) from error


def section_model(model: type[BaseModel], key: str) -> type[BaseModel] | None:
    """The model of the section `key`, or None if that is a single setting."""
    annotation: Any = model.model_fields[key].annotation
    is_model = get_origin(annotation) is None and isinstance(annotation, type)
    return annotation if is_model and issubclass(annotation, BaseModel) else None


def _keys_of(model: type[BaseModel] | None, detail: ErrorDetails) -> Iterator[str]:
    """The error's location without the positions in lists and the branches of unions."""
    for part in map(str, detail["loc"]):
        if model is None:
            return
        yield part
        model = section_model(model, part) if part in model.model_fields else None


def _explain(model: type[BaseModel], key: str, details: list[ErrorDetails]) -> str:
    first = details[0]
    if first["type"] == "extra_forbidden":
        return f"unknown key `{key}`. {_key_hint(model, [str(part) for part in first['loc']])}"
    if first["type"] == "missing":
        return f"`{key}` is missing."
    if first["type"] == "value_error":
        return f"`{key}`: {first['ctx']['error']}." if key else f"{first['ctx']['error']}."
    given = str(first["input"])[:60]
    if first["type"] == "model_type":
        holder = f"`{key}` is `{given}`, but it" if key else "It"
        return f"{holder} should hold settings, as `key: value` lines under it."
    if first["type"] == "too_short":
        return f"`{key}` needs at least {first['ctx']['min_length']} value(s)."
    wanted = " or ".join(re.sub(r"^\w+ should (be )?|, unable.*", "", e["msg"]) for e in details)
    guess = _closest(given, re.findall(r"'(.+?)'", wanted))
    hint = f" Did you mean `{guess}`?" if guess else ""
    return f"`{key}` is `{given}`, but it should be {wanted}.{hint}"


def _closest(text: str, choices: Iterable[str]) -> str | None:
    return next(iter(difflib.get_close_matches(text.lower(), list(choices), 1, 0.7)), None)


def _all_keys(model: type[BaseModel], prefix: str = "") -> Iterator[str]:
    for key, field in model.model_fields.items():
        yield prefix + key
        if section := section_model(model, key):
            yield from _all_keys(section, f"{prefix}{key}.")
        elif get_origin(field.annotation) is dict:
            entry: Any = get_args(field.annotation)[1]
            yield from (
                f"{key}.NAME.{k}" for k in entry.model_fields if k not in model.model_fields
            )


def _key_hint(model: type[BaseModel], location: list[str]) -> str:
    root, (*sections, unknown) = model, location
    for section in sections:
        model = section_model(model, section) or model
    neighbours = list(model.model_fields)
    renamed = _OTHER_NAMES.get(unknown.lower())
    if guess := renamed if renamed in neighbours else _closest(unknown, neighbours):
        return f"Did you mean `{guess}`?"
    if elsewhere := [key for key in _all_keys(root) if key.split(".")[-1] == unknown]:
        return (
            f"Did you mean {' or '.join(f'`{key}`' for key in elsewhere)}? Check the indentation."
        )
    return f"The keys here are {', '.join(neighbours)}."
