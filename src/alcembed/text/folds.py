"""The rows of `spellings.tsv`, each of which replaces one spelling by another.

A row names languages, scripts or `all`. `from` and `to` list their items in the same order, and an
empty `to` deletes. `after` and `before` are regular expressions for what must precede and follow.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

from alcembed.text.language_rows import rows_for

Step = Literal["compatibility", "look-alike", "spelling", "look-up"]


@dataclass(frozen=True)
class Fold:
    source: str
    target: str
    after: str = ""
    before: str = ""

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        # With the fixed text first, the search is many times faster.
        source = re.escape(self.source)
        return re.compile(f"{source}(?<={self.after}{source})(?={self.before})")

    def apply(self, text: str) -> str:
        # A search for one character is the fastest of all, and most folds end here.
        if not all(character in text for character in self.source):
            return text
        if not self.after and not self.before:
            return text.replace(self.source, self.target)
        # A text starts as any line does.
        return self._pattern.sub(self.target, f"\n{text}")[1:]


@cache
def folds_of(language: str, step: Step) -> tuple[Fold, ...]:
    folds = []
    for row in rows_for("spellings.tsv", language):
        if row["step"] == step:
            sources = row["from"].split(" ")
            targets = row["to"].split(" ") if row["to"] else [""] * len(sources)
            pairs = zip(sources, targets, strict=True)
            folds += [Fold(*pair, row["after"], row["before"]) for pair in pairs]
    return tuple(folds)


def apply_folds(text: str, folds: Iterable[Fold]) -> str:
    for fold in folds:
        text = fold.apply(text)
    return text
