from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from alcembed.cli.validate import app
from alcembed.errors import AlcembedError
from alcembed.runtime.files import read_record
from alcembed.validation.settings import ValidationSettings
from alcembed.validation.sweep import compare_min_counts
from alcembed.validation.sweep_folders import sweep_files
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
            [run / "work", tmp_path], ["glove"], tmp_path / "tokens.json", ValidationSettings()
        )


def test_the_main_run_is_reused():
    validation = ValidationSettings(sweep_min_counts=[5, 10, 5])
    settings = SimpleNamespace(models=["fasttext", "glove"], validation=validation)
    source = SimpleNamespace(name="mt", min_count=10, settings=settings)
    assert sweep_files(source, "encoded") == ["work/mt/sweep/5/encoded", "work/mt/encoded"]
    assert sweep_files(source, "{kind}")[:2] == [
        "work/mt/sweep/5/fasttext",
        "work/mt/sweep/5/glove",
    ]
