"""One run of the workflow, from the parsing of the Snakefile to its last words."""

import fcntl
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import psutil
from snakemake.settings.types import DeploymentMethod

from alcembed.errors import AlcembedError
from alcembed.runtime.files import read_record, write_record
from alcembed.runtime.progress import log
from alcembed.workflow import software
from alcembed.workflow.config import merged
from alcembed.workflow.config_file import read_layers
from alcembed.workflow.failures import describe_failures
from alcembed.workflow.plan import Plan
from alcembed.workflow.scratch import place_scratch
from alcembed.workflow.sizing import Sizing
from alcembed.workflow.slurm import commands as slurm
from alcembed.workflow.slurm.supervision import Supervisor

# Wikimedia allows this many from one address, and a cluster's nodes usually share one.
MAX_CONNECTIONS = 3
_STATE = Path(".snakemake/alcembed")
_RECORD = _STATE / "run.json"
_RECORD_VARIABLE = "ALCEMBED_RUN_RECORD"


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Snakemake would wrap an exception in a traceback."""
    try:
        yield
    except (AlcembedError, OSError) as error:
        sys.exit(f"error: {error}")


class Run:
    """`workflow` is Snakemake's object. Every cluster job parses the Snakefile, and makes a Run."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        self._with_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
        self._lock: IO[str] | None = None
        self._supervisor: Supervisor | None = None
        self.shell_prefix = software.shell_prefix(self._with_conda)
        with _plain_errors():
            self.plan = self._read_plan()
        self.sizing = Sizing(self.plan, self._on_cluster)
        if workflow.is_main_process:
            self._limit_resources()
            self.plan.clear_stale_marks()
            if workflow.output_settings.dryrun:
                needs = software.all_needs(self.plan[name] for name in self.plan.names)
                for problem in software.problems(needs, self._with_conda):
                    log(f"warning: {problem}")

    def _read_plan(self) -> Plan:
        # A queued job keeps the config that its run began with, whatever is edited meanwhile.
        if not self._workflow.is_main_process and _RECORD_VARIABLE in os.environ:
            return Plan(read_record(Path(os.environ[_RECORD_VARIABLE]))["config"])
        given = self._workflow.config_settings
        return Plan(read_layers(map(Path, given.configfiles), given.config or {}))

    def _on_cluster(self) -> bool:
        workflow = self._workflow
        planned = workflow.dryrun and workflow.nodes is not None
        return workflow.non_local_exec or workflow.remote_exec or planned

    def _limit_resources(self) -> None:
        given = self._workflow.global_resources
        limits = {"connections": MAX_CONNECTIONS}
        if self._workflow.nodes is None:
            limits["mem_mb"] = psutil.virtual_memory().total // 10**6
        for name, limit in limits.items():
            if name not in given.keys():  # noqa: SIM118 (its `in` takes no names)
                self._workflow.register_resource(name, limit)

    def start(self) -> None:
        """Before the first job of a real run."""
        with _plain_errors():
            jobs = [job for job in self._workflow.dag.needrun_jobs() if job.wildcards]
            needs = [(self.plan[job.wildcards.name], job.rule.name) for job in jobs]
            if problems := software.problems(needs, self._with_conda):
                raise AlcembedError("\n".join(problems))
            self._take_lock()
            self._end_jobs_of_recorded_run()
            place_scratch(self.plan.config.scratch)
            if self._with_conda:
                software.lend_package()
            executor = self._workflow.scheduler._executor
            slurm_name = getattr(executor, "run_uuid", None)
            if slurm_name:
                files = self.plan.for_each(lambda name: self.plan[name].files)
                slurm.require_plain_paths(sys.executable, [str(Path.cwd()), *files])
                self.sizing.site = slurm.within_partition(self.sizing.site)
                self._supervisor = Supervisor(self._workflow, executor)
            site = {"cluster": self.sizing.site.model_dump()}
            record = {"folder": str(Path.cwd()), "slurm_name": slurm_name}
            write_record(_RECORD, record | {"config": merged(self.plan.raw, site)})
            os.environ[_RECORD_VARIABLE] = str(_RECORD.absolute())

    def _take_lock(self) -> None:
        """Unlike Snakemake's own lock, this one goes with the process, even after `kill -9`."""
        _STATE.mkdir(parents=True, exist_ok=True)
        self._lock = (_STATE / "lock").open("w")
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise AlcembedError(
                "The workflow is already running in this folder. Wait for it, or stop it first."
            ) from None
        except OSError as error:  # some cluster file systems have no locks
            if _RECORD.exists():
                raise AlcembedError(
                    f"This file system cannot tell whether an earlier run is alive ({error}). "
                    f"If it is not, cancel its jobs and delete {_RECORD}."
                ) from error

    def _end_jobs_of_recorded_run(self) -> None:
        record = read_record(_RECORD) if _RECORD.exists() else {}
        # A copy of a project has the record too, and must leave the original's jobs alone.
        slurm_name = record.get("folder") == str(Path.cwd()) and record["slurm_name"]
        if slurm_name and (ended := slurm.end_jobs(slurm_name)):
            log(f"Cancelled {ended} job(s) left without a run. They resume from what they saved.")
        _RECORD.unlink(missing_ok=True)

    def finish(self) -> None:
        """After the last job of a real run, whatever its outcome."""
        with _plain_errors():
            from_slurm = self._supervisor.failures if self._supervisor else {}
            if failed := list(self._workflow.scheduler.failed):
                log(describe_failures(failed, from_slurm))
            # Interrupted on a cluster, Snakemake would wait for its downloads to finish.
            for job in psutil.Process().children():
                with suppress(psutil.NoSuchProcess):
                    job.terminate()
            self._end_jobs_of_recorded_run()
