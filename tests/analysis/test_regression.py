"""Fixed effects, axes, and what a fit gives beside its table."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import alcembed
from alcembed import AlcembedError
from alcembed.analysis import design
from alcembed.analysis.results.table import AnalysisWarning
from tests.support.analysis import MONEY, RIVER, write_model
from tests.support.debates import make_table, plant


@pytest.fixture(scope="module")
def debate(model):
    table = plant(make_table(), lambda distances: distances <= 5)
    return model.contexts(table.assign(third=np.array(list("xyz"))[table.id % 3]), "bank")


def vectors(fit, *terms):
    return fit.coefficients.set_index("term").loc[list(terms)].to_numpy()


@pytest.mark.parametrize("weights", ["hit", "cluster"])
@pytest.mark.parametrize("absorb", [["a"], ["a", "b"], ["a", "b", "third"]])
def test_fixed_effects_equal_dummies(debate, absorb, weights):
    options = {"cluster": "a", "weights": weights, "specific": False}
    fit = debate.regress("coin + coin:born", absorb=absorb, **options)
    table = debate.table
    dummies = pd.get_dummies(table[absorb], dtype=float)
    roots = table.groupby("a").a.transform("size").to_numpy()[:, None] ** -(
        0.5 * (weights != "hit")
    )
    matrix = np.c_[table.coin, table.coin * (table.born - table.born.mean()), dummies]
    expected = np.linalg.lstsq(matrix * roots, debate.embeddings * roots)[0][:2]
    assert_allclose(vectors(fit, "coin", "coin:born"), expected, atol=1e-5)
    assert_allclose(fit["squared_norm"], np.square(expected).sum(axis=1), rtol=1e-3)


def test_fixed_effects_remove_confounding(model):
    table = plant(make_table(600), lambda distances: distances <= 5)
    table["late"] = np.random.default_rng(1).random(600) < np.where(table.party == "R", 0.85, 0.15)
    hits = model.contexts(table, "bank")
    plain, within = (hits.regress("late", absorb=absorb) for absorb in (None, "a"))
    assert plain["p_value"][0] < 0.01 < 0.05 < within["p_value"][0]
    assert "Clustered by a (24), because" in within.remarks[0]


def test_singletons_are_dropped_in_turn_and_counted(model):
    table = make_table()
    table.loc[[0, 1, 2], ["a", "b"]] = [
        ["p", "2021-01-01"],
        ["q", "2021-01-01"],
        ["q", "2020-01-01"],
    ]
    fit, rest = (
        model.contexts(rows, "bank").regress("coin", absorb=["a", "b"], cluster="a")
        for rows in (table, table[3:])
    )
    assert "only hit of its a or b: 3." in str(fit)
    assert_allclose(
        fit[["hits", "squared_norm_debiased"]], rest[["hits", "squared_norm_debiased"]], 1e-4
    )


def test_absorbed_terms_have_no_row(debate):
    fit = debate.regress("party * post", absorb="a")
    assert list(fit["term"]) == ["post", "party_R:post"]
    assert "No row for party_R, which the fixed effects absorb" in str(fit)
    gap = fit.predict(party="R") - fit.predict(party="D")
    assert_allclose(
        gap, np.diff(debate.group_embeddings("party").iloc[:, 1:], axis=0)[0], atol=0.03
    )
    with pytest.raises(AlcembedError, match="leave nothing of party_R"):
        debate.regress("party", absorb="a")
    with pytest.raises(AlcembedError, match="only one of its id"):
        debate.regress("party", absorb="id")


def test_an_axis_gives_signed_estimates(model, debate):
    axis = model.axis(MONEY, RIVER)
    fit = debate.regress("party + coin", onto=axis)
    assert_allclose(fit["estimate"], vectors(fit, "party_R", "coin") @ axis, atol=1e-5)
    party, coin = fit.table.itertuples()
    assert 0 < party.ci_low < party.estimate < party.ci_high
    assert party.p_value < 0.01
    assert party.specific_estimate == pytest.approx(party.estimate, rel=0.2)
    assert (coin.p_value > 0.05) == (coin.ci_low < 0 < coin.ci_high)
    turned = debate.regress("party + coin", onto=(RIVER, MONEY))
    assert_allclose(turned[["ci_low", "p_value"]], fit[["ci_high", "p_value"]] * [-1, 1], rtol=1e-5)
    with pytest.raises(AlcembedError, match="two ends are the same"):
        model.axis("mud", ["mud"])


def test_statas_error_on_an_axis(model, debate):
    axis = model.axis("loan")
    fit = debate.regress("coin", onto=axis, cluster="a", correction="stata")
    x, y = debate.table.coin - debate.table.coin.mean(), debate.embeddings @ axis
    scores = (x * (y - y.mean() - x * fit["estimate"][0])).groupby(debate.table.a).sum() / (x @ x)
    assert fit["std_error"][0] ** 2 == pytest.approx(
        scores @ scores * 24 / 23 * 239 / 238, rel=1e-4
    )


def test_named_lists_of_words(model, hits):
    with pytest.warns(AnalysisWarning, match="Left out of a list.*: zebra"):
        named = hits.similarity({"wet": ["riv*", "mud", "zebra"], "one": "loan"}, "party")
    given = {"wet": model.axis(["river", "mud"]), "one": model.vector("loan")}
    pd.testing.assert_frame_equal(named.table, hits.similarity(given, "party").table, rtol=1e-4)


def test_predictions_of_a_saturated_model_are_the_group_means(model, debate):
    fit, means = debate.regress("party * post"), debate.group_embeddings(["party", "post"])
    pd.testing.assert_frame_equal(
        fit.predict(party=["D", "R"], post=[False, True]), means, atol=1e-5
    )
    assert model.neighbors(fit.predict(Party="r", post="true"), 1)["word"][0] in MONEY
    apart = debate.regress("party", by="post").predict(party="R", post=True)
    assert_allclose(apart, means.iloc[3, 2:].astype(float), atol=1e-5)
    with pytest.raises(AlcembedError, match="No hit has party = X, only: D, R"):
        fit.predict(party="X")
    with pytest.raises(AlcembedError, match="has no age, only: party, post"):
        fit.predict(age=3)


def test_predictions_keep_the_centres_and_average_over_the_rest(debate):
    table = debate.table
    matrix = np.c_[np.ones(240), table.coin, table.born, table.coin * table.born, table.post]
    expected = [1, 1, 1970, 1970, table.post.mean()] @ np.linalg.lstsq(matrix, debate.embeddings)[0]
    for formula in ("coin * born + post", "coin * scale(born) + post"):
        assert_allclose(debate.regress(formula).predict(coin=1, born=1970), expected, atol=1e-4)


def test_joint_tests_do_not_depend_on_the_reference(debate):
    fit = debate.regress("party * third")
    tests = fit.test().table.set_index("term")
    assert tests["terms"].to_dict() == {"party": 1, "third": 2, "party:third": 2}
    assert tests.p_value["party"] == fit["p_value"][0] < 0.05 < tests.p_value["party:third"]
    other = debate.regress("party * C(third, contr.treatment('z'))").test("Third:party")
    assert other["f_ratio"][0] == pytest.approx(tests.f_ratio["party:third"], rel=1e-4)
    assert other["p_value"][0] == pytest.approx(tests.p_value["party:third"], abs=0.05)
    assert fit.test("party + party:third")["terms"][0] == 3
    with pytest.raises(AlcembedError, match="has no coin, only: party, third, party:third"):
        fit.test("coin")


def test_a_pickled_fit_keeps_its_table_only(debate):
    restored = pickle.loads(pickle.dumps(fit := debate.regress("party")))
    assert restored.table.equals(fit.table)
    with pytest.raises(AlcembedError, match="Run regress again"):
        restored.test()


def test_two_target_words_compare(model, speeches):
    both = model.contexts(speeches, ["mud", "loan"])
    fit = both.regress("match")
    gap = model.embed(speeches, "mud") - model.embed(speeches, "loan")
    assert_allclose(vectors(fit, "match_mud")[0], gap, atol=1e-5)
    assert "speaker (20), because match never changes" in fit.remarks[0]
    assert set(both.where(match="mud").table.match) == {"mud"}
    assert list(both.similarity("fish", "match")["match"]) == ["loan", "mud"]


def test_ratios_by_period_equal_those_of_each_period(debate):
    series = debate.ratio("party", over="post", words=["loan", "mud"]).table
    for post in (False, True):
        alone = debate.where(post=post).ratio("party", words=["loan", "mud"]).table
        own = series[series.post == post].drop(columns="post").reset_index(drop=True)
        pd.testing.assert_frame_equal(own, alone)
    lopsided = debate.where(((debate.table.party == "R") | debate.table.post).to_numpy())
    with pytest.warns(AnalysisWarning, match="Left out post = False. There is no hit of party = D"):
        assert lopsided.ratio("party", over="post", n=2)["post"].all()


@pytest.mark.filterwarnings("ignore:The local A")
def test_robustness_equals_the_single_regressions(model, tmp_path):
    table, other = make_table(), alcembed.load(write_model(tmp_path)).refit(make_table())
    hits, models = model.contexts(table, "bank").where(coin=1), {"own": model, "local": other}
    found = hits.robustness("party", [2, 7], models, onto=(MONEY, RIVER)).table
    assert len(found) == 4
    for (name, window), rows in found.groupby(["model", "window"]):
        again = models[name].contexts(table, "bank", window=window).where(coin=1)
        single = again.regress("party", onto=(MONEY, RIVER)).table
        pd.testing.assert_frame_equal(rows[list(single)].reset_index(drop=True), single)
    with pytest.raises(AlcembedError, match="belongs to one model"):
        hits.robustness("party", models=models, onto=model.axis("mud"))


def test_too_large_a_design_is_refused(debate, monkeypatch):
    monkeypatch.setattr(design, "MAX_CELLS", 700)
    with pytest.raises(AlcembedError, match="240 hits times 3 terms pass the limit"):
        debate.regress("third")
