import numpy as np
import pytest

from alcembed.alc.quality import own_ranks
from alcembed.corpus.encoded import LINE_END, UNKNOWN, EncodedCorpus
from alcembed.runtime.files import read_record
from alcembed.validation.pages.write import report
from alcembed.validation.repetition import repeats_training
from alcembed.validation.unseen import instances_needed
from tests.support.validation import KINDS, WORDS, make_run, validated


def test_the_verdict_rests_on_the_paper_s_estimator_in_unseen_text(tested_validation):
    record = read_record(tested_validation)
    for kind in KINDS:
        paper, positional = record["unseen"]["models"][kind].values()
        checks = record["verdict"]["models"][kind]["checks"]
        assert list(checks) == ["recognized", "tokens"]
        assert checks["recognized"]["value"] == paper["recognized"] > 0.9
        assert paper["frequent"]["median_count"] > paper["rare"]["median_count"]
        curve = [step["recognized"] for step in paper["instances"].values()]
        assert curve == sorted(curve) and curve[0] < positional["instances"]["1"]["recognized"]


def test_vectors_that_only_remember_their_training_text_fail_on_new_text(tmp_path):
    """Words drawn at random mean nothing, yet the paper's test finds each from its own contexts."""
    lines = np.random.default_rng(0).choice(WORDS, (2000, 15)).tolist()
    record = validated(make_run(tmp_path, lines, dim=96, unseen=0.2), tmp_path / "v.json")
    assert record["reconstruction"]["fasttext"]["self_retrieval"] > 0.8
    for figures in record["unseen"]["models"]["fasttext"].values():
        assert figures["recognized"] < 3 * 10 / len(WORDS)
        assert figures["instances_needed"] is None


def test_near_copies_of_the_training_text_are_not_tested_on(lines, tmp_path):
    near_copies = [[f"w{copy}", *line] for copy in range(5) for line in lines[:600]]
    record = validated(make_run(tmp_path, near_copies, unseen=0.2), tmp_path / "v.json")
    assert record["unseen"]["repeated_share"] > 0.9 and not record["unseen"]["models"]
    report(tmp_path / "v.json", tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text("utf-8")
    assert "too small to test" in text and "repeats passages of the training text" in text


def test_only_whole_runs_of_the_training_count_as_repeated(run):
    corpus = EncodedCorpus.open(run / "work/encoded")
    line = corpus.ids[:15]
    ids = np.r_[UNKNOWN, line[:9], LINE_END, line[:7], LINE_END].astype(np.int32)
    assert np.flatnonzero(repeats_training(corpus, ids)).tolist() == list(range(1, 10))


def test_an_embedding_without_a_direction_comes_last():
    embeddings = np.array([[0, 2, 1], [0, 2, 1], [0, 0, 0], [np.nan, 1, 1]])
    ranks = own_ranks(embeddings, np.array([1, 2, 0, 0]), np.eye(3, dtype=np.float32))
    assert ranks.tolist() == [1, 2, 3, 3]


@pytest.mark.parametrize(
    ("curve", "needed"),
    [({1: 0.8, 5: 0.9}, 1), ({1: 0.1, 5: 0.65, 20: 0.85}, 10), ({1: 0.1, 10: 0.74}, None)],
)
def test_instances_needed(curve, needed):
    assert instances_needed(curve) == needed
