"""Filling the page templates, in which every value is escaped."""

from decimal import Decimal
from pathlib import Path
from typing import Any

import lxml.html
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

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


def _stacked(markup: str, across: int) -> Markup:
    """A table whose cells know their headings, so that a phone can set them `across` to a line."""
    table = lxml.html.fragment_fromstring(markup.strip())
    headings = [" ".join(cell.text_content().split()) for cell in table.iterfind("thead/tr/th")]
    for row in table.iterfind("tbody/tr"):
        for cell, heading in zip(row, headings, strict=False):
            if cell.tag == "td" and "colspan" not in cell.attrib:
                cell.set("data-heading", heading)
    table.classes.add("stacked")
    table.set("style", f"--across: {across}")
    return Markup(lxml.html.tostring(table, encoding="unicode"))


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
    "stacked": _stacked,
    "plain": lambda value: format(Decimal(str(value)).normalize(), "f"),
    "model": MODEL_NAMES.__getitem__,
    "estimator": ESTIMATOR_NAMES.__getitem__,
}


def write_page(path: Path, template: str, **values: Any) -> None:
    write_file(path, _TEMPLATES.get_template(template).render(values).encode())
