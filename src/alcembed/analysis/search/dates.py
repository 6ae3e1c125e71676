"""Dates as people write them, and the periods that they fall in."""

import re
from collections.abc import Callable
from datetime import date, datetime
from functools import cache

import icu
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import regex

from alcembed.errors import AlcembedError

PERIODS: dict[str, Callable[[date], str]] = {
    "day": lambda day: day.isoformat(),
    "week": lambda day: "{}-W{:02}".format(*day.isocalendar()[:2]),
    "month": lambda day: f"{day.year}-{day.month:02}",
    "quarter": lambda day: f"{day.year}-Q{(day.month + 2) // 3}",
    "half": lambda day: f"{day.year}-H{(day.month + 5) // 6}",
    "year": lambda day: str(day.year),
}

_TIME = r"[T ]?\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp]\.?[Mm]\.?)?(?:Z| ?[+-]\d\d:?\d\d)?"
_COMPACT = r"^\d{8}T?\d{6}Z?$"
_GAP = r"(?:[./年月년월-]| tháng| năm) ?"
_YEAR_FIRST = re.compile(rf"(?<!\d)([12]\d\d\d){_GAP}(\d\d?){_GAP}(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(rf"(?<!\d)(\d\d?){_GAP}(\d\d?){_GAP}([12]\d\d\d)(?!\d)")
_FULL_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?:\d{4})?(?!\d)")
_EXCEL = re.compile(r"(\d\d?)[-. ]+\D+[-. ](\d\d)")
_REMEDY = "Write dates as 2020-03-31, or give their form (--date-format or date_format=, %d/%m/%Y)."


def periods(
    column: pd.Series, period: str, date_format: str | None, language: str = "en"
) -> pd.Series:
    """Each date's period, as a label that sorts in time. A time zone never moves the date."""
    codes, texts, examples = _distinct_days(column)
    if pd.api.types.infer_dtype(column) in ("date", "datetime", "datetime64"):
        date_format = None
    day_first = not date_format and _has_day_first(texts, str(column.name))
    labels: list[str | None] = []
    for text, example in zip(texts, examples, strict=True):
        try:
            if not example:
                days = []
            elif date_format:
                days = [_by_format(example, date_format, language)]
            else:
                days = _earliest_and_latest(text, day_first, language)
        except (ValueError, OverflowError, re.error) as error:
            raise AlcembedError(
                f"Column {column.name!r} has {example[:40]!r}, which is no clear date. {_REMEDY}"
            ) from error
        if len(found := set(map(PERIODS[period], days))) > 1:
            raise AlcembedError(
                f"Column {column.name!r} has {example!r}, which names no {period}. "
                "Choose a longer period."
            )
        labels.append(found.pop() if found else None)
    # A missing date has the code -1.
    return pd.Series([*labels, None], dtype=object).take(codes).set_axis(column.index)


def _distinct_days(column: pd.Series) -> tuple[np.ndarray, list[str], list[str]]:
    """Each row's day as a code, and each day without its time and as in one of its rows."""
    if column.dtype.kind == "M":
        codes, days = pd.factorize(pd.DatetimeIndex(column).tz_localize(None).normalize())
        texts = [day.isoformat() for day in days.date]
        return codes, texts, texts
    if pd.api.types.infer_dtype(column) != "string":
        codes, cells = pd.factorize(column)
        column = pd.Series([*(str(cell).removesuffix(".0") for cell in cells), None]).take(codes)
    cells = pc.utf8_trim_whitespace(pa.array(column, pa.large_string(), from_pandas=True))
    is_compact = pc.match_substring_regex(cells, _COMPACT)
    timeless = pc.if_else(
        is_compact,
        pc.utf8_slice_codeunits(cells, 0, 8),
        pc.replace_substring_regex(cells, _TIME, ""),
    )
    codes, days = pd.factorize(timeless.to_pandas())
    rows = np.zeros(len(days) + 1, dtype=np.int64)
    rows[codes] = np.arange(len(codes))
    return codes, days.tolist(), cells.take(rows[:-1]).to_pylist()


def _by_format(text: str, date_format: str, language: str) -> date:
    if re.search("%[bB]", date_format):
        # strptime knows only the English names.
        names, months = _month_names(language)
        text = names.sub(lambda found: f"{months[found[1]]:02}", _fold(text))
    return datetime.strptime(text, re.sub(r"%[bB]\.?", "%m", date_format)).date()


def _earliest_and_latest(text: str, day_first: bool, language: str) -> list[date]:
    if found := _YEAR_FIRST.search(text):
        return [date(*map(int, found.groups()))]
    if found := _YEAR_LAST.search(text):
        first, second, year = map(int, found.groups())
        return [date(year, second, first) if day_first else date(year, first, second)]
    names, months = _month_names(language)
    named = {months[name] for name in names.findall(_fold(text))}
    if len(named) == 1 and (found := _EXCEL.fullmatch(text)):
        # Documents are not from the future.
        year = date.today().year - (date.today().year - int(found[2])) % 100
        return [date(year, named.pop(), int(found[1]))]
    if not (found := _FULL_YEAR.search(text)) or len(named) > 1:
        raise ValueError("no year of four digits, or two months")
    if named:
        if others := re.findall(r"\d+", text.replace(found[0], " ", 1)):
            [day] = others
            return [date(int(found[0]), named.pop(), int(day))]
        text = f"{found[0]}-{named.pop():02}"
    span = pd.Period(text)
    return [date(day.year, day.month, day.day) for day in (span.asfreq("D", end) for end in "SE")]


def _fold(text: str) -> str:
    """Lower case, in which Turkish has one i too."""
    return text.replace("İ", "i").casefold().replace("ı", "i")


@cache
def _month_names(language: str) -> tuple[regex.Pattern[str], dict[str, int]]:
    """The names in all their forms, in English and then in the language, which wins a clash."""
    months: dict[str, int] = {}
    for code in ("en", "en_GB", language):
        symbols = icu.DateFormatSymbols(icu.Locale(f"{code}@calendar=gregorian"))
        forms = [
            (_fold(name).rstrip("."), month)
            for context in (symbols.FORMAT, symbols.STANDALONE)
            for width in (symbols.WIDE, symbols.ABBREVIATED)
            for month, name in enumerate(symbols.getMonths(context, width), start=1)
        ]
        months |= {name: month for name, month in forms if not re.search(r"\d", name)}
    names = regex.compile(r"(?<![\p{L}\p{M}])(\L<names>)(?![\p{L}\p{M}])\.?", names=months)
    return names, months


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
