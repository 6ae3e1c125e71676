"""Reading word-similarity and analogy files, as published or as saved from a spreadsheet."""

import math
import re
import unicodedata
from collections import Counter
from pathlib import Path

from alcembed.documents.delimited import SEPARATORS, split_rows
from alcembed.documents.small_text import read_small_text
from alcembed.errors import AlcembedError

MOST_BYTES = 20_000_000
# A title and a header may stand above the first pair.
MOST_LEADING_LINES = 5
# What stands in the place of a first pair's rating, and is not the name of a column.
_BAD_RATING = re.compile(r"\W*|n/?a|nan|null|-?inf(inity)?|#.*|.*\d[.,]\d.*", re.IGNORECASE)

Row = tuple[int, list[str]]


def read_pairs(path: Path) -> tuple[list[tuple[str, str]], list[float]]:
    """The first two columns of words, and the rating: the first column of numbers after them."""
    rows = _read_rows(path)
    first, second, rating = _pair_columns(path, rows)
    pairs: list[tuple[str, str]] = []
    ratings: list[float] = []
    past_header = False
    for position, (line, cells) in enumerate(rows):
        left, right, cell = (cells[c] if c < len(cells) else "" for c in (first, second, rating))
        leading = not pairs and not past_header and position < MOST_LEADING_LINES
        if left and right and (value := _number(cell)) is not None:
            pairs.append((left.rstrip(".") or left, right.rstrip(".") or right))
            ratings.append(value)
        elif leading and not (left and right and _BAD_RATING.fullmatch(cell)):
            past_header = bool(left and right) and len(cells) == len(rows[-1][1])
        else:
            raise _bad_line(path, line, cells, "two words and a rating")
    return pairs, ratings


def read_analogies(path: Path) -> tuple[list[list[str]], list[str]]:
    """Each question's four words, and the name of each question's section."""
    questions: list[list[str]] = []
    sections: list[str] = []
    section = ""
    for position, (line, cells) in enumerate(_read_rows(path)):
        filled = [cell for cell in cells if cell]
        if filled[0].startswith(":"):
            if not section and len(questions) == 1:
                # One line above the first section is a title or a header.
                questions.clear()
                sections.clear()
            section = " ".join(filled).removeprefix(":").strip()
        elif len(filled) == 4:
            questions.append(filled)
            sections.append(section)
        elif questions or section or position >= MOST_LEADING_LINES:
            raise _bad_line(path, line, cells, "four words, or `: section`")
    if not questions:
        raise AlcembedError(f"{path} has no analogies. Each line should have four words.")
    return questions, sections


def _read_rows(path: Path) -> list[Row]:
    """The cells of each line that is neither empty nor a `#` comment, with the line's number."""
    text = read_small_text(path, MOST_BYTES).splitlines()
    lines = ["" if line.lstrip(' "').startswith("#") else line for line in text]
    filled = [line for line in lines if line.strip(SEPARATORS + ' "\xa0')]
    # The separator parts most lines into three cells or more. A comma may be a decimal one.
    marks = sorted(SEPARATORS, key=",".__eq__)
    parting = (m for m in marks if 2 * sum(line.count(m) >= 2 for line in filled) >= len(filled))
    if (separator := next(parting, None)) is None:
        separator, lines = " ", [" ".join(line.split()) for line in lines]
    width = filled[-1].count(separator) + 1 if filled else 0
    rows = split_rows(path, lambda: lines, separator, width)
    return [(line, [cell.strip() for cell in cells]) for line, cells in rows]


def _pair_columns(path: Path, rows: list[Row]) -> tuple[int, int, int]:
    numbers: Counter[int] = Counter()
    words: Counter[int] = Counter()
    for _, cells in rows:
        for column, cell in enumerate(cells):
            if cell:
                (words if _number(cell) is None else numbers)[column] += 1
    columns = sorted(c for c, filled in (numbers + words).items() if 2 * filled >= len(rows))
    of_words = [column for column in columns if words[column] > numbers[column]]
    of_numbers = [column for column in columns if column not in of_words]
    if len(of_words) < 2 or not of_numbers:
        raise AlcembedError(
            f"{path} is not a similarity file. Each line should have two words and a rating."
        )
    # Numbers before the words are row labels, unless there are no others.
    after = [column for column in of_numbers if column > of_words[1]]
    return of_words[0], of_words[1], after[0] if after else of_numbers[-1]


def _number(cell: str) -> float | None:
    try:
        value = float(unicodedata.normalize("NFKC", cell).replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _bad_line(path: Path, line: int, cells: list[str], expected: str) -> AlcembedError:
    shown = " ".join(cells).strip()[:60]
    return AlcembedError(f"{path}, line {line}: expected {expected}, but found {shown!r}.")
