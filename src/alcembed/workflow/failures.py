"""The last words of a run that failed: which source, why, and where the log is."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from alcembed.workflow.oversight.status import last_words
from alcembed.workflow.slurm.submission import Submission


def describe_failures(jobs: list[Any], submissions: Mapping[Any, Submission]) -> str:
    lines = [f"\n{len(jobs)} job(s) failed. Mend the cause, then run the same command again."]
    for job in sorted(jobs, key=lambda job: job.wildcards.get("name", "")):
        sent, own_log = submissions.get(job), Path(job.log[0])
        if sent and sent.trouble:
            reason, log = sent.trouble, sent.slurm_log
        else:
            text = own_log.read_text("utf-8", errors="replace") if own_log.exists() else ""
            reason = last_words(text.strip()) or "It did not start; Snakemake says why above."
            log = own_log
        lines.append(f"  {job.wildcards.get('name', 'all')}: {job.rule.name}: {reason}")
        if log and log.exists():
            lines.append(f"    log: {log}")
    return "\n".join(lines) + "\n"


def describe_waiting(submissions: Mapping[Any, Submission]) -> str:
    """Why jobs had not started when the run was stopped, with one job's name for each reason."""
    waiting = [each for each in submissions.values() if each.trouble and not each.outcome]
    examples = {each.trouble: f"  {each}: {each.trouble}\n" for each in waiting}
    heading = f"\n{len(waiting)} job(s) were still waiting to start.\n"
    return heading + "".join(examples.values()) if waiting else ""
