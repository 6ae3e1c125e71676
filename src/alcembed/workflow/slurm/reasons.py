"""What SLURM means when it keeps a job waiting, or when sbatch refuses it."""

import re
from typing import NamedTuple

from alcembed.workflow.sizing import Ceilings, Request


class Amount(NamedTuple):
    """`step` is the share of a refused amount that is tried next, where the limit is unknown."""

    unit: str
    setting: str
    step: float
    words: str


AMOUNTS = {
    "threads": Amount(
        "cores",
        "max_threads",
        0.5,
        r"Max(Cpu|CPU)Per(Job|Node)|More processors requested|CPU count",
    ),
    "mem_mb": Amount(
        "MB",
        "max_memory_mb",
        0.75,
        r"MaxMem(ory)?Per(Job|Node|Limit)|Memory (required by task|specification)",
    ),
    "minutes": Amount(
        "minutes",
        "max_minutes",
        0.5,
        r"PartitionTimeLimit|MaxWallDurationPerJob|MinutesPerJob|Requested time limit is invalid",
    ),
}
# No node fits, and SLURM does not say in what.
NO_SUCH_NODE = re.compile(
    r"PartitionConfig|BadConstraints|MaxBillingPer(Job|Node)|node configuration is not available"
)
# Limits on many jobs together. A job that exceeds one all by itself never starts.
_SHARED = {
    "threads": r"GrpCpuLimit|MaxCpuPer(User|Account)",
    "mem_mb": r"GrpMemLimit|MaxMemoryPer(User|Account)",
}
_NOT_ALLOWED = {
    # Not the reason InvalidAccount, which SLURM without accounting gives to jobs that will start.
    "Set `cluster.account` to one that `sshare -U` lists.": (
        r"Invalid account|AccountNotAllowed|account not permitted"
    ),
    "Set `slurm-qos` in the profile, or another `cluster.partition`.": (
        r"Invalid ?qos|QOSNotAllowed|QOS not permitted|QOSMin"
    ),
    "Set `cluster.partition` to another one.": (
        r"Invalid partition|group not permitted|PartitionMinNodes|RequiresReservation"
    ),
    "Mend that option in the profile.": (
        r"Invalid (feature|generic resource)|reservation is invalid|denied to requested reservation"
        r"|unrecognized option"
    ),
}
_PASSING = re.compile(
    r"inactive or drain|Submit|job submit limit|temporarily|try again|Unable to contact|timed out"
    r"|Socket|Zero Bytes|standby mode|Connection|not available now|down, drained or reserved"
)
LAUNCH_FAILED = re.compile(r"launch.?fail", re.IGNORECASE)


def smaller(said: str, request: Request, refused: bool) -> Ceilings:
    """What to try next, if SLURM's words mean that `request` is too large ever to start.

    sbatch refuses for a shared limit only if the job alone exceeds it.
    """
    keys = [key for key, amount in AMOUNTS.items() if re.search(amount.words, said)]
    if refused:
        keys += [key for key, words in _SHARED.items() if re.search(words, said)]
    if not keys and NO_SUCH_NODE.search(said):
        keys = ["threads", "mem_mb"]
    return {key: max(int(AMOUNTS[key].step * getattr(request, key)), 1) for key in keys}


def is_of_accounting(reason: str) -> bool:
    return reason.startswith(("QOS", "Assoc", "Max"))


def remedy(said: str) -> str | None:
    """What the user must do, if no job of any size would be let in."""
    found = (todo for todo, words in _NOT_ALLOWED.items() if re.search(words, said, re.IGNORECASE))
    return next(found, None)


def will_pass(refusal: str) -> bool:
    return bool(_PASSING.search(refusal))


def described(amounts: Ceilings) -> str:
    return " and ".join(f"{amounts[key]} {AMOUNTS[key].unit}" for key in AMOUNTS if key in amounts)


def settings_for(amounts: Ceilings) -> str:
    return " and ".join(f"`cluster.{AMOUNTS[key].setting}`" for key in AMOUNTS if key in amounts)


def bars_for_good(reason: str) -> bool:
    too_large = smaller(reason, Request(1, 1, 1), refused=False)
    return bool(too_large or remedy(reason) or LAUNCH_FAILED.search(reason))
