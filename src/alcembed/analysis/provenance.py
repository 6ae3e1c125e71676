"""How a result came about: the model, the documents, and each call with its settings."""

import copy
import functools
import hashlib
import inspect
import os
import platform
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from alcembed.errors import AlcembedError
from alcembed.installation import code_fingerprint
from alcembed.runtime.files import Record

DESCRIBED = "values with the fingerprint"
_PACKAGES = ("alcembed", "numpy", "scipy", "pandas", "formulaic")
_MOST_LISTED = 100


@dataclass(frozen=True)
class Provenance:
    """Each of the `steps` has the name of a `call` and all its arguments."""

    facts: Record = field(default_factory=dict)
    steps: tuple[Record, ...] = ()

    def step(self, *calls: str) -> Record:
        """The last step that was one of these calls, or else an empty one."""
        return next((step for step in reversed(self.steps) if step["call"] in calls), {})

    def record(self) -> Record:
        versions = {package: version(package) for package in _PACKAGES}
        versions |= {"python": platform.python_version(), "code": code_fingerprint()}
        seed = next((step["seed"] for step in reversed(self.steps) if "seed" in step), None)
        found = {**self.facts, "steps": list(self.steps), "seed": seed, "versions": versions}
        return copy.deepcopy(found)


@dataclass(frozen=True, eq=False, repr=False)
class Traced:
    """What a public method returns, if it is traced too, remembers this object and the call.

    So a new analysis or argument is in the record without a line of its own.
    """

    provenance: Provenance = field(default=Provenance(), kw_only=True)

    def __init_subclass__(cls) -> None:
        for name, member in list(vars(cls).items()):
            if inspect.isfunction(member) and not name.startswith("_"):
                setattr(cls, name, _recording(member))

    @property
    def facts(self) -> Record:
        """What the record says of this object itself."""
        return {}


def digest(*parts: np.ndarray | str) -> str:
    found = hashlib.sha256()
    for part in parts:
        is_text = isinstance(part, str)
        found.update(str(part).encode(errors="replace") if is_text else np.ravel(part).data)
    return found.hexdigest()[:16]


def _recording(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def recording(self: Traced, /, *arguments: Any, **named: Any) -> Any:
        try:
            made = method(self, *arguments, **named)
        except MemoryError as error:
            raise AlcembedError(
                f"{method.__name__} ran out of memory. Narrow the pattern or sample the documents."
            ) from error
        if not isinstance(made, Traced):
            return made
        given = inspect.signature(method).bind(self, *arguments, **named)
        given.apply_defaults()
        settings = {name: plain(value) for name, value in list(given.arguments.items())[1:]}
        if _holds_texts(given.arguments.get("documents")):
            settings["documents"] = "texts in memory"
        facts, steps = self.provenance.facts | self.facts, self.provenance.steps
        made = copy.copy(made)
        provenance = Provenance(facts, (*steps, {"call": method.__name__, **settings}))
        # A result that the new object holds, such as a refit's quality, has the same origin.
        for traced in (made, *(v for v in vars(made).values() if isinstance(v, Traced))):
            if traced is made or not traced.provenance.steps:
                object.__setattr__(traced, "provenance", provenance)
        return made

    return recording


def _holds_texts(documents: Any) -> bool:
    """A record is for publishing, and the documents may not be."""
    if not isinstance(documents, Iterable) or isinstance(documents, str | pd.DataFrame):
        return False
    return not (isinstance(documents, list) and all(isinstance(d, os.PathLike) for d in documents))


def plain(value: Any) -> Any:
    """An argument as JSON holds it. Bulky data is described, not copied."""
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.generic):
        return plain(value.item())
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if not isinstance(value, pd.DataFrame | pd.Series) and getattr(value, "facts", None):
        steps = value.provenance.steps if isinstance(value, Traced) else ()
        return value.facts | ({"steps": list(steps)} if steps else {})
    if isinstance(value, pd.DataFrame):
        return f"a table of {len(value):,} rows"
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if is_dataclass(value):
        return {each.name: plain(getattr(value, each.name)) for each in fields(value)}
    if isinstance(
        value, list | tuple | set | frozenset | range | np.ndarray | pd.Series | pd.Index
    ):
        items = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        if len(items) <= _MOST_LISTED:
            return [plain(item) for item in items]
        numbers = items if isinstance(items, np.ndarray | pd.Series) else np.array([], object)
        is_numeric = numbers.dtype.kind in "biuf"
        content = np.asarray(numbers, float) if is_numeric else "\n".join(map(str, items))
        return f"{len(items):,} {DESCRIBED} {digest(content)}"
    return getattr(value, "__name__", None) or str(value)[:200]
