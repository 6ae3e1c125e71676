import numpy as np
import pandas as pd
import pytest

from alcembed import AlcembedError
from alcembed.analysis.results.table import AnalysisWarning
from tests.support.analysis import COMMON, MONEY, RIVER
from tests.support.debates import make_table, plant


def line(model, table, formula, **options):
    return model.contexts(table, "bank").regress(formula, **options).remarks[0]


@pytest.mark.parametrize(
    ("formula", "units"),
    [
        ("party", "a (24), because party never changes within one a."),
        ("post", "b (28)"),
        ("party * post", "a (24) and b (28)"),
        ("party + coin", "a (24),"),
        ("coin", "document (240)"),
    ],
)
def test_the_unit_is_found_from_the_values(model, formula, units):
    assert line(model, make_table(), formula).startswith(f"Clustered by {units}")


def test_found_clusters_give_the_figures_of_named_ones(model):
    hits = model.contexts(make_table(), "bank")
    named = hits.regress("party * post", cluster=["a", "b"])
    assert hits.regress("party * post").table.equals(named.table)
    assert hits.ratio("party").table.equals(hits.ratio("party", cluster="a").table)
    assert hits.neighbors("post").table.equals(hits.neighbors("post", cluster="b").table)


def test_untidy_tables_show_their_unit_too(model):
    table = make_table()
    switched = table.assign(party=table.party.mask(table.index < 8, "R"))
    assert "a (24), because party seldom" in line(model, switched, "party")
    assert "a (24)" in line(model, table.assign(a=table.a.mask(table.a == "s1")), "party")
    timed = table.assign(b=[f"{day} 10:{i // 60:02}:{i % 60:02}" for i, day in enumerate(table.b)])
    assert "day of b (28)" in line(model, timed, "post")
    assert "b (28)" in line(model, table.assign(month=table.b.str[:7]), "post")
    assert "a (24)" in line(model, table.assign(name=table.party + "!"), "party")


def test_sentences_are_clustered_by_speech_with_or_without_its_id(model):
    speeches = make_table(60)
    sentences = speeches.loc[speeches.index.repeat(4)].assign(text=list(make_table().text))
    assert "id (60)" in line(model, sentences, "coin")
    assert "runs of like rows (" in line(model, sentences.drop(columns="id"), "coin")


def test_sentences_are_clustered_by_speech_where_no_groups_are_compared(model):
    def found(table):
        return model.contexts(table, "bank").neighbors().remarks[0]

    speeches = make_table(60)
    sentences = speeches.loc[speeches.index.repeat(4)].assign(text=list(make_table(words=9).text))
    assert "id (60)" in found(sentences)
    assert "id (60)" in found(sentences.sample(frac=1, random_state=0))
    assert "runs of like rows (" in found(sentences.drop(columns="id"))
    assert "document (60)" in found(speeches)


@pytest.mark.parametrize("formula", ["party", "coin"])
def test_every_row_twice_gives_the_same_answer(model, formula):
    table = make_table()
    doubled = pd.concat([table, table]).assign(id=range(480))
    once, twice = (model.contexts(rows, "bank").regress(formula) for rows in (table, doubled))
    pd.testing.assert_frame_equal(once.table, twice.table.assign(hits=240), rtol=1e-3)
    assert "copies count with their originals: 240 of the hits, 240 of the doc" in str(twice)


def test_a_retweet_by_many_speakers_is_no_finding(model):
    table = make_table(words=9)
    retweets = table[table.party == "R"].head(60)
    slogan = "money loan bank credit rate debt cash money loan credit rate"
    retweets = retweets.assign(
        text=[f"{COMMON[i % 10]} {RIVER[i % 6]} {slogan}" for i in range(60)]
    )
    hits = model.contexts(pd.concat([table, retweets]), "bank")
    assert hits.regress("party", cluster="a")["p_value"][0] < 0.01
    assert not hits.regress("party")["p_value"][0] < 0.05


@pytest.mark.parametrize(
    "label",
    [lambda t: t.index < 3, lambda t: t.a.isin(["s1", "s2"])],
    ids=["documents", "speakers"],
)
def test_a_group_too_small_gets_a_reason_and_no_p_value(model, label):
    hits = model.contexts(make_table().assign(few=label), "bank")
    with pytest.warns(AnalysisWarning, match="No p-value or interval for few: .* too few clusters"):
        table = hits.regress("few + coin").table
    assert list(table["p_value"].isna()) == list(table["ci_low"].isna()) == [True, False]
    with pytest.warns(AnalysisWarning, match="too few clusters"):
        assert hits.ratio("few")["p_value"].isna().all()


def test_a_few_speakers_are_not_traded_for_their_many_speeches(model):
    table = make_table()
    with pytest.warns(AnalysisWarning, match=r"too few clusters \(a\)"):
        assert "a (4)" in line(model, table[table.a.isin(["s0", "s1", "s2", "s3"])], "party")


@pytest.mark.parametrize("words", [8, 40])
@pytest.mark.parametrize("cluster", ["auto", "document"])
def test_style_is_taken_out_and_a_change_at_the_word_stays(model, words, cluster):
    style, change = (
        model.contexts(plant(make_table(words=words), where), "bank")
        .regress("party", cluster=cluster)
        .table.iloc[0]
        for where in (lambda distances: distances > 0, lambda distances: distances <= 5)
    )
    assert max(style.p_value, change.p_value, change.specific_p_value) < 0.01
    assert style.specific_p_value > 0.05
    assert abs(style.specific_norm) < 0.05 * style.squared_norm_debiased
    assert change.specific_norm == pytest.approx(change.squared_norm_debiased, rel=0.3)


def test_documents_without_hits_give_short_ones_their_background(model):
    tweets = plant(make_table(words=4), lambda distances: distances > 0)[["party", "text"]]
    hits = model.contexts(tweets, "bank")
    assert "too little text" in str(result := hits.regress("party"))
    assert result["specific_norm"].isna().all()
    with pytest.raises(AlcembedError, match="too little text"):
        hits.neighbors(specific=True)
    others = plant(make_table(), lambda distances: distances > 0)[["party", "text"]]
    others["text"] = others.text.str.replace(" bank", "")
    term = model.contexts(pd.concat([tweets, others]), "bank").regress("party").table.iloc[0]
    assert term.p_value < 0.05 < term.specific_p_value


def test_neighbours_net_of_the_background(model):
    rng, filler = np.random.default_rng(0), ["loan"] * 3 + COMMON[:2]
    texts = [[*rng.choice(filler, 30), "fish", "bank", *rng.choice(filler, 30)] for _ in range(40)]
    hits = model.contexts(list(map(" ".join, texts)), "bank")
    assert hits.neighbors(n=1, candidates=RIVER + MONEY)["word"][0] in MONEY
    assert hits.neighbors(n=1, candidates=RIVER + MONEY, specific=True)["word"][0] in RIVER
