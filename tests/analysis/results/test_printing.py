import json
import pickle

import docx
import pandas as pd
import pytest

import alcembed
from alcembed import AlcembedError
from alcembed.analysis.results.table import AnalysisWarning
from tests.support.analysis import make_speeches, write_model

LABELS = {"party": "Party", "Green": "Greens", "speaker": "member", "p_value": "Pr"}


def printed(result, path, **options):
    result.save(path / "table.docx", **options)
    document = docx.Document(path / "table.docx")
    rows = [[cell.text for cell in row.cells] for row in document.tables[0].rows]
    return rows, *(paragraph.text for paragraph in document.paragraphs)


@pytest.fixture(scope="module")
def fit(hits):
    return hits.regress("C(party, contr.treatment('Green')) * age + gender", cluster="speaker")


def test_terms_have_labels_and_reference_levels(fit):
    assert dict(zip(fit["term_label"], fit["reference_level"].fillna(""), strict=True)) == {
        "party: Blue (vs. Green)": "Green",
        "age": "",
        "gender: M (vs. F)": "F",
        "party: Blue (vs. Green) × age": "Green",
    }
    assert repr(fit).endswith("Reference levels: party = Green, gender = F.")


def test_a_level_may_hold_any_sign(model, speeches):
    odd = speeches.replace({"party": {"Blue": "a:b]", "Green": "c:[T.d"}})
    assert list(model.contexts(odd, "bank").regress("party")["term_label"]) == [
        "party: c:[T.d (vs. a:b])"
    ]


def test_a_regression_prints_with_intervals_under_its_estimates(fit, hits, tmp_path):
    rows, caption, notes = printed(fit, tmp_path, labels=LABELS, digits=2)
    first = fit.table.iloc[0]
    assert rows[0] == ["Term", "Squared norm", "Pr", "R²", "Specific norm", "Specific p"]
    assert rows[1][:2] == ["Party: Blue (vs. Greens)", f"{first.squared_norm_debiased:.2f}"]
    assert rows[2][:2] == ["", f"[{first.ci_low:.2f}, {first.ci_high:.2f}]"]
    assert caption == "Embedding regression for “bank”"
    assert notes.startswith(f"{len(hits)} hits, 20 clusters. Brackets hold 95% intervals.")
    assert "Clustered by member (20)" in notes


def test_chosen_columns_and_a_caption(fit, tmp_path):
    rows, caption, _ = printed(fit, tmp_path, columns=["term", "std_error"], caption="Mine")
    assert (rows[0], len(rows), caption) == (["Term", "Standard error"], 5, "Mine")
    with pytest.raises(AlcembedError, match="no column 'se'"):
        fit.save(tmp_path / "a.tex", columns=["se"])


def test_groups_are_named_once_and_years_stay_years(model, speeches, tmp_path):
    found = model.contexts(speeches.assign(year=[2019.0, 2020.0] * 40), "bank")
    rows, *_ = printed(found.neighbors("year", 2, cluster="document"), tmp_path)
    assert [row[0] for row in rows] == ["Year", "2019", "", "2020", ""]
    assert rows[0][3:] == ["Debiased cosine", "95% interval", "Hits"]


def test_data_files_keep_every_column(fit, tmp_path):
    fit.save(tmp_path / "fit.dta", labels=LABELS)
    table = pd.read_stata(tmp_path / "fit.dta")
    assert list(table) == list(fit.table)
    assert table["term_label"][0] == "Party: Blue (vs. Greens)"
    assert list(table["p_value"]) == list(fit["p_value"])


def test_the_methods_say_what_was_done(model, speeches):
    found = model.contexts(speeches, "bank", window=3, stop_words=["the"]).where(gender="F")
    fit = found.regress("party", permutations=99, level=0.9, seed=7, weights="cluster")
    for said in (
        f"{len(found)} uses of “bank” in {found.summary.documents} documents (where gender is F)",
        "the 3 words on either side, without stop words",
        "fastText vectors of 8 dimensions",
        "regressed the embeddings on party, giving each cluster the same weight",
        "99 random sign flips",
        "90% intervals come from inverting",
        fit.remarks[0],
        "the seed 7",
    ):
        assert said in fit.methods
    assert "jackknife" in found.regress("party", cluster=None).methods
    assert "bootstrap" not in found.neighbors(bootstraps=0).methods
    assert "each of 80 documents" in model.documents(speeches).senses().methods


