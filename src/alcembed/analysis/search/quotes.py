"""Hits as their documents spell them, with capitals and punctuation, so that they can be quoted."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from alcembed.analysis.search.contexts import Contexts
from alcembed.analysis.search.corpus import Corpus
from alcembed.documents.formats import TEXT
from alcembed.errors import require_at_least
from alcembed.model.nearest import Indices
from alcembed.text.locate import Locator, letters_in

QUOTE = ["before", "keyword", "after"]
_TOKENS_A_BLOCK = 500_000


def quotes(contexts: Contexts, rows: Indices, width: int) -> pd.DataFrame:
    """Each row's keyword with `width` words on either side. Joined, the three are the passage.

    Of a whole document, `after` has the opening.
    """
    require_at_least(1, width=width)
    corpus, documents, inner = contexts.corpus, contexts.documents[rows], contexts.spans[rows]
    first, end = corpus.bounds[documents, None], corpus.bounds[documents + 1, None]
    sides = [-width, width]
    if contexts.background is None:
        inner, sides = first.repeat(2, axis=1), [0, 2 * width]
    outer = (inner + np.array(sides)).clip(first, end)
    if corpus.tokenized or corpus.space.tokenizer.settings.name == "pretokenized":
        return pd.DataFrame(_from_tokens(corpus, outer, inner), columns=QUOTE)
    letters, found = letters_in(corpus.types), np.empty((len(rows), 3), object)
    shown, which = np.unique(documents, return_inverse=True)
    blocks = (np.diff(corpus.bounds)[shown].cumsum() // _TOKENS_A_BLOCK)[which]
    for block in np.unique(blocks):
        own = blocks == block
        found[own] = list(_from_texts(corpus, letters, documents[own], outer[own], inner[own]))
    return pd.DataFrame(found, columns=QUOTE, dtype=str)


def _from_texts(
    corpus: Corpus, letters: Indices, documents: Indices, outer: Indices, inner: Indices
) -> Iterator[tuple[str, str, str]]:
    shown, which = np.unique(documents, return_inverse=True)
    tokens = [corpus.tokens[corpus.bounds[i] : corpus.bounds[i + 1]] for i in shown.tolist()]
    so_far = np.r_[0, letters[np.concatenate(tokens)].cumsum()]
    firsts = np.cumsum([0, *map(len, tokens)])[which, None]
    outer, inner = (
        so_far[spans - corpus.bounds[documents, None] + firsts] - so_far[firsts]
        for spans in (outer, inner)
    )
    locator = Locator(corpus.covariates.frame[TEXT].take(shown).tolist(), corpus.normalize)
    return locator.passages(which, outer, inner)


def _from_tokens(corpus: Corpus, outer: Indices, inner: Indices) -> Iterator[tuple[str, str, str]]:
    for (left, right), (start, stop) in zip(outer.tolist(), inner.tolist(), strict=True):
        before, keyword, after = (
            " ".join(corpus.types[i] for i in corpus.tokens[span].tolist())
            for span in (slice(left, start), slice(start, stop), slice(stop, right))
        )
        yield before and f"{before} ", keyword, f" {after}" if keyword and after else after
