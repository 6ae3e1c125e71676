import numpy as np
import pandas as pd
import pytest

from alcembed import AlcembedError

MEMBERS = pd.DataFrame({"Speaker": [f"s{i}" for i in range(20)], "seats": np.arange(20) % 3})


def test_every_way_to_assign_equals_a_column_of_the_documents(model, speeches, hits):
    post = speeches["date"] >= "2020-03-01"
    expected = model.contexts(speeches.assign(post=post), "bank").regress("post").table
    for value in (
        "date >= '2020-03-01'",
        "month in ['2020-03', '2020-04'] and year > 2019",
        lambda table: table["date"] >= "2020-03-01",
        post,
        hits.table["date"] >= "2020-03-01",
    ):
        pd.testing.assert_frame_equal(hits.assign(post=value).regress("post").table, expected)
    assert "post" not in hits.table


def test_dates_compare_as_dates_and_a_missing_one_stays_missing(model):
    dates = ["31/01/2020", "01/04/2020", None]
    found = model.contexts({"text": ["river bank"] * 3, "said on": dates}, "bank")
    table = found.assign(post="`said on` >= '2020-03-14'").table
    assert list(table["post"].astype(object).fillna("?")) == [False, True, "?"]


def test_a_column_is_replaced_in_any_letter_case(hits):
    assert set(hits.assign(Party="gender").neighbors("party", 1)["party"]) == {"F", "M"}


@pytest.mark.parametrize(
    ("value", "message"),
    [([1, 2], "2 values"), ("height > 2", "no column 'height'"), ("party > 2", "does not work")],
)
def test_refusals(hits, value, message):
    with pytest.raises(AlcembedError, match=message):
        hits.assign(new=value)


def test_as_many_values_as_documents_and_as_hits_are_ambiguous(model):
    with pytest.raises(AlcembedError, match="must be clear"):
        model.contexts(["bank mud bank", "river"], "bank").assign(new=[1, 2])


def test_joining_a_table_or_its_file(hits, tmp_path):
    MEMBERS[::-1].to_csv(tmp_path / "members.csv", sep=";", index=False)
    for table in (MEMBERS, tmp_path / "members.csv"):
        joined = hits.join(table, on="speaker").table
        assert list(joined["seats"]) == [int(name[1:]) % 3 for name in joined["speaker"]]


def test_joining_by_several_keys_of_any_type(hits):
    table = pd.DataFrame({"age": [30.0, 30.0], "party": ["Blue", "Green"], "gender": ["x", "y"]})
    table = table.assign(age=float(hits.table["age"][0]))
    joined = hits.join(table, on=["age", "party"]).table
    expected = joined["party"].map({"Blue": "x", "Green": "y"}).where(joined["age"] == table.age[0])
    assert list(joined["gender_joined"].fillna("")) == list(expected.fillna(""))


def test_a_join_that_cannot_be_right_is_refused(hits):
    with pytest.raises(AlcembedError, match="different rows for s0"):
        hits.join(pd.concat([MEMBERS, MEMBERS[:1].assign(seats=9)]), on="speaker")
    with pytest.raises(AlcembedError, match="Spell them alike"):
        hits.join(MEMBERS.assign(Speaker="M" + MEMBERS["Speaker"]), on="speaker")
    with pytest.raises(AlcembedError, match="have no seats"):
        hits.join(MEMBERS[1:], on="speaker").regress("seats")


def test_a_corpus_takes_covariates_too_and_the_record_says_so(model, speeches):
    corpus = model.read(speeches).join(MEMBERS, on="speaker").assign(many="seats > 1")
    result = model.contexts(corpus, "bank").quotes("many", 1)
    assert list(result["many"]) == [False, True]
    assert result.record["documents"]["added"][1] == {"many": "seats > 1"}


def test_values_may_differ_between_the_hits_of_a_document(hits):
    second = hits.table["document"].duplicated()
    coded = hits.assign(later=second).where(party="Green")
    assert list(coded.table["later"]) == list(second[hits.table["party"] == "Green"])
    assert list(coded.regress("later")["term"]) == ["later"]
    assert set(coded.assign(later="age > 0").quotes("later", 1)["later"]) == {True}
