import json
import shlex

import pandas as pd
import pytest
from typer.testing import CliRunner

import alcembed
from alcembed.cli.analyze import app
from tests.support.analysis import RIVER, make_speeches, write_model


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_model(tmp_path / "model")
    speeches = make_speeches().rename(columns={"text": "Speech"})
    speeches.loc[0, "party"] = None
    speeches.to_excel("in.xlsx", engine="xlsxwriter", index=False, startrow=2)

    def run(line):
        result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result

    return run


INPUT = "model in.xlsx --text speech"


def test_neighbors_of_words(run):
    lines = run("neighbors model River loan -n 2").stdout.splitlines()
    assert lines[::3] == ["River", "loan"]
    assert lines[1].split()[1] in RIVER


def test_from_a_spreadsheet_to_a_plotted_regression(run, tmp_path):
    line = f"analyze regress {INPUT} -p 'ban*' --formula 'party + gender' -o t.csv --plot t.png"
    with pytest.raises(alcembed.AlcembedError, match="--drop-missing"):
        run(line)
    assert "Dropped: no party (1)" in run(f"{line} --drop-missing").stderr
    hits = alcembed.load("model").contexts("in.xlsx", "ban*", text="speech").dropna("party")
    pd.testing.assert_frame_equal(pd.read_csv("t.csv"), hits.regress("party + gender").table)
    assert (tmp_path / "t.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("line", "column", "values"),
    [
        ("contexts -p bank --where party=green", "party", {"Green"}),
        ("neighbors -p bank --by gender --candidates mud,loan", "word", {"mud", "loan"}),
        ("similarity -p bank --by month --words mud --embed 'the of'", "word", {"mud", "the of"}),
        ("ratio -p bank --by party --drop-missing -n 2", "neighbor_of", {"Blue", "Green"}),
        ("nearest-contexts -p bank --by year", "year", {2020}),
        ("senses -p bank -k 3 --stop-words en --padding all", "sense", {1, 2, 3}),
        ("regress --whole-documents --formula age --cluster none", "term", {"age"}),
        ("regress --formula 'bank ~ age' --cluster speaker --cluster date", "clusters", {20}),
        ("similarity -p bank --by month --words mud --rolling 9 --specific", "hits", {159}),
        ("similarity -p bank --list wet=mud,riv* --list dry=loan", "word", {"wet", "dry"}),
        ("ratio -p bank --by gender --over month --words mud --rolling 9", "hits", {159}),
        ("regress -p bank --formula age+party --absorb speaker --drop-missing", "term", {"age"}),
        ("regress -p mud -p loan --formula match --onto mud --away loan", "term", {"match_mud"}),
        ("test -p bank --formula gender*month --term month", "terms", {3}),
        ("rank -p bank --formula party --drop-missing --peers 5", "words", {6}),
        ("predict -p bank --formula age --at age=30,40 -n 1", "target", {30, 40}),
        ("robustness -p bank --formula age --windows 2,4 --models model", "window", {2, 4}),
        ("scan --formula old --assign old=age>50 --words bank,peo*", "word", {"bank", "peo*"}),
        ("scan --formula party --drop-missing --where gender=F,M", "term", {"party_Green"}),
        ("refit --save-transform a.npz", "transform", {"shipped", "local"}),
    ],
)
def test_each_analysis(run, line, column, values):
    run(f"analyze {line} {INPUT} --output t.csv")
    assert set(pd.read_csv("t.csv")[column]) == values


def test_a_note_is_printed_once(run, recwarn):
    result = run(f"analyze regress {INPUT} -p bank --formula party --where document=2,3,4,5,6,7")
    assert result.stderr.count("too few") == 1
    assert not [warning for warning in recwarn if "too few" in str(warning.message)]


def test_the_clusters_are_named_under_the_table(run):
    result = run(f"analyze regress {INPUT} -p bank --formula party --drop-missing")
    assert "Clustered by speaker (20), because party never changes" in result.stdout


def test_the_documents_are_never_overwritten(run):
    with pytest.raises(alcembed.AlcembedError, match="among the documents"):
        run(f"analyze contexts {INPUT} -p bank -o in.xlsx")


def test_labels_are_shown_as_typed_and_months_are_in_the_models_language(run, tmp_path):
    write_model(tmp_path / "spanish", language="es")
    table = make_speeches().assign(section=[1.1, 1.25] * 40, party=["NA", "PP"] * 40)
    table.assign(date="5 marzo 2020").to_csv("in.csv", index=False)
    line = "analyze similarity spanish in.csv -p bank --words river --by section --by month"
    assert " 1.1 2020-03 " in run(line).stdout
    with pytest.raises(alcembed.AlcembedError, match="If NA is a label"):
        run(f"{line} --by party")
    assert " NA " in run(f"{line} --by party --missing=-").stdout


def test_the_positional_estimator_after_a_refit(run):
    run(f"analyze refit {INPUT} --save-transform a.npz")
    line = f"analyze neighbors {INPUT} --transform a.npz --estimator positional -p bank"
    run(f"{line} --output t.csv")
    model = alcembed.load("model", transform="a.npz")
    hits = model.contexts("in.xlsx", "bank", text="speech", estimator="positional")
    assert list(pd.read_csv("t.csv").similarity) == pytest.approx(hits.neighbors().table.similarity)


def test_from_a_file_to_a_table_for_print(run, tmp_path):
    members = pd.DataFrame({"speaker": [f"s{i}" for i in range(20)], "seat": list("ab" * 10)})
    members.to_csv("members.csv", index=False)
    shown = run(
        f"analyze regress {INPUT} -p bank --formula 'seat + post' --join members.csv --on speaker "
        "--assign \"post=date >= '2020-03-01'\" --cluster document --label 'post=After & since' "
        "--caption 'My 5%' --digits 2 -o t.tex --record r.json --methods --plot t.svg --size 4x2"
    ).stdout
    assert "regressed the embeddings on seat + post" in shown
    for part in (r"\caption{My 5\%}", "seat: b (vs. a) & ", r"After \& since & "):
        assert part in (tmp_path / "t.tex").read_text()
    assert json.loads((tmp_path / "r.json").read_text())["steps"][-1]["cluster"] == ["document"]
    assert 'width="288pt"' in (tmp_path / "t.svg").read_text()
    with pytest.raises(alcembed.AlcembedError, match=r"would replace members\.csv"):
        run(f"analyze neighbors {INPUT} -p bank --join members.csv --on speaker -o members.csv")


def test_events_stems_and_quotes(run, tmp_path):
    line = f"analyze similarity {INPUT} -p bank --words river --by month --plot t.svg"
    run(f"{line} --event 2020-03-14=Lockdown --limits -1 1")
    assert ">Lockdown<" in (tmp_path / "t.svg").read_text()
    assert "other_forms" in run(f"analyze neighbors {INPUT} -p bank --stem").stdout
    assert "[Bank]," in run(f"analyze contexts {INPUT} -p bank -o hits.csv").stdout
    assert set(pd.read_csv("hits.csv")["keyword"]) == {"Bank"}
