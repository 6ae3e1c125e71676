"""Following a run's jobs through SLURM, and deciding what each end of one means.

The SLURM plugin's own check waits for ever on a job that was pre-empted, that the controller has
forgotten, or that can never start.
"""

import re
import time
from pathlib import Path
from typing import Any

from alcembed.runtime.progress import log
from alcembed.workflow.slurm import commands, reasons
from alcembed.workflow.slurm.admission import Admission
from alcembed.workflow.slurm.commands import ENDED, LOST_NODE, QueuedJob, SlurmError
from alcembed.workflow.slurm.submission import Submission

FORGOTTEN = "no longer known"
# While nothing changes, checks grow this much rarer, which is well within SLURM's usual memory.
_MOST_PERIODS = 6
# More would suggest that the fault is not the nodes'.
_FREE_NODE_FAULTS = 3
_OUT_OF_MEMORY = re.compile(r"[Ee]xceeded (job )?memory limit|oom.kill")
_FAULTY_NODE = re.compile(r"killed by SIG(ILL|BUS)")


class Supervisor:
    """`name` is that of all the run's jobs in SLURM, and `period` the seconds between checks."""

    def __init__(self, admission: Admission, name: str, period: float) -> None:
        self._admission, self._name, self._period = admission, name, period
        self._pause, self._checked_at = period, 0.0
        self.submissions: dict[Any, Submission] = {}

    def admit(self, job: Any) -> Submission:
        """Begin an attempt."""
        submission = self.submissions.setdefault(job, Submission(job))
        submission.outcome = None
        return submission

    def send(self, submission: Submission) -> None:
        if submission.external_jobid is None and not submission.outcome:
            self._admission.send(submission)
            if submission.external_jobid:
                self._pause = self._period

    def check(self, submissions: list[Submission]) -> None:
        """One query answers for all jobs, and none is made before it is due."""
        sent = {each.external_jobid: each for each in submissions if each.external_jobid}
        if not sent or time.monotonic() < self._checked_at + self._pause:
            return
        self._pause = min(1.5 * self._pause, _MOST_PERIODS * self._period)
        try:
            queue = commands.jobs_named(self._name)
            for number, submission in sent.items():
                self._judge(submission, queue.get(number))
        except (SlurmError, OSError) as error:
            self._admission.say_once(str(error), f"{error}. The run waits, and asks again.")
        self._checked_at = time.monotonic()

    def _judge(self, submission: Submission, queued: QueuedJob | None) -> None:
        if queued and queued.state not in ENDED:
            submission.trouble = None
            if queued.state == "PENDING" and reasons.LAUNCH_FAILED.search(queued.reason):
                commands.cancel(queued.id)  # SLURM would hold it until somebody came
            elif queued.state == "PENDING":
                self._admission.review(submission, queued)
            return
        self._pause = self._period
        self._admission.reopen()
        state = queued.state if queued else FORGOTTEN
        if state == "COMPLETED" or (state == FORGOTTEN and submission.has_outputs()):
            submission.withdraw()
            submission.outcome, submission.trouble = "done", None
        elif state == "PREEMPTED":
            self._again(submission, "was pre-empted")
        elif queued and self._is_fault_of_node(submission, state):
            submission.node_faults += 1
            if queued.node != "n/a":
                self._admission.avoid(queued.node)
            self._again(submission, f"lost its node {queued.node} ({state}), which is now avoided")
        # However long a training is, it does not run out of attempts while each gets further.
        elif (
            state in ("TIMEOUT", FORGOTTEN)
            and submission.is_last_attempt()
            and submission.got_further()
        ):
            self._again(submission, f"got further before it was {state}")
        else:
            self._fail(submission, state)

    def _is_fault_of_node(self, submission: Submission, state: str) -> bool:
        if submission.got_further():
            submission.node_faults = 0
        if submission.node_faults >= _FREE_NODE_FAULTS or _ran_out_of_memory(submission, state):
            return False
        if state != "FAILED":
            return state in LOST_NODE
        return not submission.stage_began() or _mentions(submission.job.log[0], _FAULTY_NODE)

    def _again(self, submission: Submission, event: str) -> None:
        """With the same request, and at no cost in attempts."""
        log(f"{submission} (SLURM job {submission.external_jobid}) {event}. It is sent again.")
        submission.withdraw()

    def _fail(self, submission: Submission, state: str) -> None:
        request = submission.request
        if _ran_out_of_memory(submission, state):
            submission.fail(
                f"It ran out of memory with {request.mem_mb} MB. Raise `cluster.max_memory_mb`, "
                "or set `cluster.partition` to one with larger nodes.",
                for_good=not self._admission.may_have_more_memory(submission),
            )
        elif state == "TIMEOUT":
            submission.fail(
                f"It ran out of time after {request.minutes} minutes. Raise `cluster.max_minutes`, "
                "or set `cluster.partition` to one with a longer limit."
            )
        elif state == "FAILED" and submission.stage_began():
            submission.fail(None)  # the stage's own log has the reason
        else:
            submission.fail(f"SLURM says that its job {submission.external_jobid} is {state}.")


def _ran_out_of_memory(submission: Submission, state: str) -> bool:
    """A site that watches memory without cgroups cancels the job, and says why only in its log."""
    return state == "OUT_OF_MEMORY" or _mentions(submission.slurm_log, _OUT_OF_MEMORY)


def _mentions(path: Path | str | None, words: re.Pattern[str]) -> bool:
    try:
        return bool(path and words.search(Path(path).read_text("utf-8", errors="replace")))
    except OSError:
        return False
