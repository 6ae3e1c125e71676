import pickle
import shutil

import numpy as np
import pandas as pd
import pytest

import alcembed
from alcembed import AlcembedError
from alcembed.alc.estimators import NearWords
from alcembed.corpus.encoded import UNKNOWN
from tests.support.analysis import COMMON, MONEY, RIVER, make_speeches, write_model

POSITIONAL = {"estimator": "positional"}


@pytest.fixture(scope="module")
def local(model):
    return model.refit(make_speeches())


def test_a_hit_is_embedded_from_its_words_at_their_places(local):
    texts = ["river unknowable the Bank of mud", "loan bank"]
    hits = local.contexts(texts, "bank", stop_words=["the"], padding=True, **POSITIONAL)
    near, ids = np.full((2, 40), UNKNOWN, np.int32), local.space.ids
    near[0, [17, 20, 21]], near[1, 19] = (ids["river"], ids["of"], ids["mud"]), ids["loan"]
    expected = local.estimator("positional").embed(NearWords.of(near))
    np.testing.assert_allclose(hits.embeddings, expected, atol=1e-6)
    assert "Estimator: positional" in repr(hits) and "20 words" in repr(hits)


def test_only_the_positional_estimator_sees_word_order(local):
    texts = ["river bank loan", "loan bank river"]
    assert np.allclose(*local.contexts(texts, "bank").embeddings)
    assert not np.allclose(*local.contexts(texts, "bank", **POSITIONAL).embeddings, atol=0.01)


def test_the_analyses_find_the_parties_senses(local, speeches):
    hits = local.contexts(speeches, "bank", **POSITIONAL)
    for party, words in hits.neighbors("party", 3).table.groupby("party").word:
        assert set(words) - {"bank"} <= set(RIVER if party == "Green" else MONEY)
    for each in (hits, local.documents(speeches, **POSITIONAL)):
        party, gender = each.regress("party + gender").table.p_value
        assert party < 0.01 and gender > 0.05


@pytest.mark.parametrize("planted", ["everywhere", "at the hit"])
def test_the_background_takes_out_style_and_leaves_meaning(local, planted):
    rng = np.random.default_rng(0)
    words, party = rng.choice(COMMON + RIVER + MONEY, (200, 400)), np.arange(200) % 2
    places = slice(None) if planted == "everywhere" else slice(197, 204)
    changed = words[party == 1, places]
    words[party == 1, places] = np.where(rng.random(changed.shape) < 0.4, "river", changed)
    words[:, 200] = "bank"
    table = pd.DataFrame({"party": party, "text": list(map(" ".join, words))})
    [row] = local.contexts(table, "bank", **POSITIONAL).regress("party").table.itertuples()
    assert row.p_value < 0.01
    share = row.specific_norm / row.squared_norm_debiased
    if planted == "everywhere":
        assert abs(share) < 0.1 and row.specific_p_value > 0.05
    else:
        assert share > 0.8 and row.specific_p_value < 0.01


def test_a_saved_fit_serves_as_a_model_s_own_and_outlives_its_file(local, speeches, tmp_path):
    results, expected = write_model(tmp_path), local.embed(speeches, "bank", **POSITIONAL)
    local.save_transform(tmp_path / "a.npz")
    local.save_transform(tmp_path / "a.rds")
    models = [alcembed.load(results, transform=tmp_path / "a.npz")]
    shutil.copy(tmp_path / "a.npz", results / "fasttext/transform.npz")
    models += [alcembed.load(results), alcembed.load(results, transform=tmp_path / "a.rds")]
    models.append(pickle.loads(pickle.dumps(models[1])))
    shutil.rmtree(tmp_path)
    for model in models:
        assert np.array_equal(model.embed(speeches, "bank", **POSITIONAL), expected)


def test_what_cannot_be_done_is_named(model, local, speeches):
    for cause, (chosen, options) in {
        r"no positional estimator.*model\.refit": (model, POSITIONAL),
        "choose paper or positional": (local, {"estimator": "best"}),
        "up to 20": (local, POSITIONAL | {"window": 21}),
    }.items():
        with pytest.raises(AlcembedError, match=cause):
            chosen.contexts(speeches, "bank", **options)
