"""What we ask SLURM directly: a partition's limits, the state of our jobs, and to end them."""

import math
import re
import subprocess
import time

from alcembed.errors import AlcembedError
from alcembed.workflow.config import ClusterSettings

INTERRUPTED = {"TIMEOUT", "PREEMPTED", "NODE_FAIL"}
FAILED = {"FAILED", "CANCELLED", "OUT_OF_MEMORY", "BOOT_FAIL", "DEADLINE"} | INTERRUPTED

_SECONDS_TO_ANSWER = 120
_SECONDS_TO_END = 600


def _ask(*command: str) -> list[list[str]]:
    try:
        answer = subprocess.run(command, capture_output=True, text=True, timeout=_SECONDS_TO_ANSWER)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise AlcembedError(
            f"SLURM's `{command[0]}` did not run ({error}). Start the workflow on a login node."
        ) from error
    if answer.returncode:
        raise AlcembedError(f"SLURM's `{command[0]}` failed: {answer.stderr.strip()}")
    return [line.strip().split("|") for line in answer.stdout.splitlines() if "|" in line]


def minutes_of(limit: str) -> int | None:
    """A time limit as sinfo prints it: `infinite`, or [days-][hours:]minutes:seconds."""
    if not (parts := re.fullmatch(r"(?:(\d+)-)?(?:(\d+):)?(\d+):\d+", limit)):
        return None
    days, hours, minutes = (int(part or 0) for part in parts.groups())
    return (days * 24 + hours) * 60 + minutes


def within_partition(site: ClusterSettings) -> ClusterSettings:
    """`site`, with caps no higher than the partition's, past which a job would never start."""
    rows = _ask("sinfo", "--all", "--noheader", "--exact", "--format=%P|%c|%m|%l")
    wanted = site.partition.split(",") if site.partition else None
    nodes = [
        (int(cores.rstrip("+")), int(memory.rstrip("+")), minutes_of(limit))
        for name, cores, memory, limit in rows
        if (name.rstrip("*") in wanted if wanted else name.endswith("*"))
    ]
    if not nodes:
        names = ", ".join(sorted({row[0].rstrip("*") for row in rows}))
        problem = f"no partition `{site.partition}`" if wanted else "no default partition"
        raise AlcembedError(
            f"This cluster has {problem}. Set `cluster.partition` to one of {names}."
        )
    cores, memory, minutes = max(nodes, key=lambda node: (node[1], node[0]))
    offered = {"max_threads": cores, "max_memory_mb": memory, "max_minutes": minutes}
    caps = {key: min(cap, getattr(site, key) or math.inf) for key, cap in offered.items() if cap}
    return site.model_copy(update=caps)


def require_plain_paths(python: str, paths: list[str]) -> None:
    """Snakemake puts `python` into a job's script as it is, and quotes `paths` as Python would."""
    if re.search(r"[^\w@%+=:,./-]", python):
        raise AlcembedError(
            f"Snakemake cannot start cluster jobs from {python}. "
            "Install alcembed in a folder whose path has no spaces or special characters."
        )
    for path in paths:
        if "\\" in repr(path) or ("'" in path and re.search("[$`]", path)):
            raise AlcembedError(
                f"Snakemake cannot pass {path} to a cluster job. Take the quotes out of that name."
            )


def job_states(run_name: str) -> dict[str, str]:
    """The state of each job of a run that the controller still knows."""
    selection = (f"--name={run_name}", "--states=all")
    rows = _ask("squeue", "--all", "--noheader", "--format=%i|%T", *selection)
    return {row[0]: row[1] for row in rows}


def _unfinished(run_name: str) -> list[str]:
    ended = FAILED | {"COMPLETED"}
    return [job for job, state in job_states(run_name).items() if state not in ended]


def end_jobs(run_name: str) -> int:
    """Cancel a run's jobs and wait until none can write any more. Returns how many there were."""
    jobs = _unfinished(run_name)
    if jobs:
        _ask("scancel", "--quiet", *jobs)
    deadline = time.monotonic() + _SECONDS_TO_END
    while left := jobs and _unfinished(run_name):
        if time.monotonic() > deadline:
            raise AlcembedError(
                f"SLURM has not ended the jobs {', '.join(left)} of an earlier run. "
                "Run the same command again once `squeue` no longer lists them."
            )
        time.sleep(2)
    return len(jobs)
