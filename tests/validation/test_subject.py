import numpy as np
import pytest

from alcembed.alc.equations import Equations
from alcembed.alc.means import context_means
from alcembed.corpus.encoded import EncodedCorpus
from alcembed.model.folder import open_vectors
from alcembed.settings import AlcSettings
from alcembed.validation.instances import gather_contexts
from alcembed.validation.subject import Subject
from tests.support.validation import make_work


@pytest.mark.parametrize("weighting", ["log", 60])
def test_taking_words_out_equals_fitting_without_them(weighting, lines, tmp_path):
    alc = AlcSettings(window=3, weighting=weighting)
    make_work(tmp_path, lines, alc=alc)
    corpus, words = EncodedCorpus.open(tmp_path / "encoded"), np.arange(0, 300, 9)
    subject = Subject.open(
        corpus, open_vectors(tmp_path / "glove"), tmp_path / "glove_transform.npz", alc, 1
    )
    (contexts,) = gather_contexts(corpus, words, [subject.vectors], 3, seed=1)

    means = context_means(corpus.ids, subject.vectors, 3)
    others = (
        np.delete(rows, words, 0) for rows in (subject.vectors, means, corpus.vocabulary.counts)
    )
    expected = Equations.to_fit(*others, weighting).solve()
    assert subject.fit_without(words, contexts) == pytest.approx(expected, abs=1e-3)
    assert subject.transform != pytest.approx(expected, abs=1e-2)
    assert subject.transform_faults() == []