def test_the_record_is_enough_to_do_it_again(model, speeches, tmp_path):
    found = model.contexts(speeches, "bank", window=3).assign(old="age > 40").where(gender="M")
    fit = found.regress("party + old", seed=5)
    fit.save(tmp_path / "record.json")
    record = json.loads((tmp_path / "record.json").read_text())
    assert record == fit.record == pickle.loads(pickle.dumps(fit)).record
    search, assign, where, regress = record["steps"]
    again = model.contexts(speeches, search["pattern"], window=search["window"])
    again = again.assign(**assign["values"]).where(**where["allowed"])
    assert getattr(again, regress.pop("call"))(**regress).table.equals(fit.table)
    assert (record["seed"], record["versions"]["pandas"]) == (5, pd.__version__)


def test_fingerprints_tell_models_and_texts_apart(model, hits, tmp_path):
    def prints(found):
        record = found.quotes(n=1).record
        own = record["model"]
        return own["fingerprint"], own["transform_fingerprint"], record["documents"]["fingerprint"]

    moved, speeches = alcembed.load(write_model(tmp_path)), make_speeches()
    assert prints(moved.contexts(speeches, "bank")) == prints(hits)
    other = prints(model.refit(speeches).contexts(speeches[1:], "bank"))
    assert [a == b for a, b in zip(other, prints(hits), strict=True)] == [True, False, False]


def test_a_note_is_a_warning_at_the_users_own_line(hits):
    with pytest.warns(AnalysisWarning) as caught:
        hits.similarity("river", "document")
    assert caught[0].filename == __file__


def test_a_notebook_shows_hits_and_results(model, hits, fit):
    assert "<b>Bank</b>" in hits._repr_html_()
    assert "party: Blue (vs. Green)" in fit._repr_html_()
    assert f"The first 60 of {len(hits)} rows" in hits.quotes()._repr_html_()
    assert "8 dimensions" in model._repr_html_()


@pytest.mark.parametrize(
    ("analyse", "heading", "said", "drawn"),
    [
        (
            lambda model, hits: hits.regress("party", onto=model.axis(["river", "mud"], "loan")),
            "Estimate",
            "The axis runs from loan towards river, mud.",
            "Shift from loan towards river, mud",
        ),
        (
            lambda _, hits: hits.regress("age + month", absorb="speaker").test("month"),
            "F",
            "with fixed effects for speaker. We tested the terms of each factor jointly.",
            "F ratio",
        ),
        (
            lambda _, hits: hits.regress("party").rank(5),
            "Rank",
            "the 5 words nearest",
            "rank 1 of ",
        ),
        (
            lambda _, hits: hits.robustness("party", [2, 4], onto=["fish"]),
            "Window",
            "the 2 or 4 words on either side",
            "Window 4",
        ),
        (
            lambda model, _: model.scan(make_speeches(), "party", where={"gender": "F"}),
            "q",
            "every use of each word (where gender is F)",
            "Hits",
        ),
        (
            lambda _, hits: hits.ratio("party", over="month", n=1, cluster="document", stem=True),
            "Month",
            "separately by month",
            "party: Green / Blue",
        ),
    ],
)
@pytest.mark.filterwarnings("ignore::alcembed.analysis.results.table.AnalysisWarning")
def test_every_kind_of_result_prints(model, hits, tmp_path, analyse, heading, said, drawn):
    result = analyse(model, hits)
    rows, *_ = printed(result, tmp_path, rows=2)
    assert heading in rows[0]
    result.save(tmp_path / "table.tex")
    assert "XeLaTeX" not in (tmp_path / "table.tex").read_text("utf-8")
    assert said in json.loads(json.dumps(result.record))["methods"]
    result.plot(tmp_path / "plot.svg")
    assert drawn in (tmp_path / "plot.svg").read_text("utf-8")


def test_the_record_never_holds_the_documents(model):
    for texts in (
        ["secret bank mud"],
        {"text": ["secret bank mud"]},
        pd.Series(["secret bank mud"]),
    ):
        assert "secret" not in json.dumps(model.contexts(texts, "bank").quotes().record)
