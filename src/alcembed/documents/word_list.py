"""A file of words, such as a stop list."""

import re
from pathlib import Path

from alcembed.documents.delimited import read_delimited
from alcembed.documents.formats import FORMATS, ReadOptions, suffix_of
from alcembed.documents.small_text import read_small_text

MOST_BYTES = 20_000_000
MOST_LEADING_LINES = 5
# Snowball's lists explain each word after a bar. A hashtag is no comment.
_COMMENT = re.compile(r"(?:^|\s)(?:\||#+(?:\s|$)|//).*")
_ENTRY = re.compile(r'[^\s,;|"][^\t,;|"]*')
# R names a vector's column x.
_HEADER = re.compile(r"x|(stop[-_ ]?)?(word|term|token)s?", re.IGNORECASE)


def read_word_list(path: Path) -> list[str]:
    """A table's column of words, or words parted by line ends, spaces, commas or semicolons."""
    lines = [_COMMENT.sub("", line) for line in read_small_text(path, MOST_BYTES).splitlines()]
    rows = [[entry.strip() for entry in _ENTRY.findall(line)] for line in lines if line.strip()]
    top = (entry for row in rows[:-1][:MOST_LEADING_LINES] for entry in row)
    if FORMATS.get(suffix_of(path)) == "delimited" and (
        name := next(filter(_HEADER.fullmatch, top), None)
    ):
        _, names, table = read_delimited(path, name, ReadOptions.encoding)
        return [row[names.index(name)].strip() for row in table]
    entries = [entry for row in rows for entry in row]
    # Among single words, a phrase or a title stays whole, so that its parts are not listed.
    if 2 * sum(" " not in entry for entry in entries) > len(entries):
        return entries
    return " ".join(entries).split()
