"""The threads, memory and time that each job asks for."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from snakemake.common.tbdstring import TBDString

from alcembed.workflow import tickets
from alcembed.workflow.costs import COSTS, DOWNLOAD, LIGHT, Cost, Workload
from alcembed.workflow.roster import Roster

# On a cluster, a wide job waits longer in the queue than a few minutes of work take.
_CPU_SECONDS_PER_THREAD = {"cluster": 300, "machine": 1}
_MEMORY_MARGIN = 1.25
# A further Snakemake process runs inside each cluster job.
_SNAKEMAKE_MB = 250
# The costs are those of a Zen 5. A Zen 2, which many clusters have, takes up to this much longer.
_SLOW_CPU = 3
# SLURM's "CPU" is often half a core, and the disk is shared.
_TIME_MARGIN = 1.5
_START_UP_MINUTES = 10
_MEMORY_GROWTH, _TIME_GROWTH = 1.5, 2

# The most that SLURM allows, by the fields of Request. Unlike the config's caps, these never
# take a request below what the job cannot do without.
Ceilings = dict[str, int]


class Request(NamedTuple):
    threads: int
    mem_mb: int
    minutes: int


def lowest(*ceilings: Ceilings) -> Ceilings:
    keys = {key for each in ceilings for key in each}
    return {key: min(each[key] for each in ceilings if key in each) for key in keys}


class Sizing:
    """Functions for the rules' `threads` and `resources`. `ceilings` hold for every job."""

    def __init__(
        self,
        roster: Roster,
        on_cluster: Callable[[], bool],
        workload: Callable[[Roster, str, int], Workload] = Workload,
    ) -> None:
        self._roster, self._on_cluster, self._workload = roster, on_cluster, workload
        self.site = roster.config.cluster
        ticket = tickets.own()
        self.ceilings: Ceilings = ticket["ceilings"] if ticket else {}
        self._own_ceilings: dict[tuple[str, str | None], Ceilings] = {}

    def ceilings_of(self, rule: str, wildcards: Any) -> Ceilings:
        return lowest(self.ceilings, self._own_ceilings.get(_job(rule, wildcards), {}))

    def restrict(self, rule: str, wildcards: Any, ceilings: Ceilings) -> None:
        own = self._own_ceilings.get(_job(rule, wildcards), {})
        self._own_ceilings[_job(rule, wildcards)] = lowest(own, ceilings)

    def most_memory_mb(self, rule: str, wildcards: Any) -> float:
        return self._fit(self.ceilings_of(rule, wildcards)).most("mem_mb")

    def request(self, cost: Cost, attempt: int = 1) -> Request:
        fit = self._fit(self.ceilings)
        threads = fit.threads(cost, attempt)
        return Request(
            threads, fit.mem_mb(cost, threads, attempt), fit.minutes(cost, threads, attempt)
        )

    def counting_mb(self) -> int:
        return self._counting_mb(self._fit(self.ceilings))

    def _counting_mb(self, fit: "_Fit") -> int:
        return int(
            min(self._roster.config.cooccurrence_memory_mb, max(fit.most("mem_mb") / 2, 100))
        )

    def snapshot_seconds(self, wildcards: Any, resources: Any) -> float:
        """Often enough that every attempt saves some, however short its time limit."""
        seconds = 60 * self._roster.config.snapshot_minutes
        limit = resources.get("runtime")
        return (
            min(seconds, 60 * limit / 4) if self._on_cluster() and type(limit) is int else seconds
        )

    def threads(self, stage: str) -> Callable[..., int]:
        def threads(wildcards: Any, attempt: int, rulename: str = "") -> int:
            fit, cost = self._weigh(stage, rulename, wildcards)
            return fit.threads(cost, attempt) if cost else 1

        return threads

    def resources(self, stage: str) -> dict[str, Any]:
        """Memory and time are "<TBD>" while the size of the stage's input is unknown."""

        def mem_mb(wildcards: Any, threads: int, attempt: int, rulename: str = "") -> int | str:
            fit, cost = self._weigh(stage, rulename, wildcards)
            return fit.mem_mb(cost, threads, attempt) if cost else TBDString()

        def runtime(wildcards: Any, threads: int, attempt: int, rulename: str = "") -> int | str:
            fit, cost = self._weigh(stage, rulename, wildcards)
            return fit.minutes(cost, threads, attempt) if cost else TBDString()

        named = {"slurm_account": self.site.account, "slurm_partition": self.site.partition}
        return {"mem_mb": mem_mb, "runtime": runtime} | {k: v for k, v in named.items() if v}

    def _fit(self, ceilings: Ceilings) -> "_Fit":
        if not self._on_cluster():
            return _Fit(False, {}, {})
        site = self.site
        caps = zip(
            Request._fields, (site.max_threads, site.max_memory_mb, site.max_minutes), strict=True
        )
        return _Fit(True, {key: cap for key, cap in caps if cap}, ceilings)

    def _weigh(self, stage: str, rule: str, wildcards: Any) -> tuple["_Fit", Cost | None]:
        fit = self._fit(self.ceilings_of(rule, wildcards))
        if stage in ("light", "download"):
            return fit, DOWNLOAD if stage == "download" else LIGHT
        try:
            load = self._workload(self._roster, wildcards.name, self._counting_mb(fit))
            return fit, COSTS[stage](load)
        except FileNotFoundError:
            return fit, None


