"""States and limits that a one-node cluster cannot show, from stand-ins for SLURM's tools."""

import asyncio
import os
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from unittest.mock import create_autospec

import pytest
from snakemake.api import Workflow
from snakemake.jobs import Job
from snakemake.persistence import PersistenceBase
from snakemake_executor_plugin_slurm import Executor
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo

from alcembed.errors import AlcembedError
from alcembed.workflow.config import ClusterSettings
from alcembed.workflow.failures import describe_failures
from alcembed.workflow.slurm import commands as slurm
from alcembed.workflow.slurm.supervision import Supervisor

PARTITIONS = "short*|16|64000|4:00:00\nlong|8|32000|2-00:00:00\nlong|64|250000|2-00:00:00\n"


@pytest.fixture
def answer(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def answer(command, text, status=0):
        (tmp_path / command).write_text(f"#!/bin/sh\nprintf '{text}'\nexit {status}\n")
        (tmp_path / command).chmod(0o755)

    return answer


@pytest.mark.parametrize(
    ("limit", "minutes"),
    [("infinite", None), ("30:00", 30), ("4:00:00", 240), ("1-12:30:00", 2190)],
)
def test_time_limits(limit, minutes):
    assert slurm.minutes_of(limit) == minutes


@pytest.mark.parametrize(
    ("site", "caps"),
    [
        ({}, (16, 64000, 240)),
        ({"partition": "long"}, (32, 250000, 2880)),
        ({"max_threads": 4, "max_memory_mb": 99000, "max_minutes": 60}, (4, 64000, 60)),
    ],
)
def test_caps_are_the_lower_of_the_users_and_the_partitions(answer, site, caps):
    answer("sinfo", PARTITIONS)
    site = slurm.within_partition(ClusterSettings(**site))
    assert (site.max_threads, site.max_memory_mb, site.max_minutes) == caps


def test_an_unknown_partition_gets_the_choices(answer):
    answer("sinfo", PARTITIONS)
    with pytest.raises(AlcembedError, match=r"no partition `lnog`.*long, short"):
        slurm.within_partition(ClusterSettings(partition="lnog"))


def test_paths_that_snakemake_would_garble_are_refused():
    slurm.require_plain_paths("/home/é/python", ["/a b/$c", "d'Italia.csv"])
    for python, path in [("/a b/python", "a"), ("/python", "it's $a")]:
        with pytest.raises(AlcembedError):
            slurm.require_plain_paths(python, [path])


def run_apart(coroutine):
    """The browser tests leave an event loop running in the main thread."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


@pytest.fixture
def submitted(tmp_path):
    """A training on its last attempt, with SLURM's id 7."""
    job = create_autospec(Job, instance=True)
    job.configure_mock(
        output=[tmp_path / "trained"], log=[tmp_path / "log"], attempt=4, restart_times=3
    )
    job.params, job.wildcards = {"resume": tmp_path / "resume"}, {"name": "mt"}
    job.rule.name = "train_glove"
    executor = create_autospec(Executor, instance=True, run_uuid="run")
    workflow = create_autospec(Workflow, instance=True)
    workflow.persistence = create_autospec(PersistenceBase, instance=True)
    workflow.async_run.side_effect = run_apart
    supervisor = Supervisor(workflow, executor)
    executor.run_job_pre(job)
    submission = SubmittedJobInfo(
        job=job, external_jobid="7", aux={"slurm_logfile": tmp_path / "7"}
    )

    async def outcome():
        active = [each async for each in executor.check_active_jobs([submission])]
        reports = (active, executor.report_job_success.called, executor.report_job_error.called)
        return [
            word for word, seen in zip(("active", "done", "failed"), reports, strict=True) if seen
        ]

    return SimpleNamespace(job=job, supervisor=supervisor, outcome=lambda: run_apart(outcome()))


@pytest.mark.parametrize(
    ("queue", "status", "has_output", "outcome"),
    [
        ("7|PENDING", 0, False, "active"),
        ("7|COMPLETED", 0, True, "done"),
        ("7|CANCELLED", 0, False, "failed"),
        ("7|PREEMPTED", 0, False, "failed"),
        ("", 0, True, "done"),
        ("", 0, False, "failed"),
        ("", 1, False, "active"),
    ],
)
def test_no_state_leaves_the_run_waiting(answer, submitted, queue, status, has_output, outcome):
    answer("squeue", queue, status)
    if has_output:
        submitted.job.output[0].touch()
    assert submitted.outcome() == [outcome]


@pytest.mark.parametrize(
    ("state", "saved_at", "attempt"),
    [("TIMEOUT", 2**32, 3), ("PREEMPTED", 2**32, 3), ("TIMEOUT", 0, 4), ("FAILED", 2**32, 4)],
)
def test_only_an_interrupted_job_that_got_further_keeps_its_last_attempt(
    answer, submitted, state, saved_at, attempt
):
    snapshot = submitted.job.params["resume"] / "snapshot.npz"
    snapshot.parent.mkdir()
    snapshot.touch()
    os.utime(snapshot, (saved_at, saved_at))
    answer("squeue", f"7|{state}")
    assert (submitted.outcome(), submitted.job.attempt) == (["failed"], attempt)


@pytest.mark.parametrize(
    ("state", "reason", "log"),
    [("OUT_OF_MEMORY", "It ran out of memory.", "7"), ("FAILED", "Too small. Add text.", "log")],
)
def test_the_summary_gives_slurms_reason_or_the_stages(answer, submitted, state, reason, log):
    submitted.job.log[0].write_text("On node1.\nerror: Too small.\nAdd text.\n")
    answer("squeue", f"7|{state}")
    submitted.outcome()
    summary = describe_failures([submitted.job], submitted.supervisor.failures)
    assert f"mt: train_glove: {reason}" in summary and summary.endswith(f"/{log}\n")
