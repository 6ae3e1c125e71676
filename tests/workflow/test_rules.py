"""Runs of the whole workflow. reruns/test_backlog.py has what each event makes a run do."""

import gzip
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

import alcembed
from alcembed.installation import workflow_root
from alcembed.model.folder import ModelFolder
from alcembed.runtime.files import read_record
from tests.support.dump_server import MONTHS, dump_server
from tests.support.workflow import (
    SMALL_ENGLISH_DUMP,
    TINY,
    jobs_left,
    planned,
    results_digest,
    run,
    start_python_with,
    tiny_dump,
    write_config,
)


def test_a_run_publishes_the_authors_files_and_keeps_no_temporary_ones(finished):
    assert {path.name for path in (finished / "results" / "mt").iterdir()} == {
        "fasttext",
        "fasttext_transform_mtwiki_3.rds",
        "fasttext_vectors_mtwiki.vec",
        "glove",
        "glove_transform_mtwiki_3.rds",
        "glove_vectors_mtwiki.txt",
        "made_from",
        "mtwiki_ppfinal.txt",
        "report.html",
        "validation.json",
    }
    assert ModelFolder.open(finished / "results/mt/glove").record["dump_date"] == MONTHS[1]
    assert (finished / "results" / "index.html").exists()
    assert not [path for path in (finished / "work/scratch").rglob("*") if path.is_file()]
    assert (finished / "results/mt/mtwiki_ppfinal.txt").stat().st_nlink == 1
    assert "paragraphs" in (finished / "logs/mt/extract.log").read_text()


def test_snakemake_finds_nothing_to_do_in_a_copy(any_project):
    assert "Nothing to be done" in run(any_project)


def test_snakemake_plans_the_jobs_of_the_backlog(project):
    talks = {"models": ["fasttext", "glove"], "fasttext_bin": True}
    mt = {"tokenizer": "icu", "glove": {"engine": "reference"}}
    write_config(project, TINY, {"overrides": {"mt": mt}, "corpora": {"talks": talks}})
    spellings = {"tokenize": "tokenize.mtwiki", "export_bin": "export_bin.talks"}
    expected = {job.replace("mt/train_glove", "mt/train_glove_reference") for job in jobs_left()}
    for step, log in spellings.items():
        expected = {job.replace(step, log) for job in expected}
    assert planned(project) == expected


def test_a_forced_run_resolves_the_date_in_the_config(project):
    write_config(project, TINY, {"dump": MONTHS[1]})
    jobs = planned(project, "--forceall")
    assert {job for job in jobs if "resolve" in job} == {f"mt/resolve_dump.{MONTHS[1]}"}
    assert {"mt/download", "mt/train_fasttext", "talks/collect", "index"} <= jobs


def test_latest_stays_as_recorded_until_a_refresh_finds_a_newer_dump(project):
    with dump_server() as later:
        later.publish("mtwiki", [tiny_dump(seed=2)], date=MONTHS[0])
        run(project, "refresh", server=later)
    assert read_record(project / "work/mt/manifest.latest.json")["date"] == MONTHS[0]
    assert "mt/download" in jobs_left()


def test_the_first_releases_results_alone_serve_for_exports_and_a_new_fit(old_project):
    before = results_digest(old_project)
    embedded = alcembed.load("results/mt").embed(["Ban ben bin bon."], "bin")
    shutil.rmtree("work")
    Path("results/mt/fasttext_vectors_mtwiki.vec").unlink()
    Path("results/mt/glove_transform_mtwiki_3.rds").unlink()
    tokens = Path("results/talks/talks_ppfinal.txt")
    Path(f"{tokens}.gz").write_bytes(gzip.compress(tokens.read_bytes()))
    tokens.unlink()
    write_config(old_project, TINY, {"corpora": {"talks": {"alc": {"window": 2}}}})
    output = run(old_project)

    assert "talks: fit_transform.glove runs again, because alc.window changed" in output
    assert "rule train" not in output and jobs_left() == set()
    changed = {name for name, _ in before.items() ^ results_digest(old_project).items()}
    assert changed == {str(tokens), "results/talks/glove_transform_talks_3.rds"}
    assert np.array_equal(alcembed.load("results/mt").embed(["Ban ben bin bon."], "bin"), embedded)


def test_a_corpus_that_cannot_be_made_again_stops_the_run_in_one_line(old_project):
    shutil.rmtree("work")
    Path("results/mt/mtwiki_ppfinal.txt").unlink()
    Path("results/mt/validation.json").unlink()
    last_line = run(old_project, fails=True).splitlines()[-1]
    assert last_line.startswith("error: mt: ") and "`alcembed rebuild mt`" in last_line


