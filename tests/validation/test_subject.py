import numpy as np
import pytest

from alcembed.alc.fit import context_means, solve_transform
from alcembed.corpus.encoded import EncodedCorpus
from alcembed.settings import AlcSettings
from alcembed.validation.instances import gather_contexts
from alcembed.validation.subject import Subject
from tests.support.validation import make_work


@pytest.mark.parametrize("weighting", ["log", 60])
def test_taking_words_out_equals_fitting_without_them(weighting, lines, tmp_path):
    alc = AlcSettings(window=3, weighting=weighting)
    make_work(tmp_path, lines, alc=alc)
    corpus, words = EncodedCorpus.open(tmp_path / "encoded"), np.arange(0, 300, 9)
    subject = Subject.open(corpus, tmp_path / "glove", tmp_path / "glove_transform.npz", alc, 1)
    (contexts,) = gather_contexts(corpus, words, [subject.vectors], 3, seed=1)

    means = context_means(corpus.ids, subject.vectors, 3)
    expected = solve_transform(subject.vectors, means, corpus.vocabulary.counts, weighting, words)
    assert subject.fit_without(words, contexts) == pytest.approx(expected, abs=1e-3)
    assert subject.transform != pytest.approx(expected, abs=1e-2)
    assert subject.transform_faults() == []
