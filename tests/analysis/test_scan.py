import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import false_discovery_control

import alcembed
from alcembed import AlcembedError
from alcembed.analysis import word_by_word
from alcembed.analysis.results.table import AnalysisWarning
from alcembed.analysis.search import background
from tests.support.analysis import WORDS, write_model
from tests.support.debates import make_table, plant

FIGURES = ["hits", "clusters", "squared_norm_debiased", "specific_norm"]
P_VALUES = ["p_value", "specific_p_value"]


@pytest.fixture(scope="module")
def table():
    """With a change at `bank`, short documents, copies, and a speaker without a party."""
    table = plant(make_table(), lambda distances: distances <= 5)
    table.loc[::7, "text"] = table.text[::7].str[:60]
    table.loc[:19, "text"] = list(table.text[20:40])
    return table.assign(party=table.party.mask(table.a == "s3"))


@pytest.mark.parametrize(
    ("formula", "search", "options"),
    [
        ("party", {}, {}),
        ("party * post", {"stop_words": ["the"], "window": 2}, {"weights": "cluster"}),
        ("post", {"window": 1}, {"absorb": "a"}),
        ("coin", {"window": 2}, {}),
        ("coin", {"window": 2}, {"cluster": None}),
    ],
)
def test_a_scan_equals_the_single_regressions(model, table, formula, search, options):
    corpus, where = model.read(table), {"party": ["D", "R"]}
    words = ["bank", "Mud", "l*", "the of"]
    scan = model.scan(corpus, formula, words, min_hits=5, where=where, **search, **options)
    for word in words:
        single = model.contexts(corpus, word, **search).where(**where).regress(formula, **options)
        own = scan.table[scan["word"] == word].set_index("term").loc[single["term"]]
        assert_allclose(own[FIGURES], single[FIGURES], rtol=1e-3, atol=1e-6)
        assert_allclose(own[P_VALUES].clip(lower=0.001), single[P_VALUES], atol=0.0011)


@pytest.mark.filterwarnings("ignore:The local A")
def test_the_positional_estimator_scans_too(model, table):
    local = model.refit(table)
    scan = local.scan(table, "coin", "bank", estimator="positional")
    single = local.contexts(table, "bank", estimator="positional").regress("coin")
    assert_allclose(scan[FIGURES], single[FIGURES], rtol=1e-2, atol=1e-6)


def test_a_word_has_its_forms_behind_an_article(tmp_path, table):
    french = alcembed.load(write_model(tmp_path, language="fr"))
    corpus = french.read(table.assign(text=table.text + " eau"), check_language=False)
    scan = french.scan(corpus, "coin", permutations=0).table.set_index("word")
    assert scan.hits["eau"] == len(french.contexts(corpus, "eau")) > 240
    assert "l'eau" not in scan.index
    assert set(french.contexts(corpus, ["eau", "mud"]).group_embeddings("match").match) == {
        "eau",
        "mud",
    }


def test_the_one_changed_word_gets_a_small_q_value(model):
    table = make_table(400, 12).drop(columns=["a", "born"])
    changed = table.text.str.replace(r"bank \S+", "bank loan", regex=True)
    table["text"] = table.text.mask(table.party == "R", changed)
    scan = model.scan(
        table, "party", cluster="document", window=2, permutations=199, specific=False
    )
    assert set(scan["word"]) == set(WORDS)
    assert scan.table.set_index("word").q_value["bank"] <= 2 / 200
    assert scan["p_value"].min() < 1 / 1000
    assert_allclose(scan["q_value"], false_discovery_control(scan["p_value"]))
    found = scan.table[scan["q_value"] <= 0.05]
    assert list(found.index) == list(range(len(found)))
    assert found.squared_norm_debiased.is_monotonic_decreasing


def test_workers_blocks_and_large_words_change_nothing(model, table, monkeypatch):
    expected = model.scan(table, "coin", window=2, permutations=99).table
    monkeypatch.setattr(word_by_word, "_HITS_A_BATCH", 2000)
    monkeypatch.setattr(word_by_word, "_MOST_HITS_SIDE_BY_SIDE", 850)
    monkeypatch.setattr(word_by_word, "available_cores", lambda: 2)
    monkeypatch.setattr(background, "_POOLS_A_BLOCK", 50)
    found = model.scan(table, "coin", window=2, permutations=99).table
    pd.testing.assert_frame_equal(found, expected, rtol=1e-4)


def test_what_a_scan_leaves_out_is_named(model, table):
    with pytest.raises(AlcembedError, match=r"documents have no party .*drop_missing=True"):
        model.scan(table, "party")
    with pytest.warns(AnalysisWarning, match=r"fewer than 50 hits: zebra \(0\); zeb\* \(0\)"):
        assert len(model.scan(table, "party", ["zebra", "zeb*", "bank"], drop_missing=True)) == 1
    with pytest.raises(AlcembedError, match="No word has 9,999 hits"):
        model.scan(table, "coin", min_hits=9999)


def test_a_rank_is_among_the_words_nearest_in_frequency(model, table):
    hits = model.contexts(table, "mud").dropna("party")
    rank = hits.regress("party").rank(peers=6).table.iloc[0]
    scan = model.scan(table, "party", drop_missing=True, permutations=0).table.set_index("word")
    peers = scan.loc[np.log(scan.hits / len(hits)).abs().drop("mud").nsmallest(6).index]
    assert rank["words"] == 7
    assert rank["specific_rank"] == 1 + (peers.specific_norm > scan.specific_norm["mud"]).sum()
    assert rank["peer_median"] == pytest.approx(peers.squared_norm_debiased.median())
    with pytest.raises(AlcembedError, match="no value for a mask"):
        hits.where(np.arange(len(hits)) > 3).regress("party").rank()
