from datetime import date

import pandas as pd
import pytest

from alcembed import AlcembedError
from alcembed.analysis.search.dates import periods


def label(cells, period="month", date_format=None):
    return list(periods(pd.Series(cells, name="date"), period, date_format))


@pytest.mark.parametrize(
    "cells",
    [
        ["2020-03-04", "2020-03-31"],
        ["04/03/2020", "31/03/2020"],
        ["3/4/2020", "3/31/2020"],
        ["04.03.2020", "31.03.2020 10:15"],
        ["2020/03/04", "31-03-2020"],
        ["4 Mar 2020", "March 31, 2020"],
        ["2020-03-01T00:30:00+02:00", "2020-03-31T23:30:00-05:00"],
        [20200304, 20200331],
        ["2020-03", "March 2020"],
        [date(2020, 3, 4), pd.Timestamp("2020-03-31 23:30", tz="America/Lima")],
    ],
)
def test_spellings(cells):
    assert label(cells) == ["2020-03", "2020-03"]


def test_periods():
    found = [label(["2021-01-02"], name)[0] for name in ("day", "week", "quarter", "half", "year")]
    assert found == ["2021-01-02", "2020-W53", "2021-Q1", "2021-H1", "2021"]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["03/04/2020", "05/06/2020"], "day or the month first"),
        (["13/04/2020", "04/13/2020"], "mixes"),
        ([43900], "no clear date"),
        (["03/04/20"], "no clear date"),
        (["2020-02-30"], "no clear date"),
        ([2020], "names no month"),
    ],
)
def test_nothing_is_guessed(cells, message):
    with pytest.raises(AlcembedError, match=message):
        label(cells)


def test_a_given_format_settles_it():
    assert label(["03/04/20"], date_format="%d/%m/%y") == ["2020-04"]
