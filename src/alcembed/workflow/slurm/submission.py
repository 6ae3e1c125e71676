"""One job of the workflow on its way through SLURM, over all its attempts."""

import os
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo

from alcembed.workflow import tickets
from alcembed.workflow.sizing import Request


@dataclass(eq=False)
class Submission(SubmittedJobInfo):
    """It waits to be sent while it has no `external_jobid`. An `outcome` ends the attempt.

    `trouble` says why it failed or why it waits, and `slurm_log` is set where that tells more.
    """

    job: Any
    external_jobid: str | None = None
    outcome: Literal["done", "failed"] | None = None
    trouble: str | None = None
    slurm_log: Path | None = None
    ticket: Path | None = None
    avoided: set[str] = field(default_factory=set)
    sent_at: float = 0
    not_before: float = 0
    refusals: int = 0
    node_faults: int = 0

    def __str__(self) -> str:
        return f"{self.job.wildcards.get('name', 'all')}: {self.job.rule.name}"

    @property
    def request(self) -> Request:
        resources = self.job.resources
        amounts = (self.job.threads, resources.get("mem_mb"), resources.get("runtime"))
        return Request(*(amount if isinstance(amount, int) else 0 for amount in amounts))

    def withdraw(self, pause: float = 0) -> None:
        """It is not sent again before a copy that may still be running has ended itself."""
        if self.ticket:
            self.ticket.unlink(missing_ok=True)
        self.ticket = self.external_jobid = None
        self.not_before = time.monotonic() + max(pause, tickets.SECONDS_TO_TAKE_EFFECT)

    def size_again(self) -> None:
        self.job.attempt = self.job.attempt  # which makes Snakemake ask for the resources anew

    def fail(self, trouble: str | None, for_good: bool = False) -> None:
        self.withdraw()
        self.outcome, self.trouble = "failed", trouble
        if for_good:
            self.job.attempt = self.job.restart_times + 1

    def is_last_attempt(self) -> bool:
        return self.job.attempt > self.job.restart_times

    def has_outputs(self) -> bool:
        """Outputs are removed before an attempt, and written atomically."""
        return all(Path(output).exists() for output in self.job.output)

    def stage_began(self) -> bool:
        """Its log is removed before it is sent. Unlike stat, a listing gets past NFS's cache."""
        log = Path(self.job.log[0])
        return log.parent.is_dir() and log.name in os.listdir(log.parent)  # noqa: PTH208

    def got_further(self) -> bool:
        folder = self.job.params.get("resume")
        saved = Path(folder).rglob("[!.]*") if folder else []
        return any(path.stat().st_mtime > self.sent_at for path in saved)
