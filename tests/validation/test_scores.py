from pathlib import Path

import numpy as np
import pytest

from alcembed.validation import scores
from alcembed.validation.scores import score_analogies, score_similarity


def test_scores_equal_gensims():
    gensim = pytest.importorskip("gensim")
    data = Path(gensim.__file__).parent / "test/test_data"
    pairs, questions = data / "wordsim353.tsv", data / "questions-words.txt"
    words = sorted(set(f"{pairs.read_text()} {questions.read_text()}".lower().split()))[::2]
    vectors = np.random.default_rng(0).normal(size=(len(words), 3)).astype(np.float32)
    theirs = gensim.models.KeyedVectors(3)
    theirs.add_vectors(words, vectors)

    expected = theirs.evaluate_word_pairs(pairs)[1].statistic
    assert score_similarity(pairs, words, vectors)["score"] == pytest.approx(expected)
    sections = theirs.evaluate_word_analogies(questions)[1][:-1]
    ours = score_analogies(questions, words, vectors)
    assert ours["score"] > 0
    assert {
        name: (round((row["score"] or 0) * row["used"]), row["used"])
        for name, row in ours["sections"].items()
    } == {s["section"]: (len(s["correct"]), len(s["correct"] + s["incorrect"])) for s in sections}


def test_analogies_count_only_the_most_frequent_words(tmp_path, monkeypatch):
    monkeypatch.setattr(scores, "ANALOGY_WORDS", 5)
    words = ["man", "king", "woman", "queen", "cat", "rare"]
    vectors = np.array([[1, 0, 0], [1, 1, 0], [0, 0, 1], [0, 1, 1], [-1, -1, 0], [-0.3, 0.7, 1]])
    path = tmp_path / "questions.txt"
    path.write_text(
        ": royal\nMan King Woman Queen\nman king woman rare\n: gram\nman king woman cat"
    )
    found = score_analogies(path, words, vectors.astype(np.float32))
    assert found["sections"] == {
        "royal": {"score": 1, "used": 1, "total": 2},
        "gram": {"score": 0, "used": 1, "total": 1},
    }
    assert found["score"] == 0.5


def test_a_file_of_another_language_has_no_score(tmp_path):
    (tmp_path / "pairs").write_text("a b 1\nc d 2\n")
    (tmp_path / "questions").write_text("a b c d\n")
    vectors = np.ones((1, 2), np.float32)
    assert score_similarity(tmp_path / "pairs", ["x"], vectors)["score"] is None
    assert score_analogies(tmp_path / "questions", ["x"], vectors)["score"] is None
