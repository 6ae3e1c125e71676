"""Where a run's jobs execute, on this machine or a cluster, and what outlives the run."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from alcembed.errors import AlcembedError
from alcembed.runtime.files import Record, read_record, write_record
from alcembed.runtime.progress import log
from alcembed.workflow import tickets
from alcembed.workflow.failures import describe_failures, describe_waiting
from alcembed.workflow.roster import Roster
from alcembed.workflow.run_lock import STATE, RunLock
from alcembed.workflow.sizing import Sizing
from alcembed.workflow.slurm import commands as slurm
from alcembed.workflow.slurm.admission import Admission
from alcembed.workflow.slurm.requirements import require_parts, require_plain_paths
from alcembed.workflow.slurm.submission import Submission
from alcembed.workflow.slurm.supervision import Supervisor

EXECUTOR = "alcembed-slurm"
_RECORD = STATE / "run.json"


def config_of_run() -> Record | None:
    """In a cluster job, the config that its run began with, whatever was edited meanwhile."""
    ticket = tickets.own()
    return ticket["config"] if ticket else None


def recorded_slurm_name() -> str | None:
    """The name of the jobs of the run that is alive here, or that died and left them."""
    record = read_record(_RECORD) if _RECORD.exists() else {}
    # A copy of a project has the record too, and must leave the original's jobs alone.
    return record["slurm_name"] if record.get("folder") == str(Path.cwd()) else None


class Execution:
    """`workflow` is Snakemake's object. A real run calls `take_over`, `begin` and `end`."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        self._batch_job = os.environ.get("SLURM_JOB_ID")  # the executor will drop the variable
        self._lock: RunLock | None = None
        self._submissions: dict[Any, Submission] = {}

    def on_cluster(self) -> bool:
        workflow = self._workflow
        planned = workflow.dryrun and workflow.nodes is not None
        return workflow.non_local_exec or workflow.remote_exec or planned

    def take_over(self) -> RunLock:
        """From here on, no other run and no job of an earlier one writes in this folder."""
        if self._lock is None:
            self._lock = RunLock(self._batch_job)
            _end_jobs_of_recorded_run()
        return self._lock

    def begin(self, roster: Roster, sizing: Sizing) -> None:
        """Just before the first job."""
        require_parts(self._workflow, ("executor_plugin.name", "scheduler.failed"))
        name = self._workflow.executor_plugin.name
        if name == "slurm":
            raise AlcembedError(
                "Snakemake's own SLURM executor would leave this workflow's jobs unsupervised. "
                f"In profiles/slurm/config.yaml, set `executor: {EXECUTOR}`."
            )
        if name == EXECUTOR:
            self._supervise(roster, sizing)

    def _supervise(self, roster: Roster, sizing: Sizing) -> None:
        files = roster.for_each(lambda name: roster[name].files)
        require_plain_paths(sys.executable, [str(Path.cwd()), *files])
        require_parts(self._workflow, ("scheduler._executor",))
        executor = self._workflow.scheduler._executor
        executor.check_parts()
        period = self._workflow.remote_execution_settings.seconds_between_status_checks
        admission = Admission(sizing, roster.raw, executor.sbatch, period)
        supervisor = Supervisor(admission, executor.run_uuid, period)
        write_record(_RECORD, {"folder": str(Path.cwd()), "slurm_name": executor.run_uuid})
        executor.supervise(supervisor, self.take_over().confirm)
        self._submissions = supervisor.submissions

    def end(self) -> None:
        """After the last job, whatever the outcome."""
        if waiting := describe_waiting(self._submissions):
            log(waiting)
        if failed := list(self._workflow.scheduler.failed):
            log(describe_failures(failed, self._submissions))
        # Interrupted on a cluster, Snakemake would wait for its downloads to finish.
        for job in psutil.Process().children():
            with suppress(psutil.NoSuchProcess):
                job.terminate()
        _end_jobs_of_recorded_run()
        self.take_over().release()


def _end_jobs_of_recorded_run() -> None:
    try:
        if (name := recorded_slurm_name()) and (ended := slurm.end_jobs(name)):
            log(f"Cancelled {ended} job(s) left without a run. They resume from what they saved.")
        _RECORD.unlink(missing_ok=True)
    except slurm.SlurmError as error:
        log(f"warning: {error}. Jobs that are left will end themselves.")
    tickets.withdraw_all()
