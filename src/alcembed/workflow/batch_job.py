"""Snakemake itself as a SLURM job, for sites that end long processes on their login nodes.

Shortly before its time is up, the job submits a successor, so a run may take longer than any limit.
"""

import hashlib
import json
import os
import shlex
import signal
import subprocess
import sys
import time
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from alcembed.errors import AlcembedError
from alcembed.runtime.progress import log
from alcembed.workflow.config import ClusterSettings, check_config
from alcembed.workflow.config_file import read_layers
from alcembed.workflow.execution import recorded_slurm_name
from alcembed.workflow.project import snakemake_command
from alcembed.workflow.run_lock import require_no_run
from alcembed.workflow.sizing import Request, lowest
from alcembed.workflow.slurm import commands, reasons
from alcembed.workflow.slurm.executor import slurm_settings, snakemake_arguments
from alcembed.workflow.slurm.limits import Partitions, exceeded

LOG = Path("logs/run.log")
# Snakemake with all languages, and three downloads.
_WANTED = Request(threads=1, mem_mb=2000, minutes=2 * 24 * 60)
_SECONDS_TO_HAND_OVER = 300
_SECONDS_BETWEEN_TRIES = 10


@dataclass(frozen=True)
class BatchJob:
    """`flags` are Snakemake's, and `options` are sbatch's."""

    flags: list[str]
    options: list[str]
    minutes: int
    mem_mb: int

    def submit(self, *options: str) -> str:
        size = ("--ntasks=1", "--cpus-per-task=1", f"--mem={self.mem_mb}", f"--time={self.minutes}")
        # If it is pre-empted or loses its node, SLURM starts it again, and it resumes the run.
        manner = ("--parsable", "--export=ALL", "--requeue", "--open-mode=append")
        names = (f"--job-name={_name()}", f"--output={LOG}")
        command = [
            sys.executable,
            "-P",
            "-m",
            "alcembed.workflow.batch_job",
            json.dumps(asdict(self)),
        ]
        script = f"#!/bin/sh\nexec {shlex.join(command)}\n"
        return commands.submit(["sbatch", *manner, *names, *size, *self.options, *options], script)

    def run(self) -> int:
        """Inside the job."""
        spare = min(_SECONDS_TO_HAND_OVER, 60 * self.minutes / 4)
        snakemake = subprocess.Popen(snakemake_command(self.flags))
        # `scancel` is this run's Ctrl-C. After SIGTERM alone, Snakemake would wait for its jobs.
        signal.signal(signal.SIGTERM, lambda *_: snakemake.send_signal(signal.SIGINT))
        try:
            return snakemake.wait(60 * self.minutes - spare)
        except subprocess.TimeoutExpired:
            snakemake.kill()  # which leaves its jobs running
            snakemake.wait()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        own_id = os.environ["SLURM_JOB_ID"]
        commands.leave_own_job()
        while True:
            try:
                log(f"Time is up. The run goes on in SLURM job {self._successor(own_id)}.")
                return 0
            except commands.SlurmError as error:
                log(f"{error}. If this job ends so, `alcembed submit` takes the run up again.")
                time.sleep(_SECONDS_BETWEEN_TRIES)

    def _successor(self, own_id: str) -> str:
        """It awaits the run's jobs, which it would otherwise cancel, perhaps before they begin."""
        name = recorded_slurm_name()
        jobs = commands.unfinished(name) if name else []
        awaited = [job.id for job in jobs if not reasons.bars_for_good(job.reason)]
        return self.submit(f"--dependency=afterany:{':'.join([own_id, *awaited])}")


def submit(flags: list[str], partition: str | None, minutes: int | None) -> str:
    """Check the run's flags and config, submit it, and return its job's id."""
    if not any(flag.startswith("--profile") for flag in flags):
        flags = ["--profile=slurm", *flags]
    require_no_run()
    if queued := commands.unfinished(_name()):
        raise AlcembedError(f"This folder's run is SLURM job {queued[0].id} already.")
    rehearsal = subprocess.run(
        snakemake_command(["--dry-run", *flags]),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if rehearsal.returncode:
        raise AlcembedError(f"Nothing was submitted, since a dry run failed:\n{rehearsal.stdout}")

    site, qos = _site_and_qos(flags)
    partitions = Partitions()
    partition = partitions.require(partition or site.partition)
    given = {"partition": partition, "account": site.account, "qos": qos}
    options = [f"--{key}={value}" for key, value in given.items() if value]
    wanted = _WANTED._replace(minutes=minutes or site.max_minutes or _WANTED.minutes)
    size = lowest(wanted._asdict(), partitions.largest(partition))
    LOG.parent.mkdir(exist_ok=True)
    commands.leave_own_job()
    return _submit_within_limits(
        BatchJob(flags, options, size["minutes"], size["mem_mb"]), partitions
    )


def _submit_within_limits(job: BatchJob, partitions: Partitions) -> str:
    """Nothing watches this job, so it is held until it is known to fit its QOS and account."""
    while True:
        request = Request(1, job.mem_mb, job.minutes)
        try:
            number = job.submit("--hold")
        except commands.SlurmError as error:
            smaller = exceeded(request, reasons.smaller(error.said, request, refused=True))
            if not smaller:
                raise
        else:
            queued = commands.jobs_named(_name())[number]
            if not (smaller := exceeded(request, partitions.by_accounting(queued))):
                commands.ask("scontrol", "release", number)
                return number
            commands.cancel(number)
        size = request._replace(**smaller)
        job = replace(job, minutes=size.minutes, mem_mb=size.mem_mb)


def _site_and_qos(flags: list[str]) -> tuple[ClusterSettings, str | None]:
    from snakemake.cli import parse_config

    arguments = snakemake_arguments(flags)
    layers = read_layers(map(Path, arguments.configfile or []), parse_config(arguments.config))
    return check_config(layers).cluster, slurm_settings(arguments).qos


def _name() -> str:
    return f"alcembed-run-{hashlib.sha256(os.fsencode(Path.cwd())).hexdigest()[:8]}"


if __name__ == "__main__":
    sys.exit(BatchJob(**json.loads(sys.argv[1])).run())
