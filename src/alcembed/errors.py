"""The one error that users are expected to meet."""

import importlib
from numbers import Integral
from types import ModuleType


class AlcembedError(Exception):
    """Bad input or a missing prerequisite. The message gives the cause and the remedy."""


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise AlcembedError(
            f"{purpose} needs the `{extra}` extra ({error}). "
            f'Install it with: pip install ".[{extra}]" in a clone of alcembed.'
        ) from error


def require_at_least(least: int, **values: int) -> None:
    for name, value in values.items():
        if isinstance(value, bool) or not isinstance(value, Integral) or value < least:
            raise AlcembedError(f"{name} must be a whole number from {least} up, not {value!r}.")
