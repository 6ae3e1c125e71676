import numpy as np
import pandas as pd
import pytest

from alcembed import AlcembedError
from alcembed.analysis.results.table import AnalysisWarning
from tests.support.analysis import MONEY, RIVER


def test_each_party_has_its_own_neighbours(hits):
    table = hits.neighbors("Party", 3, candidates=[*RIVER, *MONEY, "unknown"]).table
    assert set(table["word"][table["Party"] == "Green"]) <= set(RIVER)
    assert set(table["word"][table["Party"] == "Blue"]) <= set(MONEY)
    assert table["similarity_debiased"].between(table["ci_low"], table["ci_high"]).all()


def test_candidates_from_the_contexts(model):
    hits = model.contexts(["mud bank cash", "fish bank", "loan"], "bank")
    for candidates, more in (("contexts", set()), ("corpus", {"bank", "loan"})):
        found = hits.neighbors(candidates=candidates, bootstraps=0)["word"]
        assert set(found) == {"mud", "cash", "fish"} | more


def test_similarity_by_period_and_group(hits):
    table = hits.similarity(["River"], ["quarter", "party"]).table
    assert list(table["quarter"]) == ["2020-Q1"] * 2 + ["2020-Q2"] * 2
    blue, green = table["similarity"].to_numpy().reshape(2, 2).T
    assert (green > blue + 0.2).all()
    assert table["hits"].sum() == len(hits)


def test_a_higher_level_widens_the_interval(hits):
    narrow, wide = (hits.similarity("loan", level=level).table.iloc[0] for level in (0.9, 0.99))
    assert wide.ci_low < narrow.ci_low < narrow.ci_high < wide.ci_high


def test_the_ratio_finds_the_difference_that_is_there(hits):
    table = hits.ratio("party", "green", words=["river", "loan"]).table.set_index("word")
    assert table.ci_low["river"] > 1 > table.ci_high["loan"]
    assert (table.p_value == 0.001).all()
    assert (hits.ratio("gender", words=["river", "loan"])["p_value"] > 0.05).all()


def test_senses_are_the_two_parties(hits):
    result = hits.senses(2, 3, candidates=RIVER + MONEY)
    agreement = pd.crosstab(result.instances["sense"], result.instances["party"]).max(axis=1)
    assert agreement.sum() > 0.95 * len(hits)
    assert all(
        set(part) <= set(RIVER) or set(part) <= set(MONEY)
        for _, part in result.table.groupby("sense")["word"]
    )


def test_nearest_contexts_within_the_group(hits):
    table = hits.nearest_contexts("gender", 20).table
    assert table["in_group"].all()
    assert not hits.nearest_contexts("gender", 20, within_group=False)["in_group"].all()


def test_the_regression_tells_party_from_gender(hits):
    table = hits.regress("bank ~ party + Gender + age", cluster="speaker").table
    assert list(table) == [
        *("term", "squared_norm", "squared_norm_debiased"),
        *("std_error", "ci_low", "ci_high", "p_value", "r_squared", "hits", "clusters"),
        *("specific_norm", "specific_ci_low", "specific_ci_high", "specific_p_value"),
        *("term_label", "reference_level"),
    ]
    assert list(table["term"]) == ["party_Green", "Gender_M", "age"]
    assert list(table["p_value"] < 0.01) == list(table["ci_low"] > 0) == [True, False, False]


def test_interactions_and_a_chosen_reference(hits):
    terms = hits.regress("C(party, contr.treatment('Green')) * gender")["term"]
    assert list(terms) == ["party_Blue", "gender_M", "party_Blue:gender_M"]


def test_names_as_r_writes_them_and_inside_functions(model, speeches):
    renamed = speeches.rename(columns={"gender": "speaker.sex", "party": "the party"})
    formula = "speaker.sex + C(`the party`) + center(age) + bs(document, df=3)"
    terms = model.contexts(renamed, "bank").regress(formula)["term"]
    assert list(terms[:3]) == ["speaker.sex_M", "the party_Green", "center(age)"]
    assert len(terms) == 6


def test_a_period_s_regression_is_that_of_its_hits(hits):
    table = hits.regress("party", by="month", specific=False).table.dropna(axis="columns")
    alone = (
        hits.where(month="2020-03").regress("party", specific=False).table.dropna(axis="columns")
    )
    assert table[table["month"] == "2020-03"].iloc[0, 1:].tolist() == alone.iloc[0].tolist()


def test_the_seed_fixes_the_draws(hits):
    first, again, other = (hits.regress("gender", seed=seed)["p_value"][0] for seed in (1, 1, 2))
    assert first == again != other


