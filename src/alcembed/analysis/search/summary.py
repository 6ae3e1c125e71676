"""What a search found and what it left out."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from alcembed.analysis import defaults
from alcembed.analysis.search.contexts import Contexts
from alcembed.errors import AlcembedError

_LISTED = 10
_RECORDED = 100


@dataclass(frozen=True, repr=False)
class Summary:
    """`coverage` is the share of the context words that the model knows.

    After `where`, the counts are of the chosen hits, but `near_misses` stay those of all documents.
    """

    hits: int
    documents: int
    forms: dict[str, int]
    near_misses: dict[str, int]
    unmatched: list[str]
    dropped: dict[str, int]
    coverage: float
    unknown_words: dict[str, int]
    patterns: tuple[str, ...] = ()
    window: int | None = None
    estimator: str = defaults.ESTIMATOR
    left_out: str = ""

    @classmethod
    def of(
        cls, found: Contexts, near_misses: dict[str, int], unmatched: list[str], overlapping: int
    ) -> Self:
        dropped = {"overlapping another hit": overlapping} if overlapping else {}
        return cls(near_misses=near_misses, unmatched=unmatched, dropped=dropped, **_counted(found))

    def after_dropping(self, kept: Contexts, reason: str) -> Self:
        if not len(kept):
            raise AlcembedError(f"None of the {self.hits:,} hits is left: they have {reason}.")
        if len(kept) == self.hits:
            return self
        dropped = Counter(self.dropped) + Counter({reason: self.hits - len(kept)})
        documents = len(np.unique(kept.documents))
        return replace(self, dropped=dict(dropped), hits=len(kept), documents=documents)

    def after_choosing(self, kept: Contexts, reason: str) -> Self:
        """What the user leaves out no longer counts among the forms or the coverage."""
        return replace(self.after_dropping(kept, reason), **_counted(kept))

    @property
    def facts(self) -> dict[str, Any]:
        names = ("hits", "documents", "window", "estimator", "left_out", "dropped", "coverage")
        forms = dict(list(self.forms.items())[:_RECORDED])
        own = {name: getattr(self, name) for name in names}
        return {"patterns": list(self.patterns), **own, "forms": forms}

    def __repr__(self) -> str:
        unknown = f" It lacks: {_listed(self.unknown_words)}" if self.unknown_words else ""
        lines = [
            f"{self.hits:,} contexts in {self.documents:,} documents.",
            self.window and f"Window: {self.window} words on each side",
            self.estimator != defaults.ESTIMATOR and f"Estimator: {self.estimator}",
            self.left_out and f"Left out of the contexts: {self.left_out}",
            self.forms and f"Matched: {_listed(self.forms)}",
            self.unmatched and f"No hits for: {', '.join(self.unmatched)}",
            self.near_misses and f"Near misses, not included: {_listed(self.near_misses)}",
            f"Dropped: {_listed(self.dropped) or 'none'}",
            f"The model knows {self.coverage:.1%} of the context words.{unknown}",
        ]
        return "\n".join(str(line) for line in lines if line)


def _counted(found: Contexts) -> dict[str, Any]:
    corpus = found.corpus
    forms = Counter(filter(None, found.forms(np.arange(len(found)))))
    counts = np.bincount(found.types, minlength=len(corpus.types))
    unknown = np.flatnonzero((corpus.word_ids < 0) & (counts > 0))
    unknown_words = Counter({corpus.types[i]: int(counts[i]) for i in unknown})
    return {
        "hits": len(found),
        "documents": len(np.unique(found.documents)),
        "forms": dict(forms.most_common()),
        "coverage": float(1 - counts[unknown].sum() / max(counts.sum(), 1)),
        "unknown_words": dict(unknown_words.most_common()),
    }


def _listed(counts: dict[str, int]) -> str:
    shown = ", ".join(f"{name} ({count:,})" for name, count in list(counts.items())[:_LISTED])
    return shown + (f" and {len(counts) - _LISTED:,} more" if len(counts) > _LISTED else "")
