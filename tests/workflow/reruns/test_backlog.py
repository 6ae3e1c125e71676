"""What each event makes a run do, in a project of today's and in one that 0.1.0 made."""

import gzip
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from alcembed.runtime.files import read_record, write_record
from alcembed.workflow.config import CorpusSettings, WikipediaSettings
from alcembed.workflow.reruns import stages
from alcembed.workflow.reruns.inputs import Checksums
from alcembed.workflow.reruns.recipes import flattened
from tests.support.workflow import TINY, backlog, jobs_left, tiny_dump, write_config

VALIDATE = {"validate", "report"}
FIT_FASTTEXT = {"fit_transform.fasttext", "release"} | VALIDATE
FIT_GLOVE = {"fit_transform.glove", "release"} | VALIDATE
FASTTEXT = {"train_fasttext"} | FIT_FASTTEXT
GLOVE = {"count_cooccurrences", "train_glove"} | FIT_GLOVE
ENCODE = {"encode"} | FASTTEXT | GLOVE
EXTRACT = {"extract", "tokenize"} | ENCODE
COLLECT = {"collect", "tokenize", "encode"} | GLOVE
TALKS = Path("talks/2020.csv")


def jobs(mt=(), talks=()):
    named = {f"mt/{job}" for job in mt} | {f"talks/{job}" for job in talks}
    return named | ({"index"} if "report" in {*mt, *talks} else set())


def change(mt=None, talks=None, **top):
    write_config(
        Path(), TINY, top, {"overrides": {"mt": mt or {}}, "corpora": {"talks": talks or {}}}
    )


def delete(*paths):
    for path in map(Path, paths):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def compress(path):
    Path(f"{path}.gz").write_bytes(gzip.compress(Path(path).read_bytes()))
    delete(path)


def dump_date():
    return read_record(Path("results/mt/glove/model.json"))["dump_date"]


def shuffle_time_stamps():
    for number, path in enumerate(sorted(Path().rglob("*"))):
        os.utime(path, (0, number * 7919 % 1000))


def move_the_input():
    TALKS.rename("moved.csv")
    change(talks={"files": ["moved.csv"], "text_column": None, "text": "speech"})


def supply_the_same_dump():
    Path("dump.xml.bz2").write_bytes(tiny_dump())
    change(mt={"dump_files": ["dump.xml.bz2"]})


HARMLESS = {
    "a copy": lambda: None,
    "other time stamps": shuffle_time_stamps,
    "deleted tokens": lambda: delete("results/mt/mtwiki_ppfinal.txt"),
    "compressed tokens": lambda: compress("results/mt/mtwiki_ppfinal.txt"),
    "a compressed export": lambda: compress("results/mt/fasttext_vectors_mtwiki.vec"),
    "a .DS_Store": lambda: Path("talks/.DS_Store").write_text("x"),
    "a file that is not read": lambda: Path("talks/plot.png").write_text("x"),
    "a moved input": move_the_input,
    "the same dump from disk": supply_the_same_dump,
    "pinning the date": lambda: change(dump=dump_date()),
    "a default spelled out": lambda: change(alc={"window": 5}, unseen={"share": 0.02}),
    "a model that is not trained": lambda: change(talks={"fasttext": {"dim": 8}}),
    "how, not what": lambda: change(
        talks={"date": "day"},
        download={"origin": "http://127.0.0.1:9", "contact": "a@example.org"},
        scratch="elsewhere",
        cooccurrence_memory_mb=100,
        snapshot_minutes=1,
        cluster={"account": "a", "max_threads": 1, "download_on": "nodes"},
        validation={"sweep_min_counts": [1, 2]},
    ),
}


@pytest.mark.parametrize("gone", [[], ["work", ".snakemake"]], ids=["with work", "results only"])
@pytest.mark.parametrize("event", HARMLESS.values(), ids=HARMLESS)
def test_nothing_runs_after(any_project, event, gone):
    delete(*gone)
    event()
    assert jobs_left() == set()


