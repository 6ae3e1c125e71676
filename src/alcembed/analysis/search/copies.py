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
_HITS_A_BLOCK = 8192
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
    keys, offsets = np.empty((len(rows), 3), np.uint64), np.arange(-_ONE_SIDE, _ONE_SIDE + 1)
    for start in range(0, len(rows), _HITS_A_BLOCK):
        own = slice(start, start + _HITS_A_BLOCK), None
        places = np.where(offsets > 0, stops[own] - 1, starts[own]) + offsets
        inside = (places >= first[own]) & (places < last[own])
        tokens = (corpus.tokens.take(places, mode="clip") + 1) * inside
        keys[own[0]] = tokens.astype(np.uint64) @ _hashing(offsets)
    originals, room = [], (True, starts - first >= _ONE_SIDE, last - stops >= _ONE_SIDE)
    for codes, has_room in zip(map(numbered, keys.T), room, strict=True):
        originals.append(np.where(has_room, firsts(codes)[codes], rows))
    links = np.ones(3 * len(rows), bool), (np.tile(rows, 3), np.concatenate(originals))
    return numbered(csgraph.connected_components(sparse.coo_array(links, (len(rows),) * 2))[1])


def copied_documents(documents: Indices, copies: Indices) -> Indices:
    """A number for each hit's document, which those share whose hits are all the same."""
    documents = numbered(documents)
    keys = np.zeros(count(documents), np.uint64)
    np.add.at(keys, documents, _mixed(_mixed(np.uint64(1), copies), copies))
    return numbered(keys[documents])


def _hashing(offsets: Indices) -> np.ndarray:
    """Random factors for the words on both sides, for those before, and for those after."""
    factors = np.random.default_rng(0).integers(2**64, size=(len(offsets), 1), dtype=np.uint64)
    return factors * np.c_[np.abs(offsets) <= _BOTH_SIDES, offsets <= 0, offsets >= 0]


def _mixed(keys: np.ndarray | np.uint64, values: Indices) -> np.ndarray:
    product = (keys + values.astype(np.uint64)) * _MULTIPLIER
    return product ^ (product >> np.uint64(29))