def _job(rule: str, wildcards: Any) -> tuple[str, str | None]:
    return rule, getattr(wildcards, "name", None)


class _Fit(NamedTuple):
    """From a cost to a request, within the config's `caps` and SLURM's `ceilings`."""

    on_cluster: bool
    caps: Ceilings
    ceilings: Ceilings

    def most(self, key: str) -> float:
        return lowest(self.caps, self.ceilings).get(key, math.inf)

    def _within(self, key: str, wanted: int, needed: float) -> int:
        allowed = max(self.ceilings.get(key, wanted), math.ceil(needed))
        return min(wanted, allowed, self.caps.get(key, wanted))

    def threads(self, cost: Cost, attempt: int) -> int:
        usual = _CPU_SECONDS_PER_THREAD["cluster" if self.on_cluster else "machine"]
        each = min(usual, 60 * self.most("minutes") / (_SLOW_CPU * _TIME_MARGIN))
        # Giving up threads is worth it only while they take a fair share of the memory.
        memory = self.most("mem_mb")
        room = max((memory - _SNAKEMAKE_MB) / _MEMORY_MARGIN - cost.memory_mb, memory / 10)
        fitting = room / cost.memory_mb_per_thread
        wanted = math.ceil(cost.cpu_seconds * attempt / each)
        threads = max(1, int(min(wanted, cost.useful_threads, self.most("threads"), fitting)))
        if not cost.equal_tasks:
            return threads
        return math.ceil(cost.equal_tasks / math.ceil(cost.equal_tasks / threads))

    def mem_mb(self, cost: Cost, threads: int, attempt: int) -> int:
        own, growth = (
            cost.memory_mb + threads * cost.memory_mb_per_thread,
            _MEMORY_GROWTH ** (attempt - 1),
        )
        # A cluster's memory limit counts the cache of files too.
        cached = cost.reread_mb if self.on_cluster else 0
        wanted = (_MEMORY_MARGIN * own + _SNAKEMAKE_MB) * growth + cached
        return self._within("mem_mb", 100 * math.ceil(wanted / 100), own + _SNAKEMAKE_MB)

    def minutes(self, cost: Cost, threads: int, attempt: int) -> int:
        working = cost.seconds_on(threads) / 60
        wanted = _START_UP_MINUTES + cost.waiting_minutes + _SLOW_CPU * _TIME_MARGIN * working
        wanted *= _TIME_GROWTH ** (attempt - 1)
        return self._within("minutes", math.ceil(wanted), 1 if cost.resumes else working)
