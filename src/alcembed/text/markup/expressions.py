"""Regular expressions over the UTF-8 bytes of many pages at once.

PCRE2 compiles a pattern to machine code, and scans several times as fast as Python's `re`. It
sees bytes, so `\\s`, `\\w` and classes in brackets are ASCII only. What needs Unicode or a table
is picked out by a pattern and handed to a Python function.
"""

import re
from collections.abc import Callable, Iterable
from functools import wraps

import pcre2

# Marks that stand in the text while its markup is removed. XML cannot hold these characters.
PAGE_END = "\x00"
TITLE = "\x01"  # for the page's title
REFERENCES = "\x02"  # for the heading of a section of references
GAP = "\v"  # where a template or a footnote was; it counts as white space
PREFORMATTED = "\f"  # for the space that starts a line in the source; white space too
_CUT = b"\x03"

# PCRE2 gives up after ten million steps in one match, which no page of Wikipedia's size takes.
TooManySteps = pcre2.LibraryError


def any_of(characters: Iterable[str]) -> str:
    """Stands in for a class in brackets, which cannot hold a character of several bytes."""
    return f"(?:{'|'.join(map(re.escape, characters))})"


# All that Python takes for white space, but the line's end.
WIDE_SPACE = (
    r"(?:\xc2[\x85\xa0]|\xe1\x9a\x80|\xe2\x80[\x80-\x8a\xa8\xa9\xaf]|\xe2\x81\x9f|\xe3\x80\x80)"
)
SPACE = rf"(?:[ \t\r{GAP}{PREFORMATTED}]|{WIDE_SPACE})"


def on_text(function: Callable[[str], str]) -> Callable[[bytes], bytes]:
    @wraps(function)
    def on_bytes(encoded: bytes) -> bytes:
        return function(encoded.decode()).encode()

    return on_bytes


class Pattern:
    """No negated class matches `PAGE_END`, so that broken markup never reaches the next page."""

    def __init__(self, source: str) -> None:
        self._compiled = pcre2.compile(source.replace("[^", r"[^\x00").encode())
        numbers = range(1, self._compiled.groups + 1) or [0]
        self._fields = len(numbers)
        self._cut_out = _CUT + b"".join(b"${%d}%s" % (number, _CUT) for number in numbers)

    def sub(self, replacement: str, text: bytes) -> bytes:
        """In the replacement, `$1` is a group, and `$*MARK` is the `x` of a `(*:x)` on the way."""
        return self._compiled.sub(replacement.encode(), text)

    def split(self, text: bytes) -> list[bytes]:
        """The text between the matches, with each match, or else each of its groups, in turn."""
        marked, count = self._compiled.subn(self._cut_out, text)
        # `find` uses vector instructions between the cuts, and `bytes.split` does not.
        pieces, start = [], 0
        for _ in range(count * (self._fields + 1)):
            end = marked.find(_CUT, start)
            pieces.append(marked[start:end])
            start = end + 1
        return [*pieces, marked[start:]]

    def map(self, function: Callable[..., bytes], text: bytes) -> bytes:
        """Replace each match by a function of it, or of its groups if it has any."""
        pieces, step = self.split(text), self._fields + 1
        joined = [b""] * (2 * (len(pieces) // step) + 1)
        joined[::2] = pieces[::step]
        joined[1::2] = map(function, *(pieces[field::step] for field in range(1, step)))
        return b"".join(joined)

    def map_lines(self, function: Callable[[str], str], text: bytes) -> bytes:
        """Replace each line that has a match by a function of it."""
        pieces: list[bytes] = []
        done = 0
        while found := self._compiled.search(text, done):
            start = text.rfind(b"\n", 0, found.start()) + 1
            end = text.index(b"\n", found.start())
            pieces += text[done:start], function(text[start:end].decode()).encode()
            done = end
        return b"".join([*pieces, text[done:]])
