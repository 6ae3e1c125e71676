"""Filling the page templates, in which every value is escaped."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from alcembed.runtime.files import write_file

MODEL_NAMES = {"fasttext": "fastText", "glove": "GloVe"}
ESTIMATOR_NAMES = {"paper": "The paper's estimator", "positional": "Positional estimator"}
NO_VALUE = "–"


def _figure(value: float | None, pattern: str) -> str:
    return NO_VALUE if value is None else format(value, pattern).replace("-", "−")


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return NO_VALUE
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


_TEMPLATES = Environment(
    loader=PackageLoader("alcembed.validation.pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {
    "whole": lambda value: _figure(value, ",.0f"),
    "decimal": lambda value: _figure(value, "z.3f"),
    "percent": lambda value: _figure(value, ".1%"),
    "duration": _duration,
    "model": MODEL_NAMES.__getitem__,
    "estimator": ESTIMATOR_NAMES.__getitem__,
}


def write_page(path: Path, template: str, **values: Any) -> None:
    write_file(path, _TEMPLATES.get_template(template).render(values).encode())
