import pytest
from typer.testing import CliRunner

from alcembed.cli.validate import app
from alcembed.errors import AlcembedError
from alcembed.runtime.files import read_record
from alcembed.validation.settings import ValidationSettings
from alcembed.validation.sweep import SweepRun, compare_min_counts
from tests.support.validation import make_work


def test_runs_are_compared_on_the_same_words(run, lines, tmp_path):
    make_work(tmp_path / "60", lines, min_count=60)
    command = ["compare_min_counts", tmp_path / "60", run / "work", "--kind=glove", "--name=<mt>"]
    command += ["--tokens-record", run / "work/tokens.json", "--output", tmp_path / "sweep.html"]
    command += ["--record", tmp_path / "sweep.json"]
    CliRunner().invoke(app, list(map(str, command)), catch_exceptions=False)

    sweep = read_record(tmp_path / "sweep.json")
    low, high = sweep["runs"]
    assert (low["corpus"]["min_count"], high["corpus"]["min_count"]) == (5, 60)
    assert low["corpus"]["words"] > high["corpus"]["words"] == sweep["shared_words"]
    low, high = low["reconstruction"]["glove"], high["reconstruction"]["glove"]
    assert (low["words"], low["median_count"]) == (high["words"], high["median_count"])
    assert low["mean_cosine"] != high["mean_cosine"]
    page = (tmp_path / "sweep.html").read_text("utf-8")
    assert f"{low['mean_cosine']:.3f}" in page and "sweep: &lt;mt&gt;" in page


def test_runs_of_different_corpora_are_refused(run, lines, tmp_path):
    make_work(tmp_path, lines[::2])
    with pytest.raises(AlcembedError, match="not of one tokenised corpus"):
        compare_min_counts(
            [SweepRun(work / "encoded", {}) for work in (run / "work", tmp_path)],
            tmp_path / "tokens.json",
            ValidationSettings(),
        )
