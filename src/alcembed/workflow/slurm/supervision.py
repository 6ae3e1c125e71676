"""Following the jobs that Snakemake's SLURM plugin submits.

The plugin's own status check waits for ever on a job that was pre-empted, that the controller
has forgotten, or whose state one query failed to give. This one takes its place.
"""

import time
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from alcembed.errors import AlcembedError
from alcembed.runtime.progress import log
from alcembed.workflow.slurm.commands import FAILED, INTERRUPTED, job_states

FORGOTTEN = "no longer known"


class Supervisor:
    """`failures` has SLURM's last word on each job that failed, and SLURM's log of it."""

    def __init__(self, workflow: Any, executor: Any) -> None:
        self._workflow, self._executor = workflow, executor
        self._submitted_at: dict[Any, float] = {}
        self.failures: dict[Any, tuple[str, Path]] = {}
        self._announce = executor.run_job_pre
        executor.run_job_pre = self._before_submission
        executor.check_active_jobs = self._still_active

    def _before_submission(self, job: Any) -> None:
        """Record the job's settings now: it may finish after Snakemake has died.

        Its output would then be kept, with no record by which to notice a later change of settings.
        """
        self._announce(job)
        self._submitted_at[job] = time.time()
        self._workflow.async_run(job.remove_existing_output())
        self._workflow.async_run(self._workflow.persistence.finished(job))

    async def _still_active(self, submissions: list[Any]) -> AsyncIterator[Any]:
        try:
            states = job_states(self._executor.run_uuid) if submissions else {}
        except AlcembedError as error:
            log(f"{error} Trying again at the next check.")
            states = {submission.external_jobid: "UNANSWERED" for submission in submissions}
        for submission in submissions:
            state = states.get(submission.external_jobid, FORGOTTEN)
            # Outputs are removed before submission and written atomically.
            has_outputs = all(Path(output).exists() for output in submission.job.output)
            if state == "COMPLETED" or (state == FORGOTTEN and has_outputs):
                if has_outputs:
                    submission.aux["slurm_logfile"].unlink(missing_ok=True)
                self._executor.report_job_success(submission)
            elif state in FAILED | {FORGOTTEN}:
                self._report_failure(submission, state)
            else:
                yield submission

    def _report_failure(self, submission: Any, state: str) -> None:
        job, slurm_log = submission.job, submission.aux["slurm_logfile"]
        self.failures[job] = (state, slurm_log)
        # However long a training is, it does not run out of attempts while each gets further.
        if state in INTERRUPTED and job.attempt > job.restart_times > 0 and self._got_further(job):
            job.attempt -= 1
        message = f"SLURM job {submission.external_jobid} is {state}. "
        self._executor.report_job_error(submission, msg=message, aux_logs=[str(slurm_log)])

    def _got_further(self, job: Any) -> bool:
        folder = job.params.get("resume")
        saved = Path(folder).rglob("[!.]*") if folder else []
        return any(path.stat().st_mtime > self._submitted_at[job] for path in saved)
