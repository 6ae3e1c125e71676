"""Finding the hits that repeat others, such as boilerplate, retweets and doubled rows."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from alcembed.analysis.search.contexts import Contexts
from alcembed.analysis.statistics.partitions import count, firsts, numbered
from alcembed.model.nearest import Indices

# Words on both sides, or on one, that two writers seldom share by chance. They are counted in the
# text itself, because a narrow window makes equal contexts of different sentences.
_BOTH_SIDES = 5
_ONE_SIDE = 8
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def copied_contexts(contexts: Contexts, texts: Indices) -> Indices:
    """A number for each hit, which its copies share. One side is enough for a quoted tweet.

    Whole documents are copies if they share their number in `texts`.
    """
    corpus, documents = contexts.corpus, contexts.documents
    if contexts.background is None:
        return numbered(texts[documents])
    (starts, stops), rows = contexts.spans.T, np.arange(len(contexts))
    first, last = corpus.bounds[documents], corpus.bounds[documents + 1]

    def hashed(before: int, after: int) -> np.ndarray:
        keys = np.zeros(len(rows), np.uint64)
        for offset in range(-before, after + 1):
            places = starts + offset if offset <= 0 else stops + offset - 1
            inside = (places >= first) & (places < last)
            keys = _mixed(keys, np.where(inside, corpus.tokens.take(places, mode="clip") + 1, 0))
        return keys

    originals = []
    for keys, has_room in (
        (hashed(_BOTH_SIDES, _BOTH_SIDES), True),
        (hashed(_ONE_SIDE, 0), starts - first >= _ONE_SIDE),
        (hashed(0, _ONE_SIDE), last - stops >= _ONE_SIDE),
    ):
        codes = numbered(keys)
        originals.append(np.where(has_room, firsts(codes)[codes], rows))
    links = np.ones(3 * len(rows), bool), (np.tile(rows, 3), np.concatenate(originals))
    return numbered(csgraph.connected_components(sparse.coo_array(links, (len(rows),) * 2))[1])


def copied_documents(documents: Indices, copies: Indices) -> Indices:
    """A number for each hit's document, which those share whose hits are all the same."""
    documents = numbered(documents)
    keys = np.zeros(count(documents), np.uint64)
    np.add.at(keys, documents, _mixed(_mixed(np.uint64(1), copies), copies))
    return numbered(keys[documents])


def _mixed(keys: np.ndarray | np.uint64, values: Indices) -> np.ndarray:
    product = (keys + values.astype(np.uint64)) * _MULTIPLIER
    return product ^ (product >> np.uint64(29))
