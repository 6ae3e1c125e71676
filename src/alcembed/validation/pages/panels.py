"""The panels of the pages' plots. Each is a picture of its own, so that a phone can stack them."""

from typing import Any

import numpy as np

from alcembed.plotting import COLORS, new_figure, svg_markup
from alcembed.runtime.files import Record
from alcembed.validation.pages.render import MODEL_NAMES

# In inches: about that of a phone, and half that of a page.
WIDTH = 4.0
SMALL_TYPE = 9
MODEL_COLORS = dict(zip(MODEL_NAMES, COLORS, strict=False))


def new_panels(names: list[str], height: float, shared: str = "") -> list[Any]:
    """`shared` names the axes, of "x" and "y", that all the panels have in common."""
    panels = [new_figure(WIDTH, height)[1] for _ in names]
    for panel, name in zip(panels, names, strict=True):
        panel.set_title(MODEL_NAMES.get(name, name), loc="left", fontsize=11)
        for axis in shared if panel is not panels[0] else "":
            getattr(panel, f"share{axis}")(panels[0])
    return panels


def markup(panels: list[Any]) -> str:
    return "".join(svg_markup(panel.figure) for panel in panels)


def legend(holder: Any, **options: Any) -> None:
    holder.legend(frameon=False, fontsize=SMALL_TYPE, **options)


def error_bars(rows: list[Record], value: str = "mean_cosine", interval: str = "interval") -> Any:
    return np.abs([np.subtract(row[interval], row[value]) for row in rows]).T
