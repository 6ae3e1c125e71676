"""Snakemake's greedy scheduler, but for holding back jobs that would fill the scratch disk.

A Snakemake resource is free again when its job ends. Scratch space is not: a dump lies there until
it is extracted. So a job's `scratch_mb` counts until the jobs that read its output have ended.
"""

from collections.abc import Sequence
from typing import Any

from snakemake.scheduling import greedy

from alcembed.workflow.scratch import ROOM_BESIDE_LARGEST_MB


class PacingScheduler(greedy.Scheduler):
    dag: Any

    def __post_init__(self) -> None:
        super().__post_init__()
        self.settings = greedy.SchedulerSettings()
        self._started: dict[Any, int] = {}
        self._largest: dict[str, int] = {}

    def select_jobs(self, selectable_jobs: Sequence[Any], *state: Any) -> Sequence[Any]:
        self._started = {job: size for job, size in self._started.items() if self._holds(job)}
        held, allowed = dict(self._started), []
        # The largest take longest, and so go first.
        for job in sorted(selectable_jobs, key=_scratch_mb, reverse=True):
            if (size := _scratch_mb(job)) and job not in held:
                self._largest[job.name] = largest = max(self._largest.get(job.name, 0), size)
                taken = sum(mb for other, mb in held.items() if other.name == job.name)
                if taken + size > largest + ROOM_BESIDE_LARGEST_MB:
                    continue
                held[job] = size
            allowed.append(job)
        selected = super().select_jobs(allowed, *state) if allowed else []
        self._started |= {job: held[job] for job in selected if job in held}
        return selected

    def _holds(self, job: Any) -> bool:
        """What a failed job leaves is not counted, or one failure would stop all the others."""
        failed = self.dag.workflow.scheduler.failed
        users = [job, *filter(self.dag.needrun, self.dag.depending[job])]
        return failed.isdisjoint(users) and not all(map(self.dag.finished, users))


def _scratch_mb(job: Any) -> int:
    return job.resources.get("scratch_mb", 0)
