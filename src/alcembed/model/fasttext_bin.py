"""fastText's binary model file, version 12, which fastText and gensim open."""

import struct
from pathlib import Path
from typing import BinaryIO

import numpy as np
from scipy import sparse

from alcembed.errors import AlcembedError
from alcembed.model.folder import (
    OUTPUTS_FILE,
    ModelFolder,
    Vectors,
    fingerprint,
    open_vectors,
)
from alcembed.model.ngrams import ngram_buckets
from alcembed.model.subwords import SubwordVectors
from alcembed.runtime.files import atomic
from alcembed.runtime.progress import log

_MAGIC, _VERSION = 793712314, 12
_NEGATIVE_SAMPLING, _SKIPGRAM, _WORD_NGRAMS, _RATE_UPDATES, _NOT_PRUNED = 2, 2, 1, 100, -1
_BLOCK_ROWS = 16_384


def export_bin(model_folder: Path, trained: Path, output: Path) -> None:
    model = ModelFolder.open(model_folder)
    if (subwords := model.subwords) is None:
        raise AlcembedError(f"{model_folder} has no subword vectors: only a fastText model does.")
    if fingerprint(open_vectors(trained)) != fingerprint(model.vectors):
        raise AlcembedError(f"{model_folder} was not published from {trained}.")
    words, dim = model.vectors.shape
    with atomic(output) as scratch, scratch.open("wb") as file:
        _write_header(file, model, subwords)
        _write_matrix_header(file, words + subwords.settings.buckets, dim)
        for start in range(0, words, _BLOCK_ROWS):
            file.write(_own_rows(model, subwords, slice(start, start + _BLOCK_ROWS)).data)
        for start in range(0, subwords.settings.buckets, _BLOCK_ROWS):
            file.write(_bucket_rows(subwords, start).data)
        _write_matrix_header(file, words, dim)
        file.write(_output_rows(trained, model).data)


def _output_rows(trained: Path, model: ModelFolder) -> Vectors:
    if (trained / OUTPUTS_FILE).exists():
        return np.load(trained / OUTPUTS_FILE)
    log(
        f"{trained} has no output weights, so the .bin has zeros there. No word's vector uses them."
    )
    return np.zeros_like(model.vectors)


def _write_header(file: BinaryIO, model: ModelFolder, subwords: SubwordVectors) -> None:
    settings, vocabulary = subwords.settings, model.vocabulary
    arguments = (
        *(settings.dim, settings.window, settings.epochs, model.record["min_count"]),
        *(settings.negatives, _WORD_NGRAMS, _NEGATIVE_SAMPLING, _SKIPGRAM),
        *(settings.buckets, settings.min_ngram, settings.max_ngram, _RATE_UPDATES),
    )
    file.write(struct.pack("<2i12id", _MAGIC, _VERSION, *arguments, settings.subsample))
    words, labels, tokens = len(vocabulary), 0, model.record["corpus"]["tokens"]
    file.write(struct.pack("<3i2q", words + labels, words, labels, tokens, _NOT_PRUNED))
    for word, count in zip(vocabulary.words, vocabulary.counts, strict=True):
        file.write(word.encode() + struct.pack("<xqx", count))


def _write_matrix_header(file: BinaryIO, rows: int, dim: int) -> None:
    quantized = False
    file.write(struct.pack("<?2q", quantized, rows, dim))


def _own_rows(model: ModelFolder, subwords: SubwordVectors, block: slice) -> Vectors:
    """The rows that, averaged with each word's n-grams, give the word's vector."""
    ngrams = ngram_buckets(model.vocabulary.words[block], subwords.settings)
    places = np.searchsorted(subwords.buckets, ngrams.items)
    shape = len(ngrams.lengths), len(subwords.buckets)
    uses = sparse.csr_array((np.ones(len(places), np.float32), places, ngrams.starts), shape=shape)
    totals = model.vectors[block] * (ngrams.lengths[:, None] + 1)
    return (totals - uses @ subwords.rows).astype(np.float32)


def _bucket_rows(subwords: SubwordVectors, start: int) -> Vectors:
    stop = min(start + _BLOCK_ROWS, subwords.settings.buckets)
    rows = np.zeros((stop - start, subwords.settings.dim), dtype=np.float32)
    used = slice(*np.searchsorted(subwords.buckets, [start, stop]))
    rows[subwords.buckets[used] - start] = subwords.rows[used]
    return rows
