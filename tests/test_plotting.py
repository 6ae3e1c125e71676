from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread

from alcembed import plotting
from alcembed.errors import AlcembedError
from alcembed.plotting import new_figure, picture_for, svg_markup


def save_figure(figure, path):
    path.write_bytes(picture_for(path, figure))


def labelled(*labels):
    figure, axes = new_figure(3, 2)
    axes.barh(labels, range(1, len(labels) + 1))
    return figure


def test_labels_stay_text_in_an_svg():
    labels = ["$5 or $6", r"$\nonsense$", "<b>&amp;", "الديمقراطية", "民主主義"]
    svg = ElementTree.fromstring(svg_markup(labelled(*labels)))
    assert set(labels) <= {element.text for element in svg.iter()}


def test_right_to_left_text_starts_on_the_right(tmp_path):
    def picture(text):
        figure, axes = new_figure(1, 1)
        axes.set_axis_off()
        figure.text(0.1, 0.5, text)
        save_figure(figure, tmp_path / "word.png")
        return imread(tmp_path / "word.png")

    left_to_right_override = "\u202d"
    assert np.array_equal(picture("שלום"), picture(left_to_right_override + "םולש"))
    assert not np.array_equal(picture("שלום"), picture("םולש"))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("word", ["民主主義", "민주주의", "গণতন্ত্র"])
def test_an_installed_font_is_found_however_the_figure_is_saved(word, tmp_path):
    if plotting._font_with(word[0]) is None:
        pytest.skip("no font for this script is installed")
    labelled(word).savefig(tmp_path / "plot.png")
    assert imread(tmp_path / "plot.png").min() == 0


def test_a_label_without_a_font_is_refused_except_in_an_svg(tmp_path, monkeypatch):
    monkeypatch.setattr(plotting, "_font_with", lambda c: "DejaVu Sans" if c.isascii() else None)
    with pytest.raises(AlcembedError, match="No installed font can draw '自由'"):
        save_figure(labelled("自由"), tmp_path / "plot.png")
    save_figure(labelled("自由"), tmp_path / "plot.svg")
    assert [path.name for path in tmp_path.iterdir()] == ["plot.svg"]


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(AlcembedError, match="not the name of a picture"):
        save_figure(labelled("a"), tmp_path / "plot.csv")
