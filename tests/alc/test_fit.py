import csv

import numpy as np
import pytest
import rdata
from gensim.test.utils import datapath

from alcembed.alc.equations import Equations
from alcembed.alc.means import context_means
from alcembed.alc.windows import windows
from alcembed.corpus.encoded import LINE_END, UNKNOWN, EncodedCorpus, read_with_margin
from alcembed.errors import AlcembedError
from tests.support.corpora import encoded


def test_window_rules():
    ids = np.array([0, UNKNOWN, 0, 1, LINE_END, 2, LINE_END], dtype=np.int32)
    means = context_means(ids, np.eye(3, dtype=np.float32), window=2)
    np.testing.assert_allclose(means, [[2 / 3, 1 / 3, 0], [1, 0, 0], [0, 0, 0]])


@pytest.mark.parametrize(
    ("window", "chunk_tokens", "threads"), [(1, 1, 1), (3, 7, 2), (9, 999, 32)]
)
def test_the_sliding_sum_has_the_windows_of_the_analyses(window, chunk_tokens, threads):
    rng = np.random.default_rng(0)
    ids = rng.choice([LINE_END, UNKNOWN, UNKNOWN, *range(9)], 300).astype(np.int32)
    ids[:3] = 9, LINE_END, 0  # word 9 has no neighbour
    vectors = rng.normal(size=(10, 70)).astype(np.float32)
    expected = np.zeros(vectors.shape)
    for word in range(9):
        places = window + np.flatnonzero(ids == word)
        near = windows(read_with_margin(ids, 0, len(ids), window), places, places + 1, window)
        expected[word] = vectors[near[near != UNKNOWN]].mean(axis=0, dtype=float)
    means = context_means(ids, vectors, window, threads, chunk_tokens)
    np.testing.assert_allclose(means, expected, atol=1e-12)
    assert not means[9].any()


@pytest.fixture(scope="module")
def news(tmp_path_factory):
    """Real text, random vectors, and their context means by the definition."""
    with open(datapath("lee_background.cor"), encoding="utf-8") as file:  # noqa: PTH123
        lines = [line.lower().split() for line in file][:100]
    corpus = EncodedCorpus.open(encoded(tmp_path_factory.mktemp("alc"), lines, min_count=3))
    ids = corpus.vocabulary.ids
    vectors = np.random.default_rng(0).normal(size=(len(ids), 20)).astype(np.float32)
    contexts = [[] for _ in ids]
    for line in lines:
        for place, word in enumerate(line):
            if word in ids:
                near = line[max(place - 5, 0) : place] + line[place + 1 : place + 6]
                contexts[ids[word]] += [ids[other] for other in near if other in ids]
    return corpus, vectors, np.array([vectors[each].mean(axis=0, dtype=float) for each in contexts])


@pytest.mark.parametrize(("chunk_tokens", "threads"), [(3, 1), (997, 3), (10**9, 2)])
def test_fit_equals_a_direct_one_at_any_chunk_size(news, chunk_tokens, threads):
    corpus, vectors, direct_means = news
    means = context_means(corpus.ids, vectors, 5, threads, chunk_tokens)
    np.testing.assert_allclose(means, direct_means, atol=1e-10)
    roots = np.sqrt(np.log(corpus.vocabulary.counts))[:, None]
    direct = np.linalg.lstsq(roots * direct_means, roots * vectors)[0].T
    transform = Equations.to_fit(vectors, means, corpus.vocabulary.counts).solve()
    np.testing.assert_allclose(transform, direct, atol=1e-9)


def test_a_threshold_weighs_the_frequent_words_equally(news):
    corpus, vectors, means = news
    used = np.flatnonzero(corpus.vocabulary.counts >= 8)[5:]
    counts = corpus.vocabulary.counts
    equations = Equations.to_fit(vectors, means, counts, 8)
    transform = equations.without(vectors[:5], means[:5], counts[:5], 8).solve()
    np.testing.assert_allclose(
        transform, np.linalg.lstsq(means[used], vectors[used])[0].T, atol=1e-9
    )


def test_contexts_that_span_too_little_are_refused(news):
    corpus, vectors, means = news
    with pytest.raises(AlcembedError, match="span only 10 of 20 dimensions"):
        Equations.to_fit(vectors, np.tile(means[:, :10], 2), corpus.vocabulary.counts)


def test_fit_equals_contexts(data):
    rows = [line.split() for line in (data / "context/glove_vectors.txt").read_text().splitlines()]
    places = {row[0]: place for place, row in enumerate(rows)}
    vectors = np.array([row[1:] for row in rows], dtype=np.float32)
    with (data / "context/speeches.tsv").open(encoding="utf-8") as file:
        speeches = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        lines = [[places.get(word, UNKNOWN) for word in s["tokens"].split(" ")] for s in speeches]
    ids = np.array([number for line in lines for number in [*line, LINE_END]], dtype=np.int32)

    counts = np.bincount(ids[ids >= 0], minlength=len(vectors))
    transform = Equations.to_fit(
        vectors, context_means(ids, vectors, 6, chunk_tokens=50_000), counts
    ).solve()
    expected = np.asarray(rdata.read_rds(data / "context/expected_transform_log.rds"))
    np.testing.assert_allclose(transform, expected, atol=1e-4, rtol=0)
