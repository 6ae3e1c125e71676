import numpy as np
import pytest

from alcembed.settings import FastTextSettings
from alcembed.training.fasttext.reference import train_with_fasttext
from alcembed.training.loop import TrainingJob
from tests.support.corpora import encoded, topic_lines


def test_one_thread_starts_from_a_whole_random_matrix(tmp_path):
    pytest.importorskip("fasttext")
    corpus = encoded(tmp_path, topic_lines(words=100, lines=100))
    # At this rate the rows stay as they began. So few buckets are all in use, even the last.
    settings = FastTextSettings(engine="reference", dim=7, buckets=53, epochs=1, learning_rate=1e-9)
    train_with_fasttext(corpus, tmp_path / "tokens.txt", tmp_path / "out", settings, TrainingJob(1))
    sizes = np.abs(np.load(tmp_path / "out/subwords.npy"))
    assert sizes.shape == (53, 7)
    assert 1e-7 < sizes.min() < sizes.max() <= 1 / 7
