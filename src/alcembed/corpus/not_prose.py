"""Signs that a corpus is not running text, on which no embedding can be good."""

import re
from pathlib import Path

_PLACES_SAMPLED = 256
_BYTES_A_PLACE = 4096
_MARKUP = re.compile(r"</[a-zA-Z][\w:]*>|<[a-zA-Z][\w:]*(?: +[\w:-]+=[^<>]*| ?/)>|<br>|&#?\w{2,6};")
# Shorter than any sentence, even in a script without spaces.
_LONGEST_TOKEN = 12


def signs_of_not_prose(text: Path) -> list[str]:
    """A sentence for each sign in a file of a paragraph a line, with what to do about it."""
    lines = _sample(text)
    shares = {
        "Most lines hold a single token, so words have no context. "
        "Join the tokens of each paragraph with spaces.": sum(
            len(line.split()) == 1 and (len(line) <= _LONGEST_TOKEN or line.isascii())
            for line in lines
        ),
        "Most lines are columns parted by tabs, as in a table or a tagged corpus. "
        "Keep only the text.": sum(line.count("\t") >= 2 for line in lines),
        "Most lines are JSON, whose keys are read as words. Give the file the suffix .jsonl.": sum(
            line.startswith('{"') for line in lines
        ),
    }
    signs = [sign for sign, count in shares.items() if 2 * count > len(lines)]
    # An article about HTML has a few tags. A scraped page has one in every few sentences.
    if 1000 * sum(len(_MARKUP.findall(line)) for line in lines) > 2 * sum(map(len, lines)):
        signs.append(
            "HTML or XML is left in the text, and its tags are read as words. Remove them."
        )
    return signs


def _sample(text: Path) -> list[str]:
    size = text.stat().st_size
    lines = []
    with text.open("rb") as file:
        for start in range(0, size, max(size // _PLACES_SAMPLED, _BYTES_A_PLACE)):
            file.seek(start)
            found = file.read(_BYTES_A_PLACE).decode(errors="ignore").splitlines()
            # The first and the last are cut, and may look like tokens.
            lines += found[1:-1] if len(found) > 4 else [" ".join(found)]
    return lines
