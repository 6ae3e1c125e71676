"""What one wiki calls its files, categories, templates and magic words."""

import csv
from collections.abc import Iterable
from functools import cache
from pathlib import Path

TABLE = Path(__file__).with_name("mediawiki_names.tsv")

# The column of the table for each namespace number.
_COLUMNS = {-2: "file", 6: "file", 10: "template", 14: "category"}

Names = dict[str, set[str]]
Namespaces = tuple[tuple[int, str], ...]


def canonical(name: str) -> str:
    """One spelling for the names that MediaWiki takes to be the same."""
    # Turkish İ folds to i plus a combining dot. Direction marks slip into right-to-left names.
    name = name.replace("İ", "i").replace("_", " ").strip("\u200e\u200f")
    return " ".join(name.casefold().split())


@cache
def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


def known_codes() -> set[str]:
    return {row["code"] for row in read_table(TABLE)}


def names_for(language: str, namespaces: Iterable[tuple[int, str]] = ()) -> Names:
    """By column of the table: English names, the language's, and those that its dump declares."""
    rows = [row for row in read_table(TABLE) if row["code"] in ("en", language)]
    names = {
        column: {name for row in rows for name in row[column].split("|") if name}
        for column in rows[0]
        if column != "code"
    }
    for number, name in namespaces:
        if number in _COLUMNS:
            names[_COLUMNS[number]].add(canonical(name))
    return names
