from collections import Counter

import numpy as np
import pytest

from alcembed.alc.means import context_means
from alcembed.corpus.encoded import EncodedCorpus
from alcembed.validation import instances
from alcembed.validation.instances import gather_contexts
from tests.support.corpora import encoded, topic_lines


@pytest.mark.parametrize("chunk", [97, 10**6])
def test_contexts_are_those_of_the_fit_wherever_chunks_end(chunk, tmp_path, monkeypatch):
    monkeypatch.setattr(instances, "CHUNK_TOKENS", chunk)
    lines = topic_lines(words=60, lines=200)
    corpus = EncodedCorpus.open(encoded(tmp_path, lines))
    ids, counts = corpus.vocabulary.ids, corpus.vocabulary.counts
    vectors = np.random.default_rng(0).normal(size=(len(ids), 4)).astype(np.float32)
    words = np.arange(0, len(ids), 3)
    assert counts[0] > instances.SAMPLED_INSTANCES > counts[words[-1]]

    (contexts,) = gather_contexts(corpus, words[::-1], [vectors], window=3, seed=1)

    assert contexts.means == pytest.approx(context_means(corpus.ids, vectors, 3)[words], abs=1e-5)
    for word, samples in zip(words, contexts.samples, strict=True):
        plain = Counter(
            tuple(sorted(ids[w] for w in line[max(p - 3, 0) : p] + line[p + 1 : p + 4] if w in ids))
            for line in lines
            for p, token in enumerate(line)
            if ids.get(token) == word
        )
        sampled = Counter(tuple(sorted(window[window >= 0])) for window in samples[: counts[word]])
        assert sampled <= plain


def test_instances_weigh_alike_and_empty_ones_are_skipped(tmp_path):
    lines = [["x"]] * 20 + [["x", "a"], ["b", "b", "x", "b"]]
    corpus = EncodedCorpus.open(encoded(tmp_path, lines, min_count=1))
    assert corpus.vocabulary.words == ["x", "b", "a"]
    x = np.array([0])
    (contexts,) = gather_contexts(corpus, x, [np.eye(3, dtype=np.float32)], window=2, seed=1)
    assert contexts.means_of(x).tolist() == [[0, 0.75, 0.25]]
    assert contexts.sample_means_of(x, 1).round(5).tolist() in ([[0, 1, 0]], [[0, 0, 1]])
    assert contexts.sample_means_of(x, 5)[0] == pytest.approx([0, 0.5, 0.5])
