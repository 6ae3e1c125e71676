"""Script conversion markup, `-{...}-`, as the Chinese, Serbian and Kazakh Wikipedias use it."""

import re

from alcembed.text.markup.expressions import Pattern, on_text

_MAX_DEPTH = 3
_CONVERSION = Pattern(r"-\{([^{}]*+)\}-")
_FLAGS = re.compile(r"\s*+([A-Za-z;\s-]*+)\|")
_CHOICE = re.compile(r"(?:^|;|=>)\s*+([a-z]{2,3}(?:-[A-Za-z]{2,4})?)\s*+:([^;]*+)")
# Traditional Chinese first, as the tokenizer's default script. Otherwise the first given.
_PREFERRED = ("zh-hant", "zh-tw", "zh-hk", "zh-mo", "sr-ec", "sr-cyrl")
# These flags define or remove a rule, or set the title, and show nothing.
_SILENT_FLAGS = {"H", "T", "-", "N"}


@on_text
def _shown(body: str) -> str:
    if flags := _FLAGS.match(body):
        if _SILENT_FLAGS & {flag.strip() for flag in flags[1].split(";")}:
            return ""
        body = body[flags.end() :]
    choices = {code.lower(): text.strip() for code, text in _CHOICE.findall(body)}
    preferred = (choices[code] for code in _PREFERRED if code in choices)
    return next(preferred, next(iter(choices.values()), body))


def choose_variants(text: bytes) -> bytes:
    for _ in range(_MAX_DEPTH):
        text, before = _CONVERSION.map(_shown, text), text
        if len(text) == len(before):
            break
    return text
