"""The threads, memory and time that each job asks for."""

import math
from collections.abc import Callable
from typing import Any

from snakemake.common.tbdstring import TBDString

from alcembed.workflow.costs import COSTS, LIGHT, Cost, Workload
from alcembed.workflow.plan import Plan

# On a cluster, a wide job waits longer in the queue than a few minutes of work take.
_CPU_SECONDS_PER_THREAD = {"cluster": 300, "machine": 1}
_MEMORY_MARGIN = 1.25
# Two further Snakemake processes run inside each cluster job.
_SNAKEMAKE_MB = 300
# Nodes differ in speed, and threads never scale perfectly.
_TIME_MARGIN = 3
_START_UP_MINUTES = 5
_MEMORY_GROWTH, _TIME_GROWTH = 1.5, 2
# A download waits for the network, and the origin gives as little as 4 MB/s.
_DOWNLOAD_MINUTES = 6 * 60


class Sizing:
    """Functions for the rules' `threads` and `resources`. `site` holds the cluster's caps."""

    def __init__(self, plan: Plan, on_cluster: Callable[[], bool]) -> None:
        self._plan = plan
        self._on_cluster = on_cluster
        self.site = plan.config.cluster

    def counting_mb(self) -> int:
        budget = self._plan.config.cooccurrence_memory_mb
        cap = self.site.max_memory_mb if self._on_cluster() else None
        return min(budget, max(cap // 2, 100)) if cap else budget

    def snapshot_seconds(self, wildcards: Any, resources: Any) -> float:
        """Often enough that every attempt saves some, however short its time limit."""
        seconds = 60 * self._plan.config.snapshot_minutes
        limit = resources.get("runtime")
        return (
            min(seconds, 60 * limit / 4) if self._on_cluster() and type(limit) is int else seconds
        )

    def threads(self, stage: str) -> Callable[..., int]:
        def threads(wildcards: Any, attempt: int) -> int:
            cost = self._cost(stage, wildcards)
            if cost is None:
                return 1
            on_cluster = self._on_cluster()
            each = _CPU_SECONDS_PER_THREAD["cluster" if on_cluster else "machine"]
            wanted = min(math.ceil(cost.cpu_seconds * attempt / each), cost.useful_threads)
            return max(1, min(wanted, self.site.max_threads) if on_cluster else wanted)

        return threads

    def resources(self, stage: str) -> dict[str, Any]:
        """Memory and time are "<TBD>" in a dry run, where the stage's input does not exist yet."""

        def mem_mb(wildcards: Any, threads: int, attempt: int) -> int | str:
            if (cost := self._cost(stage, wildcards)) is None:
                return TBDString()
            needed = _MEMORY_MARGIN * (cost.memory_mb + threads * cost.memory_mb_per_thread)
            asked = (needed + _SNAKEMAKE_MB) * _MEMORY_GROWTH ** (attempt - 1)
            return self._capped(100 * math.ceil(asked / 100), self.site.max_memory_mb)

        def runtime(wildcards: Any, threads: int, attempt: int) -> int | str:
            if (cost := self._cost(stage, wildcards)) is None:
                return TBDString()
            working = _TIME_MARGIN * cost.cpu_seconds / threads / 60
            minutes = _DOWNLOAD_MINUTES if stage == "download" else _START_UP_MINUTES + working
            asked = math.ceil(minutes * _TIME_GROWTH ** (attempt - 1))
            return self._capped(asked, self.site.max_minutes)

        named = {"slurm_account": self.site.account, "slurm_partition": self.site.partition}
        return {"mem_mb": mem_mb, "runtime": runtime} | {k: v for k, v in named.items() if v}

    def _capped(self, amount: int, cap: int | None) -> int:
        return min(amount, cap) if cap and self._on_cluster() else amount

    def _cost(self, stage: str, wildcards: Any) -> Cost | None:
        if stage in ("light", "download"):
            return LIGHT
        try:
            return COSTS[stage](Workload(self._plan, wildcards.name, self.counting_mb()))
        except FileNotFoundError:
            return None
