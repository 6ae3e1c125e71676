"""The word inside a token that also holds an article or an ending, by `joined_forms.tsv`.

Pronouns, prepositions and conjunctions that are joined in the same way count as articles.
"""

import re
from functools import cache

from alcembed.text.language_rows import rows_for


def behind_articles(tokens: list[str], language: str) -> dict[int, str]:
    """The word in each token that starts with an article: `unione` in `dell'unione`."""
    return _words(tokens, _pattern(language, "article", "(?:{}){{1,3}}(?P<word>.+)"))


def before_endings(tokens: list[str], language: str) -> dict[int, str]:
    """The word in each token that has an ending after a sign: `türkiye` in `türkiye'de`."""
    return _words(tokens, _pattern(language, "ending", "(?P<word>.{{1,50}}?)(?:{})"))


@cache
def _pattern(language: str, part: str, frame: str) -> re.Pattern[str] | None:
    rows = rows_for("joined_forms.tsv", language)
    forms = [row["pattern"] for row in rows if row["part"] == part]
    return re.compile(frame.format("|".join(forms))) if forms else None


def _words(tokens: list[str], pattern: re.Pattern[str] | None) -> dict[int, str]:
    if pattern is None:
        return {}
    found = ((i, pattern.fullmatch(token)) for i, token in enumerate(tokens) if not token.isalpha())
    return {i: match["word"] for i, match in found if match}
