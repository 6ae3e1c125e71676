"""Noticing a group in another language, which the other groups would hide in a pooled check."""

from dataclasses import replace

import numpy as np

from alcembed.analysis.search.corpus import Corpus
from alcembed.analysis.search.language_check import COMMON_IN_MODEL, require_same_language
from alcembed.errors import AlcembedError
from alcembed.model.nearest import Indices

# Of the best group's share of common words. Styles and centuries differ by less.
_DOUBTFUL_BELOW = 0.85
_FOREIGN_BELOW = 0.7
_FEWEST_WORDS = 200
_FEWEST_DOCUMENTS = 5


def familiar_words(corpus: Corpus) -> Indices:
    """For each document, how many of its words are common in the model."""
    is_common = (corpus.word_ids >= 0) & (corpus.word_ids < COMMON_IN_MODEL)
    return np.diff(np.searchsorted(np.flatnonzero(is_common[corpus.tokens]), corpus.bounds))


def require_one_language(corpus: Corpus, familiar: Indices, groups: dict[str, Indices]) -> None:
    """`groups` has each label's documents. A difference of language would pass for a finding."""
    lengths = np.diff(corpus.bounds)
    shares = {
        label: familiar[documents].sum() / words
        for label, documents in groups.items()
        if (words := lengths[documents].sum()) >= _FEWEST_WORDS
    }
    # The very best of many small groups is a formula of common words.
    best = np.quantile(list(shares.values()) or [0], 0.75, method="higher")
    for label, share in shares.items():
        if share >= _DOUBTFUL_BELOW * best:
            continue
        try:
            require_same_language(_part(corpus, groups[label]))
        except AlcembedError as error:
            raise AlcembedError(f"{label} is in another language than the rest. {error}") from None
        # A roll call has few common words too, so a low share counts only if it is the rule.
        own = familiar[groups[label]] / np.maximum(lengths[groups[label]], 1)
        if len(own) >= _FEWEST_DOCUMENTS and max(share, np.median(own)) < _FOREIGN_BELOW * best:
            raise AlcembedError(
                f"{label} may be in another language: {share:.0%} of its words are common in the "
                f"model, against {best:.0%} in another group. Leave it out with --where or "
                "hits.where() (or pass --no-check-language or check_language=False)."
            )


def _part(corpus: Corpus, documents: Indices) -> Corpus:
    chosen = np.repeat(np.isin(np.arange(len(corpus)), documents), np.diff(corpus.bounds))
    types, tokens = np.unique(corpus.tokens[chosen], return_inverse=True)
    words, bounds = [corpus.types[i] for i in types], np.array([0, len(tokens)])
    return replace(corpus, types=words, tokens=tokens.astype(np.int32), bounds=bounds)