CHANGES = {
    "fasttext": ({"mt": {"fasttext": {"window": 10}}}, jobs(FASTTEXT)),
    "back to a default": ({"mt": {"fasttext": {"epochs": 5}}}, jobs(FASTTEXT)),
    "glove": ({"mt": {"glove": {"x_max": 10}}}, jobs(GLOVE)),
    "an engine": ({"mt": {"fasttext": {"engine": "reference"}}}, jobs(FASTTEXT)),
    "alc": ({"alc": {"weighting": 4}}, jobs(FIT_FASTTEXT | FIT_GLOVE, FIT_GLOVE)),
    "min_count": ({"mt": {"min_count": 4}}, jobs(ENCODE)),
    "a setting new since 0.1.0": ({"mt": {"unseen": {"share": 0.1}}}, jobs(ENCODE)),
    "validation": ({"talks": {"validation": {"neighbors": 3}}}, jobs(talks=VALIDATE)),
    "tokenizer": ({"mt": {"tokenizer": "icu"}}, jobs({"tokenize"} | ENCODE)),
    "tokenized": ({"talks": {"tokenized": True}}, jobs(talks=COLLECT - {"collect"})),
    "language": ({"talks": {"language": "de"}}, jobs(talks=COLLECT - {"collect"})),
    "text_column": ({"talks": {"text_column": "number"}}, jobs(talks=COLLECT)),
    "encoding": ({"talks": {"encoding": "cp1252"}}, jobs(talks=COLLECT)),
    "dump": ({"dump": "2020-01-01"}, jobs({"download"} | EXTRACT)),
    "a further model": ({"talks": {"models": ["fasttext", "glove"]}}, jobs(talks=FASTTEXT)),
    "a model less": ({"mt": {"models": ["glove"]}}, jobs(VALIDATE)),
    "fasttext_bin": ({"fasttext_bin": True}, jobs({"export_bin"})),
}


@pytest.mark.parametrize(("settings", "expected"), CHANGES.values(), ids=CHANGES)
def test_a_setting_reruns_only_what_it_affects(any_project, settings, expected):
    change(**settings)
    assert jobs_left() == expected


def test_every_setting_of_a_source_belongs_to_a_stage_or_decides_no_result():
    known = {key for stage in stages.STAGES.values() for key in stage.settings}
    by_their_inputs = {"dump", "dump_files", "files"}
    under_another_key = {"text", "tokenized", "language"}
    harmless = {"fasttext_bin", "date", "date_format", "missing", "check_language"}
    fields = {*WikipediaSettings.model_fields, *CorpusSettings.model_fields}
    assert fields - known == by_their_inputs | under_another_key | harmless


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"validation": {"neighbors": 3}}, VALIDATE),
        ({"alc": {"window": 2}}, FIT_FASTTEXT | FIT_GLOVE),
        ({"glove": {"x_max": 10}}, GLOVE),
    ],
)
def test_without_work_a_change_starts_from_results(any_project, settings, expected):
    delete("work")
    change(mt=settings)
    assert jobs_left() == jobs({"encode"} | expected)
    compress("results/mt/mtwiki_ppfinal.txt")
    assert jobs_left() == jobs({"unpack", "encode"} | expected)


def test_an_input_swapped_for_an_older_one_of_its_size_is_noticed(any_project, monkeypatch):
    monkeypatch.setattr("alcembed.workflow.reruns.inputs._TIME_RESOLUTION_SECONDS", -1)
    os.utime(TALKS, (5, 5))
    assert jobs_left() == set()
    TALKS.write_bytes(TALKS.read_bytes().replace(b"a", b"o"))
    os.utime(TALKS, (5, 5))
    assert jobs_left() == jobs(talks=COLLECT)


def test_an_unchanged_input_is_read_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("alcembed.workflow.reruns.inputs._TIME_RESOLUTION_SECONDS", -1)
    (file := Path("input")).write_text("text")
    checksum = (first := Checksums()).of(file)
    first.save()
    monkeypatch.setattr("alcembed.workflow.reruns.inputs.sha256_of", None)
    assert Checksums().of(file) == checksum


def test_a_further_document_is_noticed(any_project):
    Path("talks/2021.txt").write_text("More.")
    assert jobs_left() == jobs(talks=COLLECT)


def test_a_kind_of_file_that_only_newer_code_reads_is_no_change(old_project):
    Path("talks/survey.dta").write_text("x")
    assert jobs_left() == set()


def test_a_file_that_only_older_code_read_is_no_change(old_project, monkeypatch):
    monkeypatch.setattr("alcembed.workflow.reruns.inputs.files_read", lambda paths: [])
    assert jobs_left() == set()
    TALKS.write_text("speech\nOther.")
    assert jobs_left() == jobs(talks=COLLECT)


def test_a_missing_export_needs_only_the_model_folder(any_project):
    delete("work", "results/mt/mtwiki_ppfinal.txt", "results/mt/glove_vectors_mtwiki.txt")
    delete("results/talks/glove_transform_talks_3.rds")
    assert jobs_left() == jobs({"release"}, {"release"})


def test_a_deleted_array_is_made_again_from_the_nearest_thing_there_is(project):
    delete("results/mt/glove/vectors.npy", "results/talks/glove/transform.npz")
    assert jobs_left() == jobs({"release"}, {"release"})
    delete("work")
    assert jobs_left() == jobs({"encode"} | GLOVE, {"encode"} | FIT_GLOVE)


def test_files_that_are_cut_short_are_made_again(project):
    for path in map(Path, ["results/mt/glove/vectors.npy", "work/mt/encoded/ids.int32"]):
        path.write_bytes(path.read_bytes()[:-4])
    assert jobs_left() == jobs({"encode", "release"})


