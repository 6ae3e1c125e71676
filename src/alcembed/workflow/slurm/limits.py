"""The most that SLURM gives one job: by a partition's nodes and rules, and by the accounting."""

import getpass
import math
import os
import re

from alcembed.errors import AlcembedError
from alcembed.workflow.sizing import Ceilings, Request, lowest
from alcembed.workflow.slurm.commands import QueuedJob, SlurmError, ask, table

_MB = {"K": 1 / 1024, "": 1, "M": 1, "G": 1024, "T": 1024**2, "P": 1024**3}
_OF_AN_ASSOCIATION = "MaxWall,GrpTRES,MaxTRES,MaxTRESPerNode"
_OF_A_QOS = _OF_AN_ASSOCIATION + ",MaxTRESPerUser,MaxTRESPerAccount"


def minutes_of(limit: str) -> int | None:
    """A time limit as SLURM prints it: a word for none, or [days-][hours:]minutes:seconds."""
    if not (parts := re.fullmatch(r"(?:(\d+)-)?(?:(\d+):)?(\d+):\d+", limit)):
        return None
    days, hours, minutes = (int(part or 0) for part in parts.groups())
    return (days * 24 + hours) * 60 + minutes


def exceeded(request: Request, ceilings: Ceilings) -> Ceilings:
    return {key: most for key, most in ceilings.items() if getattr(request, key) > most}


def _known(threads: float | None, mem_mb: float | None, minutes: float | None) -> Ceilings:
    amounts = zip(Request._fields, (threads, mem_mb, minutes), strict=True)
    return {key: int(most) for key, most in amounts if most and most < math.inf}


class Partitions:
    """The cluster's partitions as they are now. `names` may list several, with commas."""

    def __init__(self) -> None:
        lines = ask("scontrol", "--all", "--oneliner", "show", "partition").splitlines()
        described = (dict(re.findall(r"(\w+)=(\S*)", line)) for line in lines)
        self._rules = {rules["PartitionName"]: rules for rules in described if rules}
        self._nodes = table("sinfo", "--all", "--noheader", "--exact", "--format=%R|%c|%m")
        self._accounting: dict[tuple[str, ...], Ceilings] = {}

    def require(self, names: str | None) -> str:
        """`names`, or else the partition that sbatch would choose."""
        names = names or os.environ.get("SBATCH_PARTITION")
        default = [name for name, rules in self._rules.items() if rules.get("Default") == "YES"]
        chosen = names.split(",") if names else default
        if not chosen or not set(chosen) <= self._rules.keys():
            problem = f"no partition `{names}`" if names else "no default partition"
            choices = ", ".join(sorted(self._rules))
            raise AlcembedError(
                f"This cluster has {problem}. Set `cluster.partition` to one of {choices}."
            )
        return ",".join(chosen)

    def largest(self, names: str) -> Ceilings:
        """What one job can have on the kind of node with the most memory."""
        return max(
            self._offers(names),
            key=lambda offer: [
                offer.get(key, math.inf) for key in ("mem_mb", "threads", "minutes")
            ],
            default={},
        )

    def hold(self, names: str, request: Request) -> bool:
        offers = self._offers(names)
        return not offers or any(not exceeded(request, offer) for offer in offers)

    def _offers(self, names: str) -> list[Ceilings]:
        return [
            self._offer(self._rules[name], int(cores.rstrip("+")), int(memory.rstrip("+")))
            for name, cores, memory in self._nodes
            if name in names.split(",") and name in self._rules
        ]

    @staticmethod
    def _offer(rules: dict[str, str], cores: int, memory: int) -> Ceilings:
        def rule(name: str) -> float:
            return int(rules[name]) if rules.get(name, "").isdigit() else math.inf

        threads = min(cores, rule("MaxCPUsPerNode"))
        # A job that needs more memory than its cores may have is given more cores. SLURM's word
        # for a node whose memory it does not know is 1.
        known = memory if memory > 1 else math.inf
        mem_mb = min(known, rule("MaxMemPerNode"), rule("MaxMemPerCPU") * threads)
        return _known(threads, mem_mb, minutes_of(rules.get("MaxTime", "")))

    def by_accounting(self, job: QueuedJob) -> Ceilings:
        """A limit on all of a user's or a group's jobs together is a limit on each one, too."""
        key = (job.partition, job.qos, job.account)
        if key not in self._accounting:
            of_partitions = (
                self._rules.get(name, {}).get("QoS") for name in job.partition.split(",")
            )
            qos = ",".join(name for name in (job.qos, *of_partitions) if name)
            me = ("", getpass.getuser())
            associations = _shown("assoc", f"account={job.account}", f"User,{_OF_AN_ASSOCIATION}")
            rows = [row[1:] for row in associations if row[0] in me]
            rows += _shown("qos", f"name={qos}", _OF_A_QOS)
            self._accounting[key] = lowest(*(each for row in rows for each in _ceilings_in(row)))
        return self._accounting[key]


def _shown(entity: str, condition: str, columns: str) -> list[list[str]]:
    try:
        return table("sacctmgr", "-nP", "show", entity, "where", condition, f"format={columns}")
    except SlurmError:  # a site need not have accounting, or show it
        return []


def _ceilings_in(row: list[str]) -> list[Ceilings]:
    """A row has a time, and then lists such as `cpu=16,mem=62.50G`."""
    wall, lists = row[0], ",".join(row[1:])
    cores = re.findall(r"(?:^|,)cpu=(\d+)", lists)
    memories = re.findall(r"(?:^|,)mem=([\d.]+)([KMGTP]?)", lists)
    return [
        _known(None, None, minutes_of(wall)),
        *(_known(int(each), None, None) for each in cores),
        *(_known(None, float(each) * _MB[unit], None) for each, unit in memories),
    ]
