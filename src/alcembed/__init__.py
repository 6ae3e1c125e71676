"""Word vectors and à la carte embeddings for 158 languages."""

import importlib
from typing import TYPE_CHECKING, Any

from alcembed.errors import AlcembedError

if TYPE_CHECKING:
    from alcembed.analysis.model import Model
    from alcembed.analysis.opening import load

__all__ = ["AlcembedError", "Model", "load"]


def __getattr__(name: str) -> Any:
    # The Snakefile and every command import this package, and most of them need no pandas.
    if name in __all__:
        return getattr(importlib.import_module("alcembed.analysis.opening"), name)
    raise AttributeError(f"module 'alcembed' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
