import os
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from alcembed.cli import build_app
from alcembed.errors import AlcembedError
from alcembed.runtime.files import read_record
from alcembed.workflow.oversight.status import LastRun
from alcembed.workflow.run_lock import RunLock
from tests.support.workflow import TINY, jobs_left, results_digest, write_config


def alcembed(*words, answer=None):
    result = CliRunner().invoke(build_app(words[0]), words, input=answer, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def rows(output):
    cells = (re.split(r"\s{2,}", line) for line in output.splitlines())
    return {row[0]: row[1:] for row in cells if len(row) > 1}


def test_the_version_is_shown():
    assert re.fullmatch(r"alcembed \d+\.\d+\.\d+\S*\n", alcembed("--version"))


def test_a_plan_needs_no_project_and_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    output = alcembed("plan", "--config", "languages=mt,it,en")
    table = rows(output)
    assert list(table) == ["", "mt", "it", "en", "total"]
    assert [table[name][0] for name in ("mt", "en", "total")] == ["32 MB", "44.1 GB", "51.6 GB"]
    assert "1 June 2023" in output and not list(tmp_path.iterdir())
    smaller = rows(alcembed("plan", "--config", "languages=en", "fasttext={epochs: 1}"))
    assert float(smaller["en"][3]) < float(table["en"][3]) - 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["plan", "--cores", "2"], "Unexpected `--cores`"),
        (["plan", "--config", "languages"], "KEY=VALUE"),
        (["clean", "it"], "no `it`. It has: mt, talks"),
        (["rebuild", "mt", "--from", "train"], "`train` is not a stage"),
    ],
)
def test_a_wrong_argument_is_named(old_project, words, message):
    with pytest.raises(AlcembedError, match=message):
        alcembed(*words)


def test_a_plan_is_of_what_is_left(old_project):
    assert "Everything is finished" in alcembed("plan")
    write_config(old_project, TINY, {"languages": ["mt", "is"]})
    assert list(rows(alcembed("plan"))) == ["", "is", "total"]


def test_status_has_the_grades_and_knows_of_newer_code(old_project):
    write_config(old_project, TINY | {"languages": ["is"]})
    table = rows(alcembed("status"))
    assert table["talks"] == [
        "finished",
        "grade: poor; newer code would give another result, from collect on",
    ]
    assert table["is"][0] == "to do" and table["is"][1].endswith("from download")
    assert table["mt"] == ["not in the config", "grade: poor"]


def test_status_follows_a_live_run_by_its_logs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    logs = {
        "mt/encode": "Used 1.0 CPU-seconds, and 9 MB in the largest process.",
        "mt/train_fasttext": "a: 7%, 9 w/s, 3:00:00 left\na: 42%, 9 w/s, 1 day, 0:12:03 left",
        "mt/validate": None,
        "it/download": "error: The export has expired.",
        "de/extract": "of an earlier run",
    }
    lock = RunLock()
    jobs = [SimpleNamespace(wildcards={"name": job[:2]}, log=[f"logs/{job}.log"]) for job in logs]
    LastRun.record({"languages": ["mt", "it", "de"]}, jobs)
    for job, text in logs.items():
        Path("logs", job).parent.mkdir(parents=True, exist_ok=True)
        if text:
            Path(f"logs/{job}.log").write_text(f"On a host.\n{text}\n")
    os.utime("logs/de/extract.log", (0, 0))
    output = alcembed("status")
    with pytest.raises(AlcembedError, match="already running"):
        alcembed("clean", "--yes")
    lock.release()

    assert f"process {os.getpid()}" in output
    assert rows(output) == {
        "mt": ["running", "train_fasttext 42%, 1 day, 0:12:03 left; 1 of 3 jobs done"],
        "it": ["failed", "download: The export has expired."],
        "de": ["waiting", "0 of 1 jobs done"],
    }
    afterwards = rows(alcembed("status"))
    assert [afterwards[name][0] for name in ("mt", "it")] == ["to do", "failed"]


def test_clean_asks_first_and_endangers_nothing(old_project):
    before = results_digest(old_project)
    Path("work/mt/notes.txt").touch()
    assert "work/mt/encoded" in alcembed("clean", answer="n\n")
    assert Path("work/mt/encoded").exists()

    assert "Freed" in alcembed("clean", "--yes")
    left = {str(path) for path in Path("work").glob("*/*")}
    assert {"work/mt/text.txt", "work/mt/notes.txt"} <= left
    assert not left & {"work/mt/encoded", "work/mt/glove", "work/talks/text.txt"}
    assert results_digest(old_project) == before and jobs_left() == set()
    write_config(old_project, TINY, {"alc": {"window": 2}})
    assert not [job for job in jobs_left() if re.search("train|token|download", job)]


def test_clean_keeps_unfinished_work_and_what_cannot_be_made_again(old_project):
    write_config(old_project, TINY, {"overrides": {"mt": {"alc": {"window": 2}}}})
    Path("results/talks/talks_ppfinal.txt").unlink()
    assert "left alone: mt" in alcembed("clean", "--yes")
    assert all(Path("work", kept).exists() for kept in ("mt/glove", "talks/encoded"))
    assert not Path("work/talks/glove").exists()


def test_rebuild_asks_for_todays_code_and_deletes_nothing(old_project):
    before, date = results_digest(old_project), read_record(Path("results/mt/glove/model.json"))
    alcembed("rebuild", "talks", "--from", "train_glove")
    assert "talks/train_glove" in jobs_left() and "talks/encode" not in jobs_left()
    assert not [job for job in jobs_left() if job.startswith("mt/")]

    shutil.rmtree("work")
    output = alcembed("rebuild", "mt")
    assert "starts from download" in output and f"dump of {date['dump_date']}" in output
    assert results_digest(old_project) == before
