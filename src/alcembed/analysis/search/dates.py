"""Dates as people write them, and the periods that they fall in."""

import re
from collections.abc import Callable
from datetime import date, datetime

import pandas as pd

from alcembed.errors import AlcembedError

PERIODS: dict[str, Callable[[date], str]] = {
    "day": lambda day: day.isoformat(),
    "week": lambda day: "{}-W{:02}".format(*day.isocalendar()[:2]),
    "month": lambda day: f"{day.year}-{day.month:02}",
    "quarter": lambda day: f"{day.year}-Q{(day.month + 2) // 3}",
    "half": lambda day: f"{day.year}-H{(day.month + 5) // 6}",
    "year": lambda day: str(day.year),
}

_YEAR_LAST = re.compile(r"(\d\d?)[./-] ?(\d\d?)[./-] ?(\d{4})(?!\d)")
_FULL_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?:\d{4})?(?!\d)")
_REMEDY = "Write dates as 2020-03-31, or give their form (--date-format or date_format=, %d/%m/%Y)."


def periods(column: pd.Series, period: str, date_format: str | None) -> pd.Series:
    """Each date's period, as a label that sorts in time. A time zone never moves the date."""
    cells = column.dropna().unique()
    written = {cell: str(cell).strip().removesuffix(".0") for cell in cells}
    texts = [text for text in written.values() if text]
    day_first = not date_format and _has_day_first(texts, str(column.name))
    labels = {}
    for cell, text in written.items():
        if not text:
            continue
        try:
            if isinstance(cell, date):
                days = [cell.date() if isinstance(cell, datetime) else cell]
            elif date_format:
                days = [datetime.strptime(text, date_format).date()]
            else:
                days = _earliest_and_latest(text, day_first)
        except (ValueError, OverflowError, re.error) as error:
            raise AlcembedError(
                f"Column {column.name!r} has {text[:40]!r}, which is no clear date. {_REMEDY}"
            ) from error
        labels[cell] = PERIODS[period](days[0])
        if labels[cell] != PERIODS[period](days[-1]):
            raise AlcembedError(
                f"Column {column.name!r} has {text!r}, which names no {period}. "
                "Choose a longer period."
            )
    return column.astype(object).map(labels)


def _earliest_and_latest(text: str, day_first: bool) -> list[date]:
    if not _FULL_YEAR.search(text):
        raise ValueError("no year of four digits")
    span = pd.Period(_YEAR_LAST.sub(r"\3-\2-\1" if day_first else r"\3-\1-\2", text))
    return [date(day.year, day.month, day.day) for day in (span.asfreq("D", end) for end in "SE")]


def _has_day_first(texts: list[str], name: str) -> bool:
    """Whether 03/04/2020 is in April, judged by the column's dates that can only be one."""
    pairs = {
        text: (int(found[1]), int(found[2]))
        for text in texts
        if (found := _YEAR_LAST.search(text)) and int(found[1]) != int(found[2])
    }
    day_first = next((text for text, pair in pairs.items() if pair[0] > 12), None)
    month_first = next((text for text, pair in pairs.items() if pair[1] > 12), None)
    if day_first and month_first:
        raise AlcembedError(f"Column {name!r} mixes {day_first!r} with {month_first!r}. {_REMEDY}")
    if pairs and not (day_first or month_first):
        raise AlcembedError(
            f"Column {name!r}: {next(iter(pairs))!r} may have the day or the month first. {_REMEDY}"
        )
    return bool(day_first)
