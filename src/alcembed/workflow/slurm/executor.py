"""Snakemake's SLURM executor, with the sending and following of jobs left to our supervisor."""

import shlex
import sys
from argparse import Namespace
from collections.abc import AsyncIterator, Callable
from contextlib import redirect_stderr, suppress
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

import snakemake_executor_plugin_slurm as slurm_plugin
from snakemake_executor_plugin_slurm.submit_string import get_submit_command
from snakemake_executor_plugin_slurm.utils import get_job_wildcards, set_gres_string
from snakemake_executor_plugin_slurm.validation import validate_slurm_extra
from snakemake_interface_common.exceptions import WorkflowError
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry
from snakemake_interface_executor_plugins.settings import ExecutorSettingsBase

from alcembed.errors import AlcembedError
from alcembed.workflow import tickets
from alcembed.workflow.slurm import commands
from alcembed.workflow.slurm.requirements import require_parts

# Snakemake imports every plugin whenever it starts, for any workflow.
if TYPE_CHECKING:
    from alcembed.workflow.slurm.submission import Submission
    from alcembed.workflow.slurm.supervision import Supervisor

# The supervisor decides when SLURM is asked. This is only how soon it sees a new job, or Ctrl-C.
_SECONDS_A_TICK = 0.25
# What we use beyond the interface that Snakemake promises to its plugins.
_OF_WORKFLOW = ("async_run", "executor_settings")
_OF_JOB = ("attempt.fset", "restart_times", "remove_existing_output", "params", "log")
_OF_PLUGIN = ("run_uuid", "slurm_logdir", "get_partition_arg", "next_seconds_between_status_checks")


def snakemake_arguments(flags: list[str]) -> Namespace:
    """What Snakemake makes of a command line and its profiles."""
    from snakemake.cli import parse_args

    with redirect_stderr(StringIO()):  # or it names the profiles once more
        return parse_args(flags)[1]


def slurm_settings(arguments: Namespace) -> Any:
    return ExecutorPluginRegistry().get_plugin("slurm").get_settings(arguments)


@dataclass
class ExecutorSettings(ExecutorSettingsBase):
    """Snakemake shows a plugin only the options with its own name. Ours are those of `slurm-`."""

    def __post_init__(self) -> None:
        self.of_slurm = slurm_settings(snakemake_arguments(sys.argv[1:]))


class Executor(slurm_plugin.Executor):
    """It runs no job before `supervise`. All talk with SLURM is in the thread of status checks."""

    def __init__(self, workflow: Any, logger: Any) -> None:
        self._supervisor: Supervisor | None = None
        self._confirm_lock: Callable[[], None] = lambda: None
        commands.leave_own_job()  # the SLURM plugin would drop SLURM_CONF as well
        workflow.executor_settings = workflow.executor_settings.of_slurm
        super().__init__(workflow, logger)

    def check_parts(self) -> None:
        from snakemake.jobs import Job

        require_parts(self.workflow, _OF_WORKFLOW)
        require_parts(Job, _OF_JOB)
        require_parts(self, _OF_PLUGIN)

    def supervise(self, supervisor: "Supervisor", confirm_lock: Callable[[], None]) -> None:
        self._supervisor, self._confirm_lock = supervisor, confirm_lock

    def run_jobs(self, jobs: list[Any]) -> None:
        for job in jobs:
            self.run_job_pre(job)
            self.run_job(job)

    def run_job(self, job: Any) -> None:
        if self._supervisor is None:
            raise WorkflowError("This executor runs only alcembed's workflow, with its hooks on.")
        if any(job.resources.get(key) for key in ("cluster", "clusters", "slurm_cluster")):
            raise WorkflowError("Choose a cluster with SLURM_CLUSTERS, which `squeue` obeys too.")
        validate_slurm_extra(job)
        # If SLURM forgets the job, its outputs say whether it succeeded.
        self.workflow.async_run(job.remove_existing_output())
        self.report_job_submission(self._supervisor.admit(job))

    def additional_general_args(self) -> str:
        """The stage runs in the batch script. `srun` would lose SLURM_CONF, and perhaps cores."""
        return ""

    def sbatch(self, submission: "Submission") -> None:
        job, settings = submission.job, self.workflow.executor_settings
        wildcards = get_job_wildcards(job)
        logs = self.slurm_logdir / f"rule_{job.name}" / wildcards
        logs.mkdir(parents=True, exist_ok=True)
        is_chosen = job.resources.get("slurm_partition") or settings.partition_config
        account = job.resources.get("slurm_account")
        parts = {
            "run_uuid": self.run_uuid,
            "slurm_logfile": f"{str(logs).replace('%', '%%')}/%j.log",
            "comment_str": f"{job.name} {wildcards}".strip(),
            # The plugin would ask the accounting about it for every job. sbatch checks it anyway.
            "account": f"-A {shlex.quote(str(account))}" if account else "",
            "partition": self.get_partition_arg(job) if is_chosen else "",
            "workdir": Path.cwd(),
        }
        avoided = {*submission.avoided, *(settings.exclude_failed_nodes or "").split(",")} - {""}
        call = get_submit_command(job, parts, settings, sorted(avoided)) + set_gres_string(job)
        script = (
            f"#!/bin/sh\nexport {tickets.VARIABLE}={shlex.quote(str(submission.ticket))}\n"
            f"{self.format_job_exec(job)}\n"
        )
        submission.external_jobid = number = commands.submit(shlex.split(call), script)
        submission.slurm_log = logs / f"{number}.log"
        self.logger.info(
            f"Job {job.jobid} has been submitted with SLURM jobid {number} "
            f"(log: {submission.slurm_log})."
        )

    async def check_active_jobs(self, submissions: list["Submission"]) -> AsyncIterator[Any]:
        self.next_seconds_between_status_checks = _SECONDS_A_TICK
        if not submissions or self._supervisor is None:
            return
        self._confirm_lock()
        self._supervisor.check(submissions)
        for submission in submissions:
            if self.wait:  # until Ctrl-C
                self._supervisor.send(submission)
            if submission.outcome == "done":
                keep = self.workflow.executor_settings.keep_successful_logs
                if submission.slurm_log and not keep and submission.has_outputs():
                    submission.slurm_log.unlink(missing_ok=True)
                self.report_job_success(submission)
            elif submission.outcome == "failed":
                logs = [str(submission.slurm_log)] if submission.slurm_log else []
                self.report_job_error(submission, f"{submission.trouble or ''} ", aux_logs=logs)
            else:
                yield submission

    def cancel(self) -> None:
        """By name, and once no more can be sent: the plugin's list lacks any being checked."""
        self.shutdown()
        with suppress(AlcembedError):  # the run tries again as it ends, and then says so
            commands.end_jobs(self.run_uuid)
