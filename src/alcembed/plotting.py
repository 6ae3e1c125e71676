"""One look for all plots, whose labels may hold any word of any script.

Matplotlib shapes and orders right-to-left text itself. What it does not do is find a font for it.
"""

import io
import warnings
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase, RendererBase
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.rcsetup import cycler
from matplotlib.text import Text

from alcembed.errors import AlcembedError

# Okabe and Ito's palette, which stays distinct for colour-blind readers.
COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MUTED = "#7a828c"
BASE_FONT = "DejaVu Sans"

# In an SVG, words stay text, which the viewer draws with its own fonts.
_SVG: Any = {"svg.fonttype": "none", "svg.hashsalt": "alcembed"}
# Matplotlib's default is Type 3, which draws letters as shapes and which journals refuse.
_REAL_FONTS: Any = {"pdf.fonttype": 42, "ps.fonttype": 42}
_STYLE: Any = {
    "axes.axisbelow": True,
    "axes.edgecolor": MUTED,
    "axes.prop_cycle": cycler(color=COLORS),
    "axes.spines.right": False,
    "axes.spines.top": False,
}


class WordFigure(Figure):
    """A figure that, however it is shown or saved, draws each label as plain text."""

    def draw(self, renderer: RendererBase) -> None:
        for label in labels_in(self):
            make_plain(label)
        super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with matplotlib.rc_context(_REAL_FONTS):
            super().savefig(*arguments, **options)

    def _repr_svg_(self) -> str:
        """How a notebook shows the figure."""
        return svg_markup(self)


def labels_in(artist: Figure | Axes) -> list[Text]:
    for axes in artist.findobj(Axes):
        # Asking for the tick labels fills them in.
        axes.get_xticklabels()
        axes.get_yticklabels()
    return artist.findobj(Text)


def make_plain(label: Text) -> None:
    """Draw it as it is typed, in its own font where that has the letters."""
    text = label.get_text()
    # Only a log axis's own numbers are formulas; "$5 or $6" is not.
    label.set_parse_math(text.startswith(r"$\mathdefault"))
    fallbacks = sorted({font for char in text if (font := _font_with(char))} - {BASE_FONT})
    # Fallbacks go first: a word drawn from two fonts would lose its joined letters.
    label.set_fontfamily(list(dict.fromkeys([*fallbacks, *label.get_fontfamily(), BASE_FONT])))


def new_figure(
    width: float = 6.4, height: float = 3.6, rows: int = 1, columns: int = 1, **shared: Any
) -> tuple[WordFigure, Any]:
    """A figure, sized in inches, and its axes. `shared` goes to Matplotlib's `subplots`."""
    with matplotlib.rc_context(_STYLE):
        figure = WordFigure(figsize=(width, height), layout="constrained")
        return figure, figure.subplots(rows, columns, **shared)


def svg_markup(figure: Figure) -> str:
    """The figure as an <svg> element, to stand inside a page."""
    buffer = io.StringIO()
    with matplotlib.rc_context(_SVG), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        blank = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(buffer, format="svg", metadata=blank)
    markup = buffer.getvalue()
    return markup[markup.index("<svg") :]


def picture_for(path: Path, figure: Figure) -> bytes:
    """The figure in the format that the file's suffix names."""
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in FigureCanvasBase.get_supported_filetypes():
        raise AlcembedError(f"{path} is not the name of a picture. End it in .png, .pdf or .svg.")
    if suffix == "svg":
        return svg_markup(figure).encode()
    for label in labels_in(figure):
        if any(_font_with(char) is None for char in label.get_text() if char.isprintable()):
            raise AlcembedError(
                f"No installed font can draw {label.get_text()!r}. "
                "Install the Noto fonts for its script, or save the plot as .svg."
            )
    with matplotlib.rc_context(_REAL_FONTS):
        figure.savefig(buffer := io.BytesIO(), format=suffix, dpi=300)
    return buffer.getvalue()


@cache
def _font_with(char: str) -> str | None:
    """The family of an installed font that has this character."""
    if not char.isprintable() or _base_font().get_char_index(ord(char)):
        return BASE_FONT
    for path in _installed_fonts():
        try:
            font = FT2Font(path)
            if font.get_char_index(ord(char)):
                _register(path)
                return font.family_name
        except (RuntimeError, NotImplementedError, OSError):
            # Bitmap fonts, such as colour emoji, cannot be drawn at any size.
            continue
    return None


@cache
def _base_font() -> FT2Font:
    return FT2Font(font_manager.findfont(BASE_FONT))


@cache
def _register(path: str) -> None:
    font_manager.fontManager.addfont(path)


@cache
def _installed_fonts() -> list[str]:
    """Upright sans-serif fonts first. Matplotlib's own list misses those installed after it."""

    def plainness(path: str) -> tuple[bool, bool, str]:
        name = Path(path).stem.lower()
        return "sans" not in name, "regular" not in name, name

    return sorted(font_manager.findSystemFonts(), key=plainness)
