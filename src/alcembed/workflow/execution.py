"""Where a run's jobs execute, on this machine or a cluster, and what outlives the run."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from alcembed.runtime.files import Record, read_record, write_record
from alcembed.runtime.progress import log
from alcembed.workflow.config import merged
from alcembed.workflow.failures import describe_failures
from alcembed.workflow.plan import Plan
from alcembed.workflow.run_lock import STATE, RunLock
from alcembed.workflow.sizing import Sizing
from alcembed.workflow.slurm import commands as slurm
from alcembed.workflow.slurm.supervision import Supervisor

_RECORD = STATE / "run.json"
_RECORD_VARIABLE = "ALCEMBED_RUN_RECORD"


def config_of_run() -> Record | None:
    """In a cluster job, the config that its run began with, whatever was edited meanwhile."""
    path = os.environ.get(_RECORD_VARIABLE)
    return read_record(Path(path))["config"] if path else None


class Execution:
    """`workflow` is Snakemake's object. A real run calls `take_over`, `begin` and `end`."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        self._lock: RunLock | None = None
        self._supervisor: Supervisor | None = None

    def on_cluster(self) -> bool:
        workflow = self._workflow
        planned = workflow.dryrun and workflow.nodes is not None
        return workflow.non_local_exec or workflow.remote_exec or planned

    def take_over(self) -> None:
        """From here on, no other run and no job of an earlier one writes in this folder."""
        if self._lock is None:
            self._lock = RunLock()
            _end_jobs_of_recorded_run()

    def begin(self, plan: Plan, sizing: Sizing) -> None:
        """Just before the first job."""
        executor = self._workflow.scheduler._executor
        slurm_name = getattr(executor, "run_uuid", None)
        if slurm_name:
            files = plan.for_each(lambda name: plan[name].files)
            slurm.require_plain_paths(sys.executable, [str(Path.cwd()), *files])
            sizing.site = slurm.within_partition(sizing.site)
            self._supervisor = Supervisor(self._workflow, executor)
        site = {"cluster": sizing.site.model_dump()}
        record = {"folder": str(Path.cwd()), "slurm_name": slurm_name}
        write_record(_RECORD, record | {"config": merged(plan.raw, site)})
        os.environ[_RECORD_VARIABLE] = str(_RECORD.absolute())

    def end(self) -> None:
        """After the last job, whatever the outcome."""
        from_slurm = self._supervisor.failures if self._supervisor else {}
        if failed := list(self._workflow.scheduler.failed):
            log(describe_failures(failed, from_slurm))
        # Interrupted on a cluster, Snakemake would wait for its downloads to finish.
        for job in psutil.Process().children():
            with suppress(psutil.NoSuchProcess):
                job.terminate()
        if self._lock:
            _end_jobs_of_recorded_run()
            self._lock.release()


def _end_jobs_of_recorded_run() -> None:
    record = read_record(_RECORD) if _RECORD.exists() else {}
    # A copy of a project has the record too, and must leave the original's jobs alone.
    slurm_name = record.get("folder") == str(Path.cwd()) and record["slurm_name"]
    if slurm_name and (ended := slurm.end_jobs(slurm_name)):
        log(f"Cancelled {ended} job(s) left without a run. They resume from what they saved.")
    _RECORD.unlink(missing_ok=True)
