"""What holds for both trainers."""

import numpy as np
import pytest

from alcembed.alc.fit import fit_transform
from alcembed.corpus.encoded import EncodedCorpus
from alcembed.errors import AlcembedError
from alcembed.runtime import snapshots
from alcembed.runtime.files import read_record, saved_progress
from alcembed.runtime.snapshots import Position, Snapshots
from alcembed.settings import AlcSettings, FastTextSettings, GloveSettings
from alcembed.training.fasttext import train as skip_gram
from alcembed.training.glove.count import count_cooccurrences
from alcembed.training.glove.train import train_glove
from alcembed.training.loop import TrainingJob, write_trained
from tests.support.corpora import encoded, share_of_neighbors_in_topic, topic_lines

ONE_THREAD = TrainingJob()


def fasttext(corpus, output, job=ONE_THREAD, **settings):
    settings = {"dim": 16, "epochs": 8, "subsample": 1e-2} | settings
    skip_gram.train_fasttext(corpus, output, FastTextSettings(**settings), job)
    return np.load(output / "vectors.npy")


def fasttext_as_if_large(corpus, output, **settings):
    """With the whole setback, which a small corpus never reaches."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(skip_gram, "TOKENS_TO_SETBACK", 1)
        return fasttext(corpus, output, **settings)


def glove(corpus, output, job=ONE_THREAD, **settings):
    chosen = GloveSettings(**{"dim": 16, "iterations": 40, "x_max": 10} | settings)
    count_cooccurrences(corpus, output.with_name("counts"), chosen.window)
    train_glove(corpus, output.with_name("counts"), output, chosen, job)
    return np.load(output / "vectors.npy")


@pytest.fixture(params=[fasttext, glove])
def train(request):
    return request.param


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return encoded(tmp_path_factory.mktemp("training"), topic_lines())


@pytest.mark.parametrize("threads", [1, 32])
def test_words_of_a_topic_become_neighbors(train, corpus, tmp_path, threads):
    vectors = train(corpus, tmp_path / "out", TrainingJob(threads))
    words = EncodedCorpus.open(corpus).vocabulary.words
    assert share_of_neighbors_in_topic(words, vectors) > 0.8  # chance is 1/6
    loss = read_record(tmp_path / "out/training.json")["loss"]
    assert loss[-1] < 0.9 * loss[0]


def test_a_seed_repeats_exactly_and_another_differs(train, corpus, tmp_path):
    first, again, other = (train(corpus, tmp_path / "out", seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


@pytest.fixture
def interrupted(train, corpus, tmp_path, monkeypatch):
    """The job of a training that died after its seventh snapshot."""
    save = Snapshots.save

    def save_and_die(self, arrays, position):
        save(self, arrays, position)
        if position.step == 7:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Snapshots, "save", save_and_die)
        train(corpus, tmp_path / "out", TrainingJob(resume=tmp_path / "resume", snapshot_seconds=0))
    assert not (tmp_path / "out").exists()
    return TrainingJob(resume=tmp_path / "resume")


def test_a_resumed_run_equals_an_uninterrupted_one(train, corpus, tmp_path, interrupted, capsys):
    resumed = train(corpus, tmp_path / "out", interrupted)
    assert "Resuming from the snapshot at step 7" in capsys.readouterr().err
    assert np.array_equal(resumed, train(corpus, tmp_path / "whole"))
    losses = (read_record(tmp_path / name / "training.json")["loss"] for name in ("out", "whole"))
    assert next(losses) == next(losses)
    assert not interrupted.resume.exists()


@pytest.mark.parametrize("change", ["settings", "corpus", "code", "flipped bit", "cut short"])
def test_a_wrong_snapshot_is_never_resumed(
    train, corpus, tmp_path, interrupted, change, capsys, monkeypatch
):
    snapshot = saved_progress(interrupted.resume, "snapshot.npz")
    content = bytearray(snapshot.read_bytes())
    if change == "flipped bit":
        content[len(content) // 2] ^= 1
    snapshot.write_bytes(content[:-100] if change == "cut short" else content)
    if change == "code":
        monkeypatch.setattr(snapshots, "code_fingerprint", lambda: "an upgrade")
    if change == "corpus":
        corpus = encoded(tmp_path / "reversed", topic_lines()[::-1])
    settings = {"learning_rate": 0.04} if change == "settings" else {}

    vectors = train(corpus, tmp_path / "out", interrupted, **settings)
    assert "Starting afresh" in capsys.readouterr().err
    assert np.array_equal(vectors, train(corpus, tmp_path / "whole", **settings))


@pytest.mark.parametrize(
    ("job", "dim", "remedy"),
    [
        (TrainingJob(), 700, "lower dim or min_count"),
        (TrainingJob(weighting=10**6), 16, "alc.weighting"),
    ],
)
def test_a_corpus_too_small_for_a_is_refused(train, corpus, tmp_path, job, dim, remedy):
    with pytest.raises(AlcembedError, match=f"too small to determine A.*{remedy}"):
        train(corpus, tmp_path / "out", job, dim=dim)


def test_vectors_are_refused_beside_another_corpus_with_as_many_words(train, corpus, tmp_path):
    train(corpus, tmp_path / "out")
    other = encoded(tmp_path / "other", [[f"x{word}" for word in line] for line in topic_lines()])
    with pytest.raises(AlcembedError, match="trained on another corpus"):
        fit_transform(other, tmp_path / "out", tmp_path / "a.npz", AlcSettings())


def test_the_output_never_replaces_the_input(train, corpus):
    with pytest.raises(AlcembedError, match="would replace"):
        train(corpus, corpus)


def test_a_word_list_is_refused(train, tmp_path):
    corpus = encoded(tmp_path, [[f"word{number % 50}"] for number in range(500)])
    with pytest.raises(AlcembedError, match="nothing to learn from"):
        train(corpus, tmp_path / "out")


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e30])
def test_diverged_vectors_are_never_written(tmp_path, value):
    arrays = {"vectors.npy": np.array([[0.1, value]], dtype=np.float32)}
    with pytest.raises(AlcembedError, match="diverged"):
        write_trained(
            tmp_path / "out", None, arrays, GloveSettings(), TrainingJob(), Position(), ""
        )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("train", "settings"),
    [
        (fasttext, {}),
        (fasttext, {"window": 30, "negatives": 30}),
        (fasttext, {"negatives": 100}),
        (fasttext, {"learning_rate": 0.25}),
        (fasttext_as_if_large, {}),
        (fasttext_as_if_large, {"window": 30, "negatives": 30}),
        (fasttext_as_if_large, {"learning_rate": 0.25}),
        (glove, {"learning_rate": 0.5}),
        (glove, {"window": 20, "x_max": 1}),
    ],
)
def test_repetitive_text_does_not_diverge(train, settings, tmp_path):
    runs = [[f"kelb{number % 40 * 10}"] * 200 for number in range(100)]
    corpus = encoded(tmp_path, topic_lines() + runs)
    vectors = train(corpus, tmp_path / "out", **settings)
    words = EncodedCorpus.open(corpus).vocabulary.words
    assert np.median(np.linalg.norm(vectors, axis=1)) < 10
    assert share_of_neighbors_in_topic(words, vectors) > 1 / 3  # twice the chance
    loss = read_record(tmp_path / "out/training.json")["loss"]
    assert loss[-1] < 0.9 * loss[0]
