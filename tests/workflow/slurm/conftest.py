"""Stand-ins for SLURM's commands, for more states and limits than tests/cluster has time for."""

import os
import shlex
import time
from types import SimpleNamespace
from unittest.mock import create_autospec

import pytest
from snakemake.jobs import Job

from alcembed.workflow.costs import COSTS, Cost
from alcembed.workflow.roster import Roster
from alcembed.workflow.sizing import Sizing
from alcembed.workflow.slurm import commands
from alcembed.workflow.slurm.admission import Admission
from alcembed.workflow.slurm.supervision import Supervisor

PARTITIONS = """PartitionName=short Default=YES QoS=N/A MaxTime=04:00:00 MaxCPUsPerNode=UNLIMITED
PartitionName=long Default=NO QoS=slow MaxTime=2-00:00:00 MaxMemPerNode=200000
PartitionName=shared Default=NO MaxTime=UNLIMITED MaxCPUsPerNode=4 MaxMemPerCPU=2000
"""
NODES = "short|64|64000\nlong|8|32000\nlong|64|250000\nshared|64|250000\n"
LARGE_TRAINING = Cost(5000, 4500, useful_threads=64, reread_mb=12_000, resumes=True)


@pytest.fixture
def answer(tmp_path, monkeypatch):
    """`answer.calls(command)` lists the arguments that a command has had."""
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)

    def answer(command, text, status=0):
        said = f"printf %s {shlex.quote(text)} >&{1 + bool(status)}"
        (tmp_path / command).write_text(
            f'#!/bin/sh\necho "$*" >>"$0.calls"\n{said}\nexit {status}\n'
        )
        (tmp_path / command).chmod(0o755)

    def calls(command):
        path = tmp_path / f"{command}.calls"
        return path.read_text().splitlines() if path.exists() else []

    answer.calls = calls
    usual = {"scontrol": PARTITIONS, "sinfo": NODES, "sbatch": "7\n", "scancel": "", "sacctmgr": ""}
    for command, text in usual.items():
        answer(command, text)
    return answer


class Cluster:
    """A supervisor with one job, LARGE_TRAINING, and a clock that `tick` moves."""

    def __init__(self, folder, answer):
        self.now, self._answer = 1000.0, answer
        self.sizing = Sizing(Roster({"languages": "en"}), lambda: True)
        self.job = self._job(folder)
        self.sent = []

    def _job(self, folder):
        job = create_autospec(Job, instance=True)
        job.configure_mock(
            output=[folder / "out"], log=[folder / "log"], attempt=1, restart_times=3
        )
        job.rule.name, job.params = "train_glove", {"resume": folder / "resume"}
        job.wildcards = SimpleNamespace(name="en", get=lambda *_: "en")
        threads, resources = (
            self.sizing.threads("train_glove"),
            self.sizing.resources("train_glove"),
        )
        type(job).threads = property(lambda _: threads(job.wildcards, job.attempt, job.rule.name))
        type(job).resources = property(
            lambda _: {
                key: amount(job.wildcards, job.threads, job.attempt, job.rule.name)
                for key, amount in resources.items()
            }
        )
        return job

    def begin(self):
        self.supervisor = Supervisor(Admission(self.sizing, {}, self._sbatch, 10), "run", 10)
        self.submission = self.supervisor.admit(self.job)
        self.supervisor.send(self.submission)
        return self.submission

    def _sbatch(self, submission):
        submission.external_jobid = commands.submit(["sbatch"], "")
        submission.slurm_log = self.job.log[0].with_name("7.log")
        self.sent.append(submission.request)

    def tick(self, seconds=60):
        self.now += seconds
        self.supervisor.check([self.submission])
        self.supervisor.send(self.submission)

    def shows(self, state, reason="None", node="n1"):
        self._answer("squeue", f"7|{state}|short|normal|lab|{node}|{reason}\n")
        self.tick()


@pytest.fixture
def cluster(tmp_path, answer, monkeypatch):
    monkeypatch.setitem(COSTS, "train_glove", lambda load: LARGE_TRAINING)
    cluster = Cluster(tmp_path, answer)
    clock = SimpleNamespace(monotonic=lambda: cluster.now, time=time.time)
    for module in ("admission", "submission", "supervision"):
        monkeypatch.setattr(f"alcembed.workflow.slurm.{module}.time", clock)
    return cluster
