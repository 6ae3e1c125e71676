"""The words that a template in a sentence shows, by the table `inline_templates.tsv`.

A row's pattern is text with fields in braces. A field is the name or number of an argument, or a
rule of `_RULES`; `{2|1}` is the first of the two that is not empty. `¶` ends a paragraph. In a
name, `#` stands for a leading numeral, which is then the field `{numeral}`.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from alcembed.text.markup.expressions import PREFORMATTED, TITLE
from alcembed.text.markup.links import LANGUAGE_CODE
from alcembed.text.markup.names import Names, canonical, read_table

TABLE = Path(__file__).with_name("inline_templates.tsv")

Render = Callable[[str], str]

_MAX_NAME = 100
_MAX_LINE_BREAKS = 3
_FIELD = re.compile(r"\{([^{}]+)\}")
# An argument runs to the next bar that is not inside a link.
_ARGUMENT = re.compile(r"\|((?:[^|\[]++|\[\[[^\[\]]*+\]\]|\[)*+)")
_KEY = re.compile(r"([^=\[<{]*+)=")
_NUMBER = re.compile(r"[-−+]?[.,]?\d[\d\s.,/+]*+")
# A number and a unit make a measurement, whatever a wiki calls the template.
UNIT = "(?:[kcm]?m(?:2|3|²|³)?|km/h|mph|mi|sqmi|ft|ha|acre|kg|lb|(?:°)?[CF]|км|м|см|кг|га)"
_MEASUREMENT = re.compile(rf"[^|]*+\|\s*+{_NUMBER.pattern}\|\s*+{UNIT}\s*+(?:\||\Z)")
_NUMERAL = re.compile(r"\d++|[ivx]++")
_LINE_INDENT = re.compile(f"^[:{PREFORMATTED} ]++", re.M)
_RANGE_WORD = re.compile(r"(to|and|or|by|x|×|-|–|\+/-|±)(?:\(-\))?,?")


def _quantity(values: list[str]) -> str:
    """`12|km|mi` is 12 km, `3|to|5|m|ft` is 3 to 5 m, and `6|ft|2|in|m` is 6 ft 2 in."""
    words = values[:1]
    position = 1
    while position < len(values):
        word, following = values[position], values[position + 1 : position + 3]
        if following and (joint := _RANGE_WORD.fullmatch(word)):
            words += [joint[1], following[0]]
        elif len(following) == 2 and _NUMBER.fullmatch(following[0]):
            words += [word, following[0]]
        else:
            words.append(word)
            break
        position += 2
    return " ".join(words)


def _fraction(values: list[str]) -> str:
    *whole, numerator, denominator = values if len(values) > 1 else ["1", *values]
    return " ".join([*whole, f"{numerator}/{denominator}"])


def _title(values: list[str]) -> str:
    """A link to another language has the code after the title or, in its older form, before."""
    is_code = [bool(LANGUAGE_CODE.fullmatch(value)) for value in values[:2]]
    return values[1] if is_code == [True, False] else values[0]


_RULES: dict[str, Callable[[list[str]], str]] = {
    "last": lambda values: values[-1],
    "words": " ".join,
    "joined": "".join,
    "quantity": _quantity,
    "fraction": _fraction,
    "title": _title,
}


def _arguments(body: str) -> dict[str, str]:
    """Each argument under its name or its number."""
    arguments = {}
    position = 0
    for argument in _ARGUMENT.findall(body) if "[" in body else body.split("|")[1:]:
        if "=" in argument and (key := _KEY.match(argument)):
            arguments[key[1].strip().lower()] = argument[key.end() :].strip()
        else:
            position += 1
            arguments[str(position)] = argument.strip()
    return arguments


def _field(choices: list[str], arguments: dict[str, str]) -> str:
    for choice in choices:
        if choice in _RULES:
            if values := [value for key, value in arguments.items() if value and key.isdecimal()]:
                return _RULES[choice](values)
        elif value := arguments.get(choice):
            return value
    return ""


class _Wording:
    """A row's pattern, taken apart once."""

    def __init__(self, pattern: str) -> None:
        self._is_quotation = pattern.startswith("¶")
        self._start, *rest = _FIELD.split(pattern.replace("¶", "\n\n"))
        self._fields = [(rest[n].split("|"), rest[n + 1]) for n in range(0, len(rest), 2)]

    def render(self, body: str) -> str:
        if not self._is_quotation and body.count("\n") > _MAX_LINE_BREAKS:
            return ""  # an infobox that shares the name on this wiki
        arguments = _arguments(body)
        words = self._start
        for choices, following in self._fields:
            words += _field(choices, arguments) + following
        # A quotation's indented lines are verse, not lists or code.
        return _LINE_INDENT.sub("", words) if self._is_quotation else words.strip(" ")


_QUANTITY = _Wording("{quantity}").render


def _function_argument(body: str) -> str:
    return _arguments("|" + body.partition(":")[2]).get("1", "")


class InlineTemplates:
    """One wiki's inline templates. Its own rows of the table win over those for all languages."""

    def __init__(self, language: str, names: Names) -> None:
        self._names = names
        self._patterns = {
            name: row["pattern"]
            for wanted in ("*", language)
            for row in read_table(TABLE)
            if wanted in row["languages"].split()
            for name in row["names"].split("|")
        }
        self._by_name = lru_cache(maxsize=1 << 16)(self._look_up)

    def find(self, opening: str) -> Render | None:
        """How to render the template whose text starts so, or None if it shows no words."""
        render = self._by_name(opening[:_MAX_NAME].partition("|")[0])
        if render is None and _MEASUREMENT.match(opening):
            return _QUANTITY
        return render

    def _look_up(self, written: str) -> Render | None:
        name = canonical(written)
        if name in self._names["title"]:
            return _Wording(TITLE).render
        prefix, colon, rest = name.partition(":")
        if colon and prefix.strip() in self._names["formatting"]:
            return _function_argument
        if colon and prefix.strip() in self._names["template"]:
            name = rest.strip()
        family, dash, _ = name.partition("-")
        pattern = self._patterns.get(name) or self._patterns.get(f"{family}{dash}*")
        if not pattern and (numeral := _NUMERAL.match(name)):
            pattern = self._patterns.get(f"#{name[numeral.end() :]}", "")
            pattern = pattern.replace("{numeral}", numeral[0].upper())
        return _Wording(pattern).render if pattern else None
