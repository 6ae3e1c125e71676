import numpy as np
import pytest
from scipy.sparse import csr_array

from alcembed.alc import samples
from alcembed.alc.estimators import NearWords, PaperEstimator
from alcembed.alc.means import context_means
from alcembed.alc.positional import PositionalEstimator
from alcembed.alc.positional_fit import WINDOW, filled_in, fit_positional, profiles_of
from alcembed.alc.samples import sample_windows
from alcembed.corpus.encoded import LINE_END, UNKNOWN, EncodedCorpus
from alcembed.model.folder import open_vectors, read_transform
from alcembed.model.nearest import nearest, unit
from tests.support.validation import make_work, walk_lines


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    make_work(folder := tmp_path_factory.mktemp("positional"), walk_lines())
    return folder


@pytest.fixture(scope="module")
def estimator(work):
    return PositionalEstimator.stored_in(work / "glove_transform.npz")()


def random_windows(rows, words):
    near = np.random.default_rng(0).integers(-words // 3, words, (rows, 2 * WINDOW), np.int32)
    near[0], near[1, :WINDOW] = UNKNOWN, UNKNOWN
    return near.clip(UNKNOWN)


def plain_embedding(estimator, row):
    offsets, parts = [*range(-WINDOW, 0), *range(1, WINDOW + 1)], []
    for places, scales, centre in zip(
        estimator.places, estimator.scales, estimator.centres, strict=True
    ):
        total, weight = np.zeros(len(centre)), 0
        for word, offset in zip(row, offsets, strict=True):
            if word != UNKNOWN:
                total += places[WINDOW + offset] * (
                    scales[word] * estimator.profiles[word] - centre
                )
                weight += places[WINDOW + offset]
        parts.append(total / weight if weight else total)
    return np.concatenate(parts) @ estimator.matrix


@pytest.mark.parametrize("pool", [1, 3])
def test_embeddings_equal_their_definition(estimator, pool):
    near = random_windows(30, len(estimator.profiles))
    plain = np.array([plain_embedding(estimator, row) for row in near])
    expected = plain.reshape(-1, pool, plain.shape[1]).mean(axis=1)
    np.testing.assert_allclose(estimator.embed(NearWords.of(near), pool), expected, atol=1e-5)


def test_a_text_embeds_as_contexts_drawn_from_it_do(estimator):
    shares = np.zeros((1, len(estimator.profiles)), np.float32)
    shares[0, [3, 50, 300]] = 0.5, 0.3, 0.2
    near = np.random.default_rng(0).choice([3, 50, 300], (20_000, 2 * WINDOW), p=[0.5, 0.3, 0.2])
    drawn = estimator.embed(NearWords.of(near.astype(np.int32)), len(near))
    background = estimator.embed_text(csr_array(shares))
    assert np.linalg.norm(drawn - background) < 0.02 * np.linalg.norm(background)


def test_word_order_names_more_words_from_unseen_text(work, estimator):
    corpus, vectors = EncodedCorpus.open(work / "encoded"), open_vectors(work / "glove")
    lines = walk_lines(walk_seed=1)
    known = corpus.vocabulary.ids
    ids = np.array([[*(known.get(w, UNKNOWN) for w in line), LINE_END] for line in lines], np.int32)
    counts = np.bincount(ids[ids >= 0], minlength=len(vectors))
    words = np.flatnonzero(counts >= 20)

    def named(estimator, instances):
        near = sample_windows(ids.ravel(), counts, words, instances, estimator.window, seed=1)
        embeddings = estimator.embed(NearWords.of(np.concatenate(near)), instances)
        return np.mean(nearest(embeddings, vectors, 1)[0][:, 0] == words)

    paper = PaperEstimator(vectors, read_transform(work / "glove_transform.npz", vectors), 2)
    assert named(estimator, 2) > 1.15 * named(paper, 2) > 0.2


def test_a_sample_has_each_instance_once_without_the_word_itself(monkeypatch):
    monkeypatch.setattr(samples, "CHUNK_TOKENS", 3)
    ids = np.array([1, 0, 0, 2, LINE_END, 3, 0, LINE_END, 1], np.int32)
    near = sample_windows(ids, np.array([3, 2, 1, 1]), np.array([0, 2]), 4, 1, seed=1).tolist()
    assert sorted(near[0][:3]) == [[UNKNOWN, 2], [1, UNKNOWN], [3, UNKNOWN]]
    assert near[1] == [[0, UNKNOWN], *[[UNKNOWN, UNKNOWN]] * 3]


def test_a_word_that_the_corpus_lacks_gets_the_contexts_that_its_vector_predicts():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(200, 4)).astype(np.float32)
    truth = vectors @ rng.normal(size=(4, 4)) + 3
    counts = np.r_[np.full(150, 1000), np.zeros(50, int)]
    np.testing.assert_allclose(
        filled_in(truth * (counts > 0)[:, None], counts, vectors), truth, atol=0.2
    )


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_vectors_with_dead_dimensions_and_lines_of_two_words_give_finite_embeddings():
    rng = np.random.default_rng(0)
    ids = np.c_[rng.integers(30, size=(50, 2)), np.full(50, LINE_END)].astype(np.int32).ravel()
    vectors = np.c_[rng.normal(size=(30, 3)), np.zeros((30, 2))].astype(np.float32)
    counts = np.bincount(ids[ids >= 0], minlength=30)
    profiles = profiles_of(context_means(ids, vectors, 5), counts)
    fitted = fit_positional(ids, counts, vectors, profiles, None)
    embeddings = fitted.embed(NearWords.of(random_windows(20, 30)))
    assert np.isfinite(embeddings).all() and unit(embeddings[1:]).any(axis=1).all()
