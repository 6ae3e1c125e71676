"""Reading the tables of this folder whose rows each hold for some languages."""

import csv
import re
from functools import cache
from pathlib import Path

from alcembed.languages import LANGUAGES

# Invisible characters and lone marks are written by their number.
_ESCAPE = re.compile(r"\\u([0-9a-f]{4})")


@cache
def rows_for(table: str, language: str) -> list[dict[str, str]]:
    """The rows whose `languages` name this language, its script, or `all`."""
    names = {"all", language, LANGUAGES[language].script if language in LANGUAGES else ""}
    text = Path(__file__).with_name(table).read_text("utf-8")
    lines = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text).split("\n")
    rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    return [row for row in rows if names.intersection(row["languages"].split())]
