"""The languages of `config/languages.tsv`, and finding the one that a user means."""

import csv
import difflib
import re
from dataclasses import dataclass

from alcembed.errors import AlcembedError
from alcembed.installation import workflow_root


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    database: str
    script: str
    tokenizer: str
    min_count: int


def _read_table() -> dict[str, Language]:
    path = workflow_root() / "config" / "languages.tsv"
    with path.open(encoding="utf-8-sig", newline="") as table:
        rows = list(csv.reader(table, delimiter="\t"))[1:]
    return {
        code: Language(code, name, database, script, tokenizer, int(min_count))
        for code, name, database, script, tokenizer, min_count in filter(any, rows)
    }


LANGUAGES = _read_table()

# Standard tags, country codes and common names that are not the table's own.
_OTHER_NAMES = {
    "bho": "bh",
    "cn": "zh",
    "cz": "cs",
    "dk": "da",
    "farsi": "fa",
    "fil": "tl",
    "filipino": "tl",
    "gr": "el",
    "gsw": "als",
    "iw": "he",
    "jp": "ja",
    "kr": "ko",
    "mandarin": "zh",
    "nb": "no",
    "ua": "uk",
}


def language_code(text: object) -> str:
    """A code as Wikipedia spells it, whether or not the table has it."""
    # YAML 1.1 reads an unquoted `no` as false.
    return "no" if text is False else str(text).strip().lower()


def find_language(text: object) -> Language:
    """The language with this code, in any letter case."""
    code = language_code(text)
    if code in LANGUAGES:
        return LANGUAGES[code]
    guesses = " or ".join(f"`{guess.code}` ({guess.name})" for guess in _similar_to(code))
    hint = f"Did you mean {guesses}? " if guesses else ""
    raise AlcembedError(f"Unknown language `{text}`. {hint}`alcembed languages` lists the codes.")


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.lower())


def _similar_to(text: str) -> list[Language]:
    """The languages that `text` may stand for, by the surest kind of likeness that fits any."""
    stem = re.split("[-_.]", text.removesuffix("wiki"))[0]
    if (code := _OTHER_NAMES.get(stem, stem)) in LANGUAGES:
        return [LANGUAGES[code]]
    by_name = {language.name.lower(): language for language in LANGUAGES.values()}
    if text in by_name:
        return [by_name[text]]
    if words := set(_words(text)):
        named = [language for name, language in by_name.items() if words <= set(_words(name))]
        if named:
            return named
    spellings = by_name | LANGUAGES
    return [spellings[match] for match in difflib.get_close_matches(text, spellings, cutoff=0.75)]
