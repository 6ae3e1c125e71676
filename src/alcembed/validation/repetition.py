"""How much of a corpus is repeated text, of the kind that bots write from templates.

A table of all n-grams would be larger than the corpus. So tokens are sampled, and only the
n-grams that cover them are counted, over the whole corpus.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from alcembed.alc.samples import CHUNK_TOKENS
from alcembed.corpus.encoded import LINE_END, UNKNOWN, EncodedCorpus, Ids, read_with_margin
from alcembed.kernels.compile import kernel
from alcembed.runtime.files import Record
from alcembed.runtime.progress import progress

LENGTH = 8
# Words below the min count all look alike, as do the names that a bot puts in its template.
MOST_UNKNOWN = 2
BOILERPLATE_REPEATS = 10
SAMPLED_TOKENS = 10_000
EXAMPLES = 5

_MULTIPLIER = 0x9E3779B97F4A7C15
_POWERS = np.array([pow(_MULTIPLIER, LENGTH - i, 2**64) for i in range(LENGTH)], dtype=np.uint64)
_FILTER_BITS = 22

Hashes = NDArray[np.uint64]


def measure_repetition(corpus: EncodedCorpus, seed: int) -> Record:
    """The shares of tokens within an n-gram that occurs twice, and BOILERPLATE_REPEATS times."""
    ngrams = sliding_window_view(_sample_surroundings(corpus, seed), LENGTH, axis=1)
    valid = _are_runs(ngrams)
    hashes, firsts, places = np.unique(
        ngrams[valid].astype(np.uint64) @ _POWERS, return_index=True, return_inverse=True
    )
    counts = _count_in_corpus(corpus, hashes)
    repeats = np.zeros(valid.shape, dtype=np.int64)
    repeats[valid] = counts[places]
    most = repeats.max(axis=1)
    return {
        "ngram_length": LENGTH,
        "sampled_tokens": len(most),
        "repeated_share": float(np.mean(most >= 2)),
        "boilerplate_repeats": BOILERPLATE_REPEATS,
        "boilerplate_share": float(np.mean(most >= BOILERPLATE_REPEATS)),
        "examples": _examples(ngrams[valid][firsts], counts, corpus.vocabulary.words),
    }


def repeats_training(corpus: EncodedCorpus, ids: Ids) -> NDArray[np.bool_]:
    """Which of other `ids` lie within an n-gram that the corpus has too."""
    ngrams = sliding_window_view(np.pad(ids, (0, LENGTH - 1), constant_values=LINE_END), LENGTH)
    valid = _are_runs(ngrams)
    hashes, places = np.unique(ngrams[valid].astype(np.uint64) @ _POWERS, return_inverse=True)
    valid[valid] = _count_in_corpus(corpus, hashes)[places] > 0
    return np.convolve(valid, np.ones(LENGTH, bool))[: len(ids)]


def _are_runs(ngrams: Ids) -> NDArray[np.bool_]:
    return (ngrams != LINE_END).all(axis=-1) & ((ngrams == UNKNOWN).sum(axis=-1) <= MOST_UNKNOWN)


def _sample_surroundings(corpus: EncodedCorpus, seed: int) -> Ids:
    """A row for each sampled token, with the token in the middle."""
    length = len(corpus.ids)
    positions = np.random.default_rng(seed).choice(length, min(length, SAMPLED_TOKENS), False)
    rows = np.array(
        [read_with_margin(corpus.ids, p, p + 1, LENGTH - 1) for p in np.sort(positions)]
    )
    return rows[rows[:, LENGTH - 1] != LINE_END]


def _count_in_corpus(corpus: EncodedCorpus, hashes: Hashes) -> NDArray[np.int64]:
    # Sorted hashes that share their top bits are neighbours, so those bits index them.
    tops = (hashes >> np.uint64(64 - _FILTER_BITS)).astype(np.int64)
    starts = np.zeros(2**_FILTER_BITS + 1, dtype=np.int32)
    np.cumsum(np.bincount(tops, minlength=2**_FILTER_BITS), out=starts[1:])
    present = np.packbits(np.diff(starts) > 0, bitorder="little")
    counts = np.zeros(len(hashes), dtype=np.int64)
    with progress("repeated text", len(corpus.ids), "words") as advance:
        for start in range(0, len(corpus.ids), CHUNK_TOKENS):
            ids = corpus.ids[start : start + CHUNK_TOKENS + LENGTH - 1]
            _count(ids, hashes, present, starts, counts)
            advance(min(len(ids), CHUNK_TOKENS))
    return counts


@kernel
def _count(
    ids: Ids, hashes: Hashes, present: NDArray[np.uint8], starts: Ids, counts: NDArray[np.int64]
) -> None:
    """Roll a polynomial hash along `ids`. A bit a bucket, small enough to cache, stops most."""
    rolling = np.uint64(0)
    for position in range(len(ids)):
        if position >= LENGTH:
            rolling -= np.uint64(np.int64(ids[position - LENGTH])) * _POWERS[0]
        rolling = (rolling + np.uint64(np.int64(ids[position]))) * _POWERS[-1]
        top = np.int64(rolling >> np.uint64(64 - _FILTER_BITS))
        if present[top >> 3] >> (top & 7) & 1 and position >= LENGTH - 1:
            for place in range(starts[top], starts[top + 1]):
                counts[place] += hashes[place] == rolling


def _examples(ngrams: Ids, counts: NDArray[np.int64], words: list[str]) -> list[Record]:
    """The most repeated n-grams, but not several shifts of the same passage."""
    chosen: list[int] = []
    for place in np.argsort(-counts, kind="stable"):
        if counts[place] < BOILERPLATE_REPEATS or len(chosen) == EXAMPLES:
            break
        if all(len(set(ngrams[place]) & set(ngrams[other])) < 3 for other in chosen):
            chosen.append(place)
    return [
        {
            "text": " ".join("…" if word == UNKNOWN else words[word] for word in ngrams[place]),
            "count": int(counts[place]),
        }
        for place in chosen
    ]
