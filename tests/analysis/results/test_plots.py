import numpy as np
import pytest
from matplotlib import dates
from matplotlib.figure import Figure

from alcembed import AlcembedError
from alcembed.plotting import labels_in


def texts(artist):
    return {label.get_text().replace("\n", " ") for label in labels_in(artist)}


@pytest.fixture(scope="module")
def series(hits):
    return hits.similarity(["river", "money"], "month", bootstraps=20)


def test_size_labels_and_counts(hits):
    fit = hits.regress("party", cluster="speaker", permutations=99)
    figure = fit.plot(size=(5, 2), labels={"party": "Party", "Blue": "Blues"}, xlabel="Gap")
    assert list(figure.get_size_inches()) == [5, 2]
    assert {"Party: Green (vs. Blues)", "Gap", f"{len(hits)} hits, 20 clusters"} <= texts(figure)
    assert not any("hits" in text for text in texts(fit.plot(counts=False)))


def test_a_series_shows_its_hits_and_events(series):
    axes = series.plot(events={"2020-03-14": "Lockdown"}, limits=(0, 2)).axes[0]
    assert {"Lockdown", *map(str, series["hits"])} <= texts(axes)
    assert axes.lines[-1].get_xdata()[0] == dates.date2num(np.datetime64("2020-03-14"))
    assert axes.get_ylim()[1] == 2


def test_an_event_on_an_axis_of_years(model, speeches):
    found = model.contexts(speeches.assign(year=np.repeat([1990, 2000, 2010, 2020], 20)), "bank")
    figure = found.similarity("river", "year", bootstraps=0).plot(events=["2001-07-02", 2008])
    places = [line.get_xdata()[0] for line in figure.axes[0].lines[-2:]]
    assert places == pytest.approx([2001.5, 2008], abs=0.01)


def test_drawing_in_the_users_axes(hits, series, tmp_path):
    figure = Figure()
    one, *two, other = figure.subplots(1, 4)
    one.set_title(r"$\alpha$")
    assert series.plot(ax=one, labels={"river": r"$5 or \oops$"}) is figure
    series.plot(ax=two)
    hits.neighbors("party", 2, bootstraps=0).plot(tmp_path / "mine.pdf", ax=other)
    assert {r"$5 or \oops$", "money"} <= texts(one)
    assert one.title.get_parse_math()
    assert [axes.get_title() for axes in two] == ["river", "money"]
    assert len(figure.axes) == len(other.get_yticks()) == 4
    assert b"/Type3" not in (tmp_path / "mine.pdf").read_bytes()


def test_a_pdf_has_real_fonts_however_it_is_saved(series, tmp_path):
    series.plot(tmp_path / "a.pdf").savefig(tmp_path / "b.pdf")
    for content in map(type(tmp_path).read_bytes, tmp_path.iterdir()):
        assert b"/FontFile2" in content
        assert b"/Type3" not in content


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": (600, 400)}, "inches"),
        ({"ax": "left"}, "Matplotlib Axes"),
        ({"events": ["14/03/2020"]}, "no date"),
        ({"events": [1920]}, "far outside"),
    ],
)
def test_refusals(series, options, message):
    with pytest.raises(AlcembedError, match=message):
        series.plot(**options)


def test_events_need_time(hits):
    with pytest.raises(AlcembedError, match="time axis"):
        hits.neighbors(bootstraps=0).plot(events=[2020])