def test_a_deleted_array_of_the_first_release_is_noticed(old_project):
    delete("results/mt/glove/vectors.npy")
    assert jobs_left() == jobs(FIT_GLOVE)


def test_a_newer_dump_is_noticed_and_an_older_is_not(any_project):
    path = Path("work/mt/manifest.latest.json")
    parts = [{"name": "other", "sha256": "0"}]
    write_record(path, {"date": "2099-01-01", "parts": parts})
    assert jobs_left() == jobs({"download"} | EXTRACT)
    write_record(path, {"date": "2001-01-01", "parts": parts})
    assert jobs_left() == set()


def test_latest_stays_the_recorded_date_when_its_text_is_needed_again(project):
    delete("work")
    change(mt={"tokenizer": "icu"})
    assert backlog()["mt"].files.manifest.name == f"manifest.{dump_date()}.json"


def raise_revisions(monkeypatch, *names):
    for name in names:
        stage = stages.STAGES[name]
        monkeypatch.setitem(stages.STAGES, name, replace(stage, revision=stage.revision + 1))


def test_an_upgrade_runs_nothing_and_is_known(project, monkeypatch):
    assert backlog()["mt"].outdated == []
    raise_revisions(monkeypatch, "tokenize", "train_glove")
    assert jobs_left() == set()
    assert backlog()["mt"].outdated == ["tokenize", "train_glove"]


def rewrite_glove_recipe(edit):
    for path in [Path("results/mt/glove/model.json"), Path("work/mt/made_from/train_glove.json")]:
        record = read_record(path)
        edit(record["made_from"][3] if "made_from" in record else record)
        write_record(path, record)


@pytest.mark.parametrize(
    ("edit", "outdated"),
    [
        (lambda recipe: recipe["settings"].pop("glove.alpha"), []),
        (lambda recipe: recipe["settings"].update({"glove.of_a_later_release": 1}), []),
        (lambda recipe: recipe["settings"].update({"glove.alpha": 0.5}), ["train_glove"]),
    ],
    ids=["an added setting", "an unknown setting", "another default"],
)
def test_settings_of_another_release_run_nothing(project, edit, outdated):
    rewrite_glove_recipe(edit)
    assert jobs_left() == set()
    assert backlog()["mt"].outdated == outdated


FIRST_DEFAULTS = {
    "fasttext": {"dim": 300, "window": 5, "negatives": 10, "epochs": 5, "learning_rate": 0.05}
    | {"subsample": 1e-4, "min_ngram": 3, "max_ngram": 6, "buckets": 2_000_000, "seed": 1},
    "glove": {"dim": 300, "window": 5, "x_max": 100, "alpha": 0.75, "iterations": 50}
    | {"learning_rate": 0.05, "seed": 1},
    "alc": {"window": 5, "weighting": "log"},
    "validation": {"held_out": 1000, "neighbors": 8, "seed": 1},
}


def test_each_default_of_the_first_release_is_todays_or_else_in_the_table():
    then, today = flattened(FIRST_DEFAULTS), flattened(WikipediaSettings().model_dump())
    assert {key: stages.BEFORE.get(key, today[key]) for key in then} == then


def test_the_first_releases_corpus_keeps_the_settings_that_it_had(old_project):
    found = backlog()
    assert {"tokenize", "encode"} <= {*found["mt"].outdated}
    assert found.roster["mt"].settings.unseen.share == 0


def test_vectors_are_never_trained_again_only_because_their_corpus_is_gone(old_project):
    delete("work", "results/talks/talks_ppfinal.txt")
    change(talks={"validation": {"neighbors": 3}})
    talks = backlog()["talks"]
    assert "train_glove" not in talks.jobs()
    assert talks.refusals & {*talks.jobs()} == {"collect", "tokenize"}

    change(talks={"min_count": 4})
    assert jobs_left() == jobs(talks=COLLECT)
    assert not backlog()["talks"].refusals


def test_a_column_that_the_first_release_did_not_record_is_watched_after_one_run(old_project):
    delete(".snakemake", "work")
    backlog().keep_adopted()
    assert jobs_left() == set()
    change(talks={"text_column": "number"})
    assert jobs_left() == jobs(talks=COLLECT)


def test_unfinished_work_of_the_first_release_is_taken_up(old_project):
    delete("results/mt/glove", "results/mt/fasttext", "results/mt/validation.json")
    assert jobs_left() == jobs(FIT_FASTTEXT | FIT_GLOVE)


def test_a_report_that_the_first_release_left_beside_other_vectors_is_made_again(old_project):
    record = read_record(path := Path("results/mt/validation.json"))
    record["models"]["glove"]["training"]["seconds"] += 1
    write_record(path, record)
    assert jobs_left() == jobs(VALIDATE)