def test_copies_of_a_hit_within_a_document_add_no_certainty(model, speeches):
    padded = speeches.assign(text=speeches.text + " xx xx xx xx xx ")
    once, thrice = (
        model.contexts(padded.assign(text=padded.text * times), "bank") for times in (1, 3)
    )
    errors = [hits.regress("party")["std_error"][0] for hits in (once, thrice)]
    assert errors[1] == pytest.approx(errors[0], rel=0.02)
    assert thrice.regress("party", cluster=None)["std_error"][0] < 0.7 * errors[0]


@pytest.mark.parametrize(
    ("change", "formula", "message"),
    [
        ({"x": lambda f: f.party.where(f.index != 3)}, "x", "hits have no x.*document 4"),
        ({"x": lambda f: f.party.where(f.index != 3, "green")}, "x", "both 'Green' and 'green'"),
        ({"x": lambda f: 2 * f.age + 1}, "age + x", "x is collinear with Intercept, age"),
        ({"x": lambda f: f.age.astype(str) + ",5"}, "x", "looks like numbers but is text"),
        ({"x": lambda f: f.age.where(f.index != 3, np.inf)}, "x", "infinite"),
        ({}, "mud ~ party", "target mud, but the hits are of bank"),
        ({"x": lambda f: f.index // 2}, "C(x) * party", "limit is 64"),
        ({"x": "same"}, "x", "x is same in every hit"),
        ({}, "partyy", "no column 'partyy', only: party"),
        ({}, "party +", "does not work"),
        ({}, "party | age", "several parts"),
        ({"text": "mud bank fish"}, "party", "copies of each other"),
        ({}, "1", "names no covariate"),
    ],
)
def test_a_regression_without_meaning_is_refused(model, speeches, change, formula, message):
    with pytest.raises(AlcembedError, match=message):
        model.contexts(speeches.assign(**change), "bank").regress(formula)


def test_a_column_named_document_is_the_default_cluster(model, speeches, hits):
    own = model.contexts(speeches.assign(document=speeches.speaker), "bank").regress("age")
    assert own.table.equals(hits.regress("age", cluster="speaker").table)


def test_dropping_is_counted(model, speeches):
    speeches.loc[0, "party"] = " "
    hits = model.contexts(speeches, "bank").dropna("party")
    assert hits.summary.dropped == {"no party": 1}
    assert len(hits) == hits.summary.hits == len(hits.embeddings) == len(hits.table)
    assert hits.table["document"].min() == 2


def test_a_group_of_one_keeps_its_plain_figures(model, speeches):
    speeches.loc[1, "party"] = "Red"
    hits = model.contexts(speeches, "bank")
    with pytest.warns(AnalysisWarning, match="No interval for 1 of 3 groups.*party = Red"):
        table = hits.neighbors("party", 1).table
    assert table["similarity"].notna().all()
    assert list(table["ci_low"].isna()) == [False, False, True]
    with pytest.raises(AlcembedError, match="needs two groups"):
        hits.ratio("party")
    with pytest.warns(AnalysisWarning, match="too few clusters"):
        assert hits.where(party=["Red", "Blue"]).ratio("party")["p_value"].isna().all()


def test_every_group_keeps_the_reference_level(model, speeches):
    speeches.loc[speeches.index % 4 == 1, "party"] = "Red"
    speeches = speeches[(speeches.party != "Blue") | (speeches.date < "2020-03")]
    hits = model.contexts(speeches.assign(late=speeches.date >= "2020-03"), "bank")
    with pytest.warns(AnalysisWarning, match=r"No row for party_Green \(late = True\)"):
        table = hits.regress("party + gender", "late", cluster="document").table
    assert list(table["term"]) == ["party_Green", "party_Red", "gender_M", "gender_M"]


@pytest.mark.parametrize("formula", ["bank ~ party", "'Bank' ~ party", ". ~ party", "~ party"])
def test_a_left_side_may_name_the_target(hits, formula):
    assert hits.regress(formula).table.equals(hits.regress("party").table)


@pytest.mark.parametrize("formula", ["party * {}", "party + {0} + I({0} ** 2)"])
def test_a_product_is_not_judged_in_the_year_zero(model, speeches, formula):
    years = speeches.age + 1950
    hits = model.contexts(speeches.assign(year=years), "bank")
    result, mean = hits.regress(formula.format("year")), hits.table["year"].mean()
    by_hand = model.contexts(speeches.assign(year=years - mean), "bank")
    expected = by_hand.regress(formula.format("year"))
    pd.testing.assert_frame_equal(result.table, expected.table, rtol=1e-3)
    assert f"counted from its mean, {mean:.6g}" in str(result)
    assert "0.000" not in str(result).splitlines()[2].split()[1:3]


def test_codes_are_said_to_be_taken_as_a_number(model, speeches):
    hits = model.contexts(speeches.assign(party=100 * (speeches.index % 3)), "bank")
    assert "party was taken as a number" in str(hits.regress("party"))
    assert "C(party)" in str(hits.regress("party"))
    assert "number" not in str(hits.regress("C(party)"))


def test_r_squared_is_the_share_of_variance_whatever_the_scale(hits):
    term = hits.regress("party").table.iloc[0]
    frame = pd.DataFrame(hits.embeddings)
    between = frame.groupby(hits.table["party"]).transform("mean").var().sum()
    plain = between / frame.var().sum()
    assert term.r_squared == pytest.approx(
        plain * term.squared_norm_debiased / term.squared_norm, 1e-4
    )


@pytest.mark.parametrize("level", [0.8, 0.9, 0.95])
def test_an_interval_leaves_out_the_null_when_p_is_below_its_level(model, speeches, level):
    rng = np.random.default_rng(0)
    noisy = {f"x{i}": (speeches.index % 2) ^ (rng.random(80) < 0.42) for i in range(12)}
    hits, significant = model.contexts(speeches.assign(**noisy), "bank"), []
    for name in noisy:
        norms, ratios = hits.regress(name, level=level).table, hits.ratio(name, n=3, level=level)
        significant += [*(norms.p_value <= 1 - level), *(ratios["p_value"] <= 1 - level)]
        excluded = [*(norms.ci_low > 0), *((ratios["ci_low"] > 1) | (ratios["ci_high"] < 1))]
        assert significant[-len(excluded) :] == excluded
    assert 0 < np.mean(significant) < 1


def test_a_series_keeps_its_points_at_their_times_with_one_note(model, speeches):
    years = np.r_[1800:1870, [1990] * 10]
    hits = model.contexts(speeches.assign(year=years), "bank")
    with pytest.warns(AnalysisWarning, match="No interval for 70 of 71") as caught:
        result = hits.similarity("loan", "year")
    assert len(caught) == 1
    drawn = result.plot().axes[0].lines[1]
    assert list(drawn.get_xdata()) == sorted(set(years))
    assert np.isfinite(drawn.get_ydata()[:70]).all()
    rolled = hits.similarity("loan", "year", rolling=5).table.set_index("year")
    pooled = hits.where(year=range(1808, 1813)).similarity("loan").table.iloc[0]
    assert (rolled.similarity[1810], rolled.hits[1810]) == (pooled.similarity, pooled.hits)
    assert rolled.ci_low.notna().all()


def test_rolling_months_follow_the_calendar(model, speeches):
    speeches["date"] = speeches.date.str.replace("2020-04", "2020-09")
    hits = model.contexts(speeches, "bank")
    first, second, third, last = hits.similarity("loan", "month")["hits"]
    rolled = hits.regress("party", "month", rolling=3)["hits"]
    assert list(rolled) == [first + second, first + second + third, second + third, last]
    with pytest.raises(AlcembedError, match="group by one period"):
        hits.similarity("loan", "party", rolling=3)


def test_a_roll_call_is_no_other_language(model, speeches):
    known = " ".join(model.words[:60])
    names = " ".join(f"name{number % 50}" for number in range(400))
    speeches.loc[0, ["party", "text"]] = "Chair", f"{known} bank {known} {known} {names}"
    assert "Chair" in set(model.contexts(speeches, "bank").group_embeddings("party")["party"])


def test_a_group_in_another_language_is_refused(model, speeches):
    foreign = "el río de la que los dinero y en un Bank the para con no una su por se del " * 3
    speeches.loc[speeches.index % 8 == 0, ["party", "text"]] = "Rojo", foreign
    hits = model.contexts(speeches, "bank")
    for analyse in (hits.regress, hits.neighbors):
        with pytest.raises(AlcembedError, match=r"party = Rojo .* another language"):
            analyse("party")
    assert (
        len(model.contexts(speeches, "bank", check_language=False).group_embeddings("party")) == 3
    )


@pytest.mark.parametrize(
    ("analyse", "label"),
    [
        (lambda hits: hits.neighbors("party", candidates=RIVER), "mud"),
        (lambda hits: hits.similarity(["loan"], ["month", "party"]), "2020-04"),
        (lambda hits: hits.similarity(["loan"], bootstraps=0), "loan"),
        (lambda hits: hits.ratio("party"), "party: Green / Blue (159 hits, 20 clusters)"),
        (lambda hits: hits.ratio("party", words="mud", bootstraps=0, permutations=0), "mud"),
        (lambda hits: hits.nearest_contexts("party"), "Blue (79 hits)"),
        (lambda hits: hits.senses(), "Sense"),
        (lambda hits: hits.regress("party"), "party: Green"),
        (lambda hits: hits.regress("party", "quarter"), "2020-Q2"),
    ],
)
def test_every_result_plots(hits, tmp_path, analyse, label):
    analyse(hits).plot(tmp_path / "plot.svg")
    assert f">{label}<" in (tmp_path / "plot.svg").read_text("utf-8")
