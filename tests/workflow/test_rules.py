"""One small run of the whole workflow, and what each kind of change then re-runs."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from alcembed.installation import workflow_root
from alcembed.model.folder import ModelFolder
from alcembed.runtime.files import read_record
from tests.support.dump_server import MONTHS, dump_server
from tests.support.workflow import (
    NEWS,
    SMALL_ENGLISH_DUMP,
    SMALL_MODELS,
    planned,
    run,
    write_config,
)

# The quote, the semicolon and the dollar must reach the stage as they are.
NEWS_FILE = "it's $HOME; é.txt"
CONFIG = SMALL_MODELS | {
    "languages": ["en"],
    "corpora": {"news": {"language": "en", "files": [NEWS_FILE], "models": ["fasttext"]}},
}

VALIDATE = {"validate", "report"}
FIT_FASTTEXT = {"fit_transform.fasttext", "export.fasttext"} | VALIDATE
FIT_GLOVE = {"fit_transform.glove", "export.glove"} | VALIDATE
FASTTEXT = {"train_fasttext"} | FIT_FASTTEXT
GLOVE = {"count_cooccurrences", "train_glove"} | FIT_GLOVE
ENCODE = {"encode"} | FASTTEXT | GLOVE
TOKENIZE = {"tokenize.enwiki"} | ENCODE
DOWNLOAD = {"download", "extract"} | TOKENIZE
COLLECT = {"collect", "tokenize.news", "encode"} | FASTTEXT


def jobs(en=(), news=()):
    named = {f"en/{job}" for job in en} | {f"news/{job}" for job in news}
    return named | ({"index"} if "report" in {*en, *news} else set())


@pytest.fixture(scope="module")
def server():
    with dump_server() as server:
        server.publish("enwiki", [SMALL_ENGLISH_DUMP.read_bytes()])
        yield server


@pytest.fixture(scope="module")
def finished(tmp_path_factory, server):
    folder = tmp_path_factory.mktemp("a projéct")
    shutil.copy(NEWS, folder / NEWS_FILE)
    write_config(folder, CONFIG)
    run(folder, server=server)
    return folder


@pytest.fixture
def project(finished, tmp_path):
    return Path(shutil.copytree(finished, tmp_path / "copy"))


def test_a_run_publishes_the_authors_files_and_keeps_no_temporary_ones(finished):
    assert {path.name for path in (finished / "results" / "en").iterdir()} == {
        "enwiki_ppfinal.txt",
        "fasttext",
        "fasttext_transform_enwiki_3.rds",
        "fasttext_vectors_enwiki.vec",
        "glove",
        "glove_transform_enwiki_3.rds",
        "glove_vectors_enwiki.txt",
        "report.html",
        "validation.json",
    }
    assert ModelFolder.open(finished / "results/en/glove").record["dump_date"] == MONTHS[1]
    assert "australia" in ModelFolder.open(finished / "results/news/fasttext").vocabulary.ids
    assert (finished / "results" / "index.html").exists()
    assert not [path for path in (finished / "work/scratch").rglob("*") if path.is_file()]
    assert "paragraphs" in (finished / "logs/en/extract.log").read_text()


def for_english(**settings):
    return {"overrides": {"en": settings}}


def for_news(**settings):
    return {"corpora": {"news": settings}}


# Each case changes the two sources in different ways, which halves the number of dry runs.
CHANGES = {
    "how, not what": (
        {
            "download": {
                "origin": "http://127.0.0.1:9",
                "mirror": "http://127.0.0.1:9",
                "contact": "Jo O'Neil <jo@example.org>",
            },
            "scratch": "elsewhere",
            "cooccurrence_memory_mb": 100,
            "snapshot_minutes": 1,
            "cluster": {"account": "a", "partition": "p", "max_threads": 1, "download_on": "nodes"},
            "dump": MONTHS[1],
            "alc": {"window": 5},
        },
        set(),
    ),
    "fasttext, and a model that is not trained": (
        for_english(fasttext={"window": 10, "negatives": 5}) | for_news(glove={"dim": 8}),
        jobs(en=FASTTEXT),
    ),
    "glove, and alc.window": (
        for_english(glove={"x_max": 10}) | for_news(alc={"window": 6}),
        jobs(en=GLOVE, news=FIT_FASTTEXT),
    ),
    "alc.weighting": ({"alc": {"weighting": 4}}, jobs(FIT_FASTTEXT | FIT_GLOVE, FIT_FASTTEXT)),
    "min_count, and validation": (
        for_english(min_count=4) | for_news(validation={"neighbors": 3}),
        jobs(en=ENCODE, news=VALIDATE),
    ),
    "tokenizer, and text_column": (
        for_english(tokenizer="icu") | for_news(text_column="body"),
        jobs(en=TOKENIZE, news=COLLECT),
    ),
    "dump, and models": (
        {"dump": MONTHS[2]} | for_news(models=["fasttext", "glove"]),
        jobs(en={f"resolve_dump.{MONTHS[2]}"} | DOWNLOAD, news=GLOVE),
    ),
    "dump_files, and fasttext_bin": (
        for_english(dump_files=[str(SMALL_ENGLISH_DUMP)]) | for_news(fasttext_bin=True),
        jobs(en={"extract"} | TOKENIZE, news={"export_bin.news"}),
    ),
    "engines": (
        for_english(glove={"engine": "reference"}) | for_news(fasttext={"engine": "reference"}),
        jobs(en=GLOVE - {"train_glove"} | {"train_glove_reference"}, news=FASTTEXT),
    ),
}


@pytest.mark.parametrize(("change", "expected"), CHANGES.values(), ids=CHANGES)
def test_a_setting_reruns_only_what_it_affects(project, change, expected):
    write_config(project, CONFIG, change)
    assert planned(project) == expected


def test_a_deleted_result_and_an_input_swapped_for_an_older_file_are_noticed(project):
    (project / "results/en/glove_transform_enwiki_3.rds").unlink()
    (project / NEWS_FILE).write_text("Other news.")
    os.utime(project / NEWS_FILE, (0, 0))
    assert planned(project) == jobs(en={"export.glove"} | VALIDATE, news=COLLECT)


def test_latest_stays_as_recorded_until_a_refresh_finds_a_newer_dump(project, server):
    run(project, "refresh", server=server)
    assert planned(project) == set()
    with dump_server() as later:
        later.publish("enwiki", [SMALL_ENGLISH_DUMP.read_bytes()], date=MONTHS[0])
        run(project, "refresh", server=later)
    assert json.loads((project / "work/en/manifest.latest.json").read_text())["date"] == MONTHS[0]
    assert planned(project) == jobs(en=DOWNLOAD)


def test_new_vectors_replace_the_former_set_whole_and_a_failure_leaves_it_alone(project):
    results = project / "results"
    english = ModelFolder.open(results / "en/fasttext").record
    former = np.array(ModelFolder.open(results / "news/fasttext").vectors)
    write_config(project, CONFIG, for_english(min_count=10**6) | for_news(min_count=5))
    output = run(project, "vectors", fails=True)

    summary = output[output.index("job(s) failed") :]
    assert "en: encode: " in summary and "min count" in summary.replace("_", " ")
    assert "log: logs/en/encode.log" in summary and "news:" not in summary
    assert ModelFolder.open(results / "en/fasttext").record == english
    assert [path.name for path in results.glob("news/*.rds")] == ["fasttext_transform_news_5.rds"]
    (aside,) = results.glob("news/superseded/*")
    assert (aside / "fasttext_transform_news_3.rds").exists()
    assert np.array_equal(ModelFolder.open(aside / "fasttext").vectors, former)


def test_a_sweep_reuses_the_tokens(project):
    write_config(project, CONFIG, {"validation": {"sweep_min_counts": [2, 6]}})
    stages = ["encode", "train_fasttext", "fit_transform.fasttext"]
    expected = {f"sweep/{count}/{stage}" for count in (2, 6) for stage in stages}
    assert planned(project, "results/news/sweep.html") == jobs(
        news=expected | {"compare_min_counts"}
    )
    run(project, "results/news/sweep.html")
    low, high = read_record(project / "results/news/sweep.json")["runs"]
    assert (low["corpus"]["min_count"], high["corpus"]["min_count"]) == (2, 6)
    cosine = high["reconstruction"]["fasttext"]["mean_cosine"]
    assert f"{cosine:.3f}" in (project / "results/news/sweep.html").read_text("utf-8")


def test_all_languages_are_planned_offline_without_numba(tmp_path):
    guard = tmp_path / "guard"
    guard.mkdir()
    (guard / "sitecustomize.py").write_text(
        "import sys\n"
        "sys.modules['numba'] = sys.modules['stanza'] = None\n"
        "def forbid(event, arguments):\n"
        "    assert event not in ('socket.connect', 'socket.getaddrinfo')\n"
        "sys.addaudithook(forbid)\n"
    )
    snakemake = Path(sys.executable).with_name("snakemake")
    flags = ["--snakefile", workflow_root() / "Snakefile", "-n", "--config", "languages=all"]
    done = subprocess.run(
        [snakemake, *flags],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(guard)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("rule train_glove:") == done.stdout.count("rule download:") == 158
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
