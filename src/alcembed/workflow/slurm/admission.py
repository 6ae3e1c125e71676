"""Getting jobs past SLURM's door: sending them, and mending or giving up those it turns down."""

import time
from collections.abc import Callable
from pathlib import Path

from alcembed.runtime.files import Record
from alcembed.runtime.progress import log
from alcembed.workflow import tickets
from alcembed.workflow.sizing import Ceilings, Sizing
from alcembed.workflow.slurm import commands, reasons
from alcembed.workflow.slurm.commands import QueuedJob, SlurmError
from alcembed.workflow.slurm.limits import Partitions, exceeded
from alcembed.workflow.slurm.submission import Submission

# In the profile's `seconds-between-status-checks`: the longest pause after a refusal, and the
# age at which limits are read again.
_LONG_PAUSE = 30
# With pauses that double, about half an hour.
_UNKNOWN_REFUSALS = 10
_SECONDS_TO_AVOID_A_NODE = 3600


class Admission:
    """`sbatch` submits a job, and `period` is the number of seconds between status checks."""

    def __init__(
        self, sizing: Sizing, config: Record, sbatch: Callable[[Submission], None], period: float
    ) -> None:
        self._sizing, self._config, self._sbatch, self._period = sizing, config, sbatch, period
        self._partitions, self._read_at = Partitions(), time.monotonic()
        partition = self._partitions.require(sizing.site.partition)
        sizing.ceilings = self._partitions.largest(partition)
        self._partition = partition
        self._avoid_until: dict[str, float] = {}
        self._closed_until, self._closures = 0.0, 0
        self._said: set[str] = set()

    def say_once(self, topic: str, message: str) -> None:
        if topic not in self._said:
            self._said.add(topic)
            log(message)

    def avoid(self, node: str) -> None:
        self._avoid_until[node] = time.monotonic() + _SECONDS_TO_AVOID_A_NODE

    def _avoided(self) -> set[str]:
        return {node for node, until in self._avoid_until.items() if until > time.monotonic()}

    def reopen(self) -> None:
        """One of our jobs has ended, which may have made room for another."""
        self._closed_until = 0

    def may_have_more_memory(self, submission: Submission) -> bool:
        job = submission.job
        return submission.request.mem_mb < self._sizing.most_memory_mb(job.rule.name, job.wildcards)

    def send(self, submission: Submission) -> None:
        """Unless it is too soon after a refusal."""
        if time.monotonic() < max(self._closed_until, submission.not_before):
            return
        job = submission.job
        partition = str(job.resources.get("slurm_partition") or self._partition)
        if not self._partitions.hold(partition, submission.request):
            return self._fit_partition(submission, partition)
        submission.avoided, submission.sent_at = self._avoided(), time.time()
        submission.slurm_log = None
        try:
            Path(job.log[0]).unlink(missing_ok=True)
            ceilings = self._sizing.ceilings_of(job.rule.name, job.wildcards)
            submission.ticket = tickets.issue({"config": self._config, "ceilings": ceilings})
            self._sbatch(submission)
        except (SlurmError, OSError) as error:
            self._refused(submission, error.said if isinstance(error, SlurmError) else str(error))
        else:
            submission.trouble, submission.refusals, self._closures = None, 0, 0

    def _refused(self, submission: Submission, said: str) -> None:
        submission.withdraw()  # a call that timed out may have made a job all the same
        quote = f'sbatch said: "{said}".'
        submission.trouble = quote
        if submission.avoided and reasons.NO_SUCH_NODE.search(said):
            self._avoid_until.clear()
        elif smaller := reasons.smaller(said, submission.request, refused=True):
            self._shrink(submission, smaller, quote)
        elif remedy := reasons.remedy(said):
            submission.fail(f"{quote} {remedy}", for_good=True)
        elif reasons.will_pass(said):
            self._closed_until = time.monotonic() + self._pause(self._closures)
            self._closures += 1
            self.say_once(said, f"SLURM takes no jobs for now, so the run waits. {quote}")
        elif submission.refusals < _UNKNOWN_REFUSALS:
            submission.withdraw(self._pause(submission.refusals))
            submission.refusals += 1
            self.say_once(said, f"{submission} is refused, and will be tried again. {quote}")
        else:
            submission.fail(quote, for_good=True)

    def _pause(self, refusals: int) -> float:
        return self._period * min(2**refusals, _LONG_PAUSE)

    def review(self, submission: Submission, queued: QueuedJob) -> None:
        """Decide whether a pending job can ever start."""
        request, reason = submission.request, queued.reason
        smaller = reasons.smaller(reason, request, refused=False)
        age = time.monotonic() - self._read_at
        if age > self._period * (1 if smaller else _LONG_PAUSE):
            self._partitions, self._read_at = Partitions(), time.monotonic()
        if reasons.is_of_accounting(reason):
            smaller = exceeded(request, self._partitions.by_accounting(queued)) or smaller
        quote, remedy = f"SLURM's reason is {reason}.", reasons.remedy(reason)

        # Over some of a partition's limits, the reason is only "Resources".
        if not self._partitions.hold(queued.partition, request):
            self._fit_partition(submission, queued.partition)
        elif submission.avoided and reasons.NO_SUCH_NODE.search(reason):
            self._avoid_until.clear()
            submission.withdraw()
        elif smaller:
            self._shrink(submission, smaller, quote)
        elif remedy:
            submission.fail(f"{quote} {remedy}", for_good=True)
        elif submission.avoided - self._avoided() and "node" in reason.lower():
            submission.withdraw()  # the nodes that it may not use may be the only ones left
        else:
            submission.trouble = quote
            if reason != "None":
                self.say_once(reason.partition(",")[0], f"{submission} is waiting. {quote}")
            return
        commands.cancel(queued.id)

    def _fit_partition(self, submission: Submission, partition: str) -> None:
        most = exceeded(submission.request, self._partitions.largest(partition))
        quote = f"The partition `{partition}` allows {reasons.described(most)}."
        self._shrink(submission, most, quote)

    def _shrink(self, submission: Submission, ceilings: Ceilings, why: str) -> None:
        job, before = submission.job, submission.request
        self._sizing.restrict(job.rule.name, job.wildcards, ceilings)
        submission.size_again()
        after, settings = submission.request, reasons.settings_for(ceilings)
        asked, asking = (
            reasons.described({key: getattr(request, key) for key in ceilings})
            for request in (before, after)
        )
        if any(
            _is_less(getattr(after, key), getattr(before, key), ceilings[key]) for key in ceilings
        ):
            submission.withdraw()
            log(f"{submission} can never start with {asked}, so it asks for {asking}. {why}")
            self.say_once(settings, f"With your limit in {settings}, jobs fit it from the start.")
        else:
            submission.fail(
                f"It needs {asked}, with which it can never start. {why} Set `cluster.partition` "
                f"to one that allows more, or {settings} to the limit to try with less.",
                for_good=True,
            )


def _is_less(after: int, before: int, ceiling: int) -> bool:
    """Above its ceiling, a request that has barely shrunk is not worth another try."""
    return after < before and after <= max(ceiling, 0.95 * before)