def test_a_new_set_replaces_the_former_whole_and_a_failure_leaves_it_alone(project):
    results, before = project / "results", results_digest(project)
    # The quote, the semicolon and the dollar must reach the stage as they are.
    other = Path("it's $HOME; é.csv")
    other.write_text(Path("talks/2020.csv").read_text().replace("an", "at"))
    talks = {"files": [str(other)], "min_count": 5}
    mt = {"tokenizer": "icu", "models": ["glove"], "glove": {"dim": 2000}}
    write_config(project, TINY, {"overrides": {"mt": mt}, "corpora": {"talks": talks}})
    tokens = (results / "mt/mtwiki_ppfinal.txt").stat().st_ino
    output = run(project, "vectors", fails=True)

    summary = output[output.index("job(s) failed") :]
    assert "mt: train_glove: " in summary and "too small" in summary
    assert "log: logs/mt/train_glove.log" in summary and "talks:" not in summary
    assert (results / "mt/mtwiki_ppfinal.txt").stat().st_ino == tokens
    assert (results / "mt/report.html").exists()

    assert [path.name for path in results.glob("talks/*.rds")] == ["glove_transform_talks_5.rds"]
    assert not [
        *results.glob("talks/*.html"),
        *results.glob("talks/*.json"),
        *results.glob("*.html"),
    ]
    (aside,) = results.glob("talks/superseded/*")
    assert (aside / "report.html").exists() and (aside / "talks_ppfinal.txt").exists()
    assert ModelFolder.open(aside / "glove").record["min_count"] == 3

    write_config(project, TINY, {"corpora": {"talks": talks}})
    assert jobs_left() == {"talks/validate", "talks/report", "index"}
    assert {item for item in before.items() if "/mt/" in item[0]} < results_digest(project).items()


def test_a_sweep_reuses_the_tokens_and_the_main_run_and_stays_finished(project):
    write_config(project, TINY, {"validation": {"sweep_min_counts": [3, 6, 3]}})
    run(project, "results/talks/sweep.html")
    assert [path.name for path in project.glob("work/talks/sweep/*")] == ["6"]
    low, high = read_record(project / "results/talks/sweep.json")["runs"]
    assert (low["corpus"]["min_count"], high["corpus"]["min_count"]) == (3, 6)
    cosine = high["reconstruction"]["glove"]["mean_cosine"]
    assert f"{abs(cosine):.3f}" in (project / "results/talks/sweep.html").read_text("utf-8")
    shutil.rmtree("work")
    assert planned(project, "results/talks/sweep.html") == set()


def test_all_languages_are_planned_offline_without_numba(tmp_path, monkeypatch):
    start_python_with(
        "import sys\n"
        "sys.modules['numba'] = sys.modules['stanza'] = None\n"
        "def forbid(event, arguments):\n"
        "    assert event not in ('socket.connect', 'socket.getaddrinfo')\n"
        "sys.addaudithook(forbid)\n",
        tmp_path,
        monkeypatch,
    )
    snakemake = Path(sys.executable).with_name("snakemake")
    flags = ["--snakefile", workflow_root() / "Snakefile", "-n", "--config", "languages=all"]
    done = subprocess.run(
        [snakemake, *flags],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("rule train_glove:") == done.stdout.count("rule download:") == 158
    assert "mem_mb=<TBD>" not in done.stdout
    assert "warning: The stanza tokenizer for `zh`" in done.stderr


def test_downloads_share_three_connections(tmp_path):
    codes = ["af", "cy", "eo", "is", "mt"]
    write_config(tmp_path, {"languages": codes})
    with dump_server() as server:
        for code in codes:
            server.publish(f"{code}wiki", [SMALL_ENGLISH_DUMP.read_bytes()], date=MONTHS[0])
        server.delay_seconds = 1.5
        flags = ["--cores", "8", "--resources", "mem_mb=99999", "--until", "download"]
        output = run(tmp_path, *flags, server=server)
    assert output.count("(Rule: download)") == 5
    assert 2 <= server.most_connections <= 3


def test_missing_software_stops_a_run_before_its_first_job(tmp_path):
    write_config(tmp_path, {"languages": ["mt"], "glove": {"engine": "reference"}})
    output = run(tmp_path, fails=True)
    assert output.splitlines()[-1].startswith("error: GloVe's `reference` engine")
    assert not (tmp_path / "logs").exists()


def test_a_bad_config_is_one_line(tmp_path):
    write_config(tmp_path, {"languages": ["mt"], "glove": {"windw": 3}})
    output = run(tmp_path, fails=True).splitlines()
    assert output[1:] == ["error: config: unknown key `glove.windw`. Did you mean `window`?"]


def test_downloads_do_not_run_far_ahead_of_extraction_or_wait_for_a_failed_one(tmp_path):
    """By the table of sizes, neither of the others may lie in scratch beside the English dump."""
    write_config(tmp_path, {"languages": ["fr", "de", "en"], "check_disk": False})
    with dump_server() as server:
        for code, dump in {"en": b"damaged", "de": tiny_dump(), "fr": tiny_dump()}.items():
            server.publish(f"{code}wiki", [dump], date=MONTHS[0])
        flags = ["--cores", "8", "--resources", "mem_mb=99999", "--until", "extract"]
        output = run(tmp_path, *flags, server=server, fails=True)
    started = re.findall(r"^ +log: logs/(\w+/(?:download|extract))\.log$", output, re.MULTILINE)
    english = started.index("en/download")
    assert started[english + 1] == "en/extract"
    assert (tmp_path / "work/de/text.txt").exists() and (tmp_path / "work/fr/text.txt").exists()


def test_a_run_that_cannot_fit_on_its_disk_stops_before_its_first_job(tmp_path, monkeypatch):
    write_config(tmp_path, {"languages": ["it"]})
    start_python_with(
        "import shutil, types\nshutil.disk_usage = lambda _: types.SimpleNamespace(free=2e9)",
        tmp_path,
        monkeypatch,
    )
    assert re.match("error: The disk of .* 2.0 GB free", run(tmp_path, fails=True).splitlines()[-1])
    assert not (tmp_path / "logs").exists()
