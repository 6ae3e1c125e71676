import shutil

import numpy as np
import pytest

from alcembed.errors import AlcembedError
from alcembed.runtime.files import read_record
from alcembed.validation import verdict
from tests.support.corpora import encoded
from tests.support.validation import KINDS, make_run, publish, validated


@pytest.fixture
def own_run(tested_run, tmp_path):
    return shutil.copytree(tested_run, tmp_path / "run")


@pytest.fixture
def any_size_will_do(monkeypatch):
    monkeypatch.setattr(verdict, "TOKENS", verdict.Threshold(fair=1, good=1))


def grades(record):
    return [model["grade"] for model in record["verdict"]["models"].values()]


def test_the_record_of_a_sound_but_small_run(validation):
    record = read_record(validation)
    assert record["dump_date"] == "2024-03-01"
    assert record["unknown_words"] == ["<b>absent"]
    assert record["verdict"]["grade"] == "poor"
    for kind in KINDS:
        figures, checks = (
            record["reconstruction"][kind],
            record["verdict"]["models"][kind]["checks"],
        )
        assert [check["grade"] for check in checks.values()] == ["fair", "fair", "poor"]
        assert figures["interval"][0] < figures["mean_cosine"] < figures["shipped"]["mean_cosine"]
        assert figures["lower_quartile"]["median_count"] < figures["median_count"]
        assert list(figures["instances"]) == ["1", "5", "20", "100", "all"]
        curve = [step["mean_cosine"] for step in figures["instances"].values()]
        assert curve[:4] == sorted(curve[:4])
        assert sum(figures["histograms"]["alc"]) == figures["words"]
        law = record["neighbors"][kind][0]
        assert law["word"] == "law" and "law" in law["alc"] and "law" not in law["vectors"]
        assert [(row["used"], row["total"]) for row in record["scores"][kind]] == [(3, 4), (1, 2)]


def test_one_model_alone_gets_the_same_figures(run, validation, tmp_path):
    alone = validated(run, tmp_path / "v.json", kinds=["glove"], words=["law"])["reconstruction"]
    assert list(alone) == ["glove"]
    assert alone["glove"]["mean_cosine"] == pytest.approx(
        read_record(validation)["reconstruction"]["glove"]["mean_cosine"]
    )


DAMAGE = {
    "shuffled": lambda a: np.random.default_rng(0).permutation(a),
    "transposed": np.transpose,
    "identity": lambda a: np.eye(len(a)),
    "zeros": np.zeros_like,
    "nan": lambda a: np.where(a > 0, np.nan, a),
    "cut": lambda a: a[:-1],
    "infinite": lambda a: np.full_like(a, np.inf),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("damage", DAMAGE)
def test_an_a_that_was_shipped_damaged_is_poor(damage, own_run, any_size_will_do):
    path = own_run / "work/glove_transform.npz"
    stored = dict(np.load(path))
    np.savez(path, **stored | {"matrix": DAMAGE[damage](stored["matrix"])})
    publish(own_run)
    record = validated(own_run, own_run / "v.json")
    assert grades(record) == ["good", "poor"] and record["verdict"]["grade"] == "poor"
    figures = record["reconstruction"]["glove"]
    assert figures["shipped"]["mean_cosine"] < figures["mean_cosine"]


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("glove/transform.npz", lambda results: b"PK\3\4"),
        ("glove/transform.npz", lambda results: (results / "fasttext/transform.npz").read_bytes()),
        ("glove_transform_enwiki_5.rds", lambda results: b"other"),
    ],
)
def test_a_file_that_was_damaged_later_is_poor(
    file, content, own_run, tested_validation, any_size_will_do
):
    (own_run / "results" / file).write_bytes(content(own_run / "results"))
    record = validated(own_run, own_run / "v.json")
    assert grades(record) == ["good", "poor"]
    assert file.removeprefix("glove/") in record["verdict"]["models"]["glove"]["faults"][-1]
    sound = read_record(tested_validation)["reconstruction"]["glove"]["mean_cosine"]
    assert record["reconstruction"]["glove"]["mean_cosine"] == pytest.approx(sound, abs=1e-5)


def test_boilerplate_does_not_count_as_size(lines, tmp_path):
    run = make_run(tmp_path, lines[:1000] + lines[:1] * 3000)
    tokens = validated(run, tmp_path / "v.json")["verdict"]["models"]["glove"]["checks"]["tokens"]
    assert tokens["value"] == pytest.approx(15_000, rel=0.1)


def test_a_corpus_that_barely_determines_a(tmp_path):
    words = np.random.default_rng(0).choice(list("abcdef"), (30, 3)).tolist()
    record = validated(make_run(tmp_path, words, dim=5), tmp_path / "v.json")
    assert grades(record) == ["poor", "poor"]
    assert list(record["reconstruction"]["glove"]["instances"]) == ["1", "5", "all"]


def test_vectors_that_are_not_finite_are_refused(own_run):
    np.load(own_run / "results/glove/vectors.npy", mmap_mode="r+")[7, 0] = np.nan
    with pytest.raises(AlcembedError, match="not all finite"):
        validated(own_run, own_run / "v.json")


def test_another_corpus_is_refused(own_run, lines):
    encoded(own_run / "work", lines[1:], min_count=5)
    with pytest.raises(AlcembedError, match="another corpus"):
        validated(own_run, own_run / "v.json")
