"""Calling SLURM's commands, so that nothing in the user's environment changes their meaning."""

import os
import re
import subprocess
import time
from typing import NamedTuple

from alcembed.errors import AlcembedError

LOST_NODE = {"NODE_FAIL", "BOOT_FAIL"}
ENDED = {"COMPLETED", "FAILED", "CANCELLED", "OUT_OF_MEMORY", "DEADLINE", "TIMEOUT", "PREEMPTED"}
ENDED |= LOST_NODE

# Of a job's own variables, these say how to reach the cluster.
_OF_THE_SITE = {"SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_CLUSTERS", "SLURM_JWT"}
# These would hide jobs from a query, or make one submission many jobs, or wait for its end.
_MISLEADING = ("SQUEUE_", "SINFO_", "SCANCEL_", "SCONTROL_", "SBATCH_ARRAY", "SBATCH_WAIT")
# sbatch itself tries a busy controller for two minutes.
_SECONDS_TO_ANSWER = 180
_SECONDS_TO_END = 600


class SlurmError(AlcembedError):
    """A command failed. `said` is its own message, on one line."""

    def __init__(self, command: str, said: str) -> None:
        self.said = "; ".join(dict.fromkeys(line.strip() for line in said.strip().splitlines()))
        super().__init__(f"SLURM's `{command}` failed: {self.said}")


class QueuedJob(NamedTuple):
    id: str
    state: str
    partition: str
    qos: str
    account: str
    node: str
    reason: str


def leave_own_job() -> None:
    """Forget the job that this process may run in, or its size would pass to those it submits."""
    if "SLURM_JOB_ID" in os.environ:
        for name in [name for name in os.environ if name.startswith("SLURM_")]:
            if name not in _OF_THE_SITE:
                del os.environ[name]


def _environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.startswith(_MISLEADING)}
    if clusters := kept.get("SBATCH_CLUSTERS"):  # queries must go where the jobs go
        kept["SLURM_CLUSTERS"] = clusters
    return kept


def ask(*command: str, script: str = "") -> str:
    try:
        answer = subprocess.run(
            command,
            input=script,
            capture_output=True,
            text=True,
            errors="replace",
            env=_environment(),
            timeout=_SECONDS_TO_ANSWER,
        )
    except subprocess.TimeoutExpired as error:
        raise SlurmError(command[0], f"It timed out after {_SECONDS_TO_ANSWER} s.") from error
    except OSError as error:
        raise SlurmError(command[0], f"{error}. Start the workflow on a login node.") from error
    if answer.returncode:
        raise SlurmError(command[0], answer.stderr or answer.stdout)
    return answer.stdout


def table(*command: str) -> list[list[str]]:
    return [line.strip().split("|") for line in ask(*command).splitlines() if "|" in line]


def submit(command: list[str], script: str) -> str:
    """Run a call of `sbatch --parsable`, and return the new job's id."""
    answer = ask(*command, script=script)
    # Some sites' sbatch prints a notice first.
    if not (found := re.search(r"^(?:Submitted batch job )?(\d+)(;\S+)?$", answer, re.MULTILINE)):
        raise SlurmError("sbatch", answer or "nothing")
    return found[1]


def jobs_named(name: str) -> dict[str, QueuedJob]:
    """Those that the controller still knows. Without --me, it would send everybody's."""
    selection = ("--me", "--all", f"--name={name}", "--states=all")
    rows = table("squeue", "--noheader", "--format=%i|%T|%P|%q|%a|%B|%r", *selection)
    return {row[0]: QueuedJob(*row[: len(QueuedJob._fields)]) for row in rows}


def unfinished(name: str) -> list[QueuedJob]:
    return [job for job in jobs_named(name).values() if job.state not in ENDED]


def cancel(*ids: str) -> None:
    ask("scancel", "--quiet", *ids)


def end_jobs(name: str) -> int:
    """Cancel a run's jobs and wait until none can write any more. Returns how many there were."""
    left = jobs = [job.id for job in unfinished(name)]
    if jobs:
        cancel(*jobs)
    deadline, pause = time.monotonic() + _SECONDS_TO_END, 0.5
    while left:
        if time.monotonic() > deadline:
            raise AlcembedError(
                f"SLURM has not ended the jobs {', '.join(left)}. "
                "Run the same command again once `squeue` no longer lists them."
            )
        time.sleep(pause := min(2 * pause, 10))
        left = [job.id for job in unfinished(name)]
    return len(jobs)
