from datetime import date

import pandas as pd
import pytest

from alcembed import AlcembedError
from alcembed.analysis.search.dates import periods


def label(cells, period="month", date_format=None, language="en"):
    return list(periods(pd.Series(cells, name="date"), period, date_format, language))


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
        [20200304101500, "20200331T235959Z"],
        ["2020-03", "March 2020"],
        ["04-Mar-20", "31 MAR 20"],
        ["Wed Mar 04 20:19:24 +0000 2020", "Tue, 31 Mar 2020 23:30:00 -0500"],
        ["March 4th, 2020 9:05 PM", "2020年3月31日"],
        pd.to_datetime(["2020-03-01 00:30", "2020-03-31 23:30"]).tz_localize("Asia/Tokyo"),
        pd.Categorical(["2020-03-04", " 2020-03-31 "]),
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
        (["5 marzo 2020"], "no clear date"),
        (["March-April 2020"], "no clear date"),
        (["Mar-20"], "no clear date"),
        ([2020], "names no month"),
    ],
)
def test_nothing_is_guessed(cells, message):
    with pytest.raises(AlcembedError, match=message):
        label(cells)


def test_a_given_format_settles_it():
    assert label(["03/04/20"], date_format="%d/%m/%y") == ["2020-04"]
    assert label(["5 abr 20 10:15"], "day", "%d %b %y %H:%M", "es") == ["2020-04-05"]


@pytest.mark.parametrize(
    ("language", "text", "day"),
    [
        ("es", "5 de marzo de 2020", "2020-03-05"),
        ("es", "05-ene-98", "1998-01-05"),
        ("es", "5 March 2020", "2020-03-05"),
        ("de", "Donnerstag, 5. März 2020", "2020-03-05"),
        ("fr", "1er févr. 2020", "2020-02-01"),
        ("ru", "5 марта 2020 г.", "2020-03-05"),
        ("hu", "2020. március 5.", "2020-03-05"),
        ("cs", "5. listopadu 2020", "2020-11-05"),
        ("hr", "5. listopada 2020.", "2020-10-05"),
        ("tr", "5 MAYIS 2020", "2020-05-05"),
        ("tr", "5 NİSAN 2020", "2020-04-05"),
        ("el", "5 Μαΐου 2020", "2020-05-05"),
        ("ko", "2020년 3월 5일", "2020-03-05"),
        ("vi", "ngày 15 tháng 3 năm 2020", "2020-03-15"),
    ],
)
def test_months_in_the_models_language(language, text, day):
    assert label([text], "day", language=language) == [day]


@pytest.mark.parametrize(
    "cells",
    [[None, "2020-03-04", ""], pd.to_datetime([None, "2020-03-04", None]), [None, 20200304, None]],
)
def test_a_missing_date_has_no_period(cells):
    assert label(cells) == [None, "2020-03", None]
