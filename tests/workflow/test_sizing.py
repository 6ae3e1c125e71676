import math
from pathlib import Path
from types import SimpleNamespace

import pytest

from alcembed.runtime.files import write_record
from alcembed.training.glove.cells import MAX_GROUPS
from alcembed.workflow.costs import COSTS, Workload
from alcembed.workflow.roster import Roster
from alcembed.workflow.sizing import Sizing

CORPORA = {
    "mt": (2e6, 15_000, 4e6),
    "en": (2.5e9, 490_000, 1.5e9),
}


@pytest.fixture(autouse=True)
def encoded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, (tokens, words, cells) in CORPORA.items():
        write_record(Path(f"work/{name}/encoded/corpus.json"), {"tokens": tokens, "words": words})
        write_record(
            Path(f"work/scratch/{name}/cooccurrences/cooccurrences.json"), {"cells": cells}
        )


def request(stage, name, attempt=1, on_cluster=True, ceilings=None, **cluster):
    sizing = Sizing(Roster({"languages": "mt,en,it", "cluster": cluster}), lambda: on_cluster)
    sizing.ceilings = ceilings or {}
    wildcards = SimpleNamespace(name=name)
    threads = sizing.threads(stage)(wildcards, attempt)
    resources = {
        key: value(wildcards, threads, attempt) if callable(value) else value
        for key, value in sizing.resources(stage).items()
    }
    snapshot = sizing.snapshot_seconds(wildcards, resources)
    return SimpleNamespace(threads=threads, snapshot_seconds=snapshot, **resources)


@pytest.mark.parametrize("stage", ["train_fasttext", "train_glove", "fit_transform"])
def test_a_small_language_asks_for_little_and_english_fits_a_node(stage):
    small, large = request(stage, "mt"), request(stage, "en")
    assert small.threads == 1 and small.mem_mb <= 2000 and small.runtime <= 15
    assert 1 < large.threads <= 32 and small.mem_mb < large.mem_mb <= 32_000
    assert small.runtime < large.runtime <= 12 * 60


def test_requests_grow_with_each_attempt_up_to_the_caps():
    first, second = (request("train_glove", "en", attempt) for attempt in (1, 2))
    assert second.mem_mb > first.mem_mb and second.runtime > first.runtime
    capped = request("train_glove", "en", 3, max_threads=4, max_memory_mb=3000, max_minutes=20)
    assert (capped.threads, capped.mem_mb, capped.runtime) == (4, 3000, 20)
    assert capped.snapshot_seconds == 300


def test_one_machine_gives_even_a_small_training_many_cores_and_ignores_the_caps():
    assert request("train_fasttext", "mt", on_cluster=False, max_threads=1).threads >= 4


def test_sizes_are_unknown_until_the_input_exists():
    assert request("extract", "it").mem_mb == request("train_glove", "it").runtime == "<TBD>"


def test_account_and_partition_reach_every_job():
    asked = request("light", "mt", account="0123", partition="long")
    assert (asked.slurm_account, asked.slurm_partition) == ("0123", "long")


def test_memory_holds_the_files_that_a_training_reads_in_every_pass():
    for stage, file_mb in [("train_glove", 12_000), ("train_fasttext", 10_000)]:
        alone = request(stage, "en", on_cluster=False).mem_mb
        assert request(stage, "en").mem_mb >= file_mb + 0.5 * alone


def test_the_fits_memory_does_not_grow_with_the_text(tmp_path):
    asked = set()
    for tokens in (10**6, 10**8):
        write_record(tmp_path / "work/mt/encoded/corpus.json", {"tokens": tokens, "words": 1000})
        asked.add(request("fit_transform", "mt").mem_mb)
    assert len(asked) == 1


@pytest.mark.parametrize("most", [3, 7, 12, 18, 20, 31, 48])
def test_glove_gets_no_thread_that_would_shorten_no_round(most):
    threads = request("train_glove", "en", attempt=40, max_threads=most).threads
    longest = [math.ceil(MAX_GROUPS / each) for each in (threads - 1, threads, most)]
    assert longest[0] > longest[1] == longest[2]


@pytest.mark.parametrize("stage", ["train_fasttext", "train_glove", "fit_transform"])
def test_times_hold_on_a_cpu_three_times_slower(stage):
    asked = request(stage, "en")
    cost = COSTS[stage](Workload(Roster({"languages": "en"}), "en", 2000))
    assert 60 * asked.runtime > 1.5 * 3 * cost.cpu_seconds / asked.threads


def test_slurms_ceilings_take_what_is_spare_and_no_more():
    wanted = request("train_glove", "en")
    assert request("train_glove", "en", ceilings={"mem_mb": 8000}).mem_mb == 8000 < wanted.mem_mb
    assert request("train_glove", "en", ceilings={"mem_mb": 1000}).mem_mb > 2 * 490 * 300 * 4 / 1000
    # A training resumes, so it can do with any time. The fit cannot.
    short = {"minutes": 2, "threads": 1}
    assert request("train_glove", "en", ceilings=short).runtime == 2
    assert request("fit_transform", "en", ceilings=short).runtime > 2


def test_a_short_time_limit_gives_a_job_more_threads():
    usual, hurried = (request("fit_transform", "en", max_minutes=n) for n in (600, 10))
    assert hurried.threads > usual.threads
