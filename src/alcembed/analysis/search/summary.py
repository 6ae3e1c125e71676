"""What a search found and what it left out."""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np

from alcembed.analysis.search.contexts import Contexts

_LISTED = 10


@dataclass(frozen=True, repr=False)
class Summary:
    """`coverage` is the share of the context words, in all hits found, that the model knows."""

    hits: int
    documents: int
    forms: dict[str, int]
    near_misses: dict[str, int]
    unmatched: list[str]
    dropped: dict[str, int]
    coverage: float
    unknown_words: dict[str, int]

    @classmethod
    def of(
        cls, found: Contexts, near_misses: dict[str, int], unmatched: list[str], overlapping: int
    ) -> Self:
        corpus = found.corpus
        forms = Counter(filter(None, found.forms(np.arange(len(found)))))
        counts = np.bincount(found.types, minlength=len(corpus.types))
        unknown = np.flatnonzero((corpus.word_ids < 0) & (counts > 0))
        return cls(
            hits=len(found),
            documents=len(np.unique(found.documents)),
            forms=dict(forms.most_common()),
            near_misses=near_misses,
            unmatched=unmatched,
            dropped={"overlapping another hit": overlapping} if overlapping else {},
            coverage=float(1 - counts[unknown].sum() / max(counts.sum(), 1)),
            unknown_words=dict(
                Counter({corpus.types[i]: int(counts[i]) for i in unknown}).most_common()
            ),
        )

    def __repr__(self) -> str:
        unknown = f" It lacks: {_listed(self.unknown_words)}" if self.unknown_words else ""
        lines = [
            f"{self.hits:,} contexts in {self.documents:,} documents.",
            self.forms and f"Matched: {_listed(self.forms)}",
            self.unmatched and f"No hits for: {', '.join(self.unmatched)}",
            self.near_misses and f"Near misses, not included: {_listed(self.near_misses)}",
            f"Dropped: {_listed(self.dropped) or 'none'}",
            f"The model knows {self.coverage:.1%} of the context words.{unknown}",
        ]
        return "\n".join(str(line) for line in lines if line)


def _listed(counts: dict[str, int]) -> str:
    shown = ", ".join(f"{name} ({count:,})" for name, count in list(counts.items())[:_LISTED])
    return shown + (f" and {len(counts) - _LISTED:,} more" if len(counts) > _LISTED else "")
