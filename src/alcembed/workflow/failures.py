"""The last words of a run that failed: which source, why, and where the log is."""

from pathlib import Path
from typing import Any

_SLURM_REASONS = {
    "TIMEOUT": "It ran out of time. Choose a partition with a longer limit.",
    "OUT_OF_MEMORY": "It ran out of memory. Choose a partition with larger nodes.",
}


def describe_failures(jobs: list[Any], from_slurm: dict[Any, tuple[str, Path]]) -> str:
    lines = [f"\n{len(jobs)} job(s) failed. Mend the cause, then run the same command again."]
    for job in sorted(jobs, key=lambda job: job.wildcards.get("name", "")):
        state, slurm_log = from_slurm.get(job, (None, None))
        log = Path(job.log[0])
        if slurm_log and (state != "FAILED" or not _last_words(log)):
            reason = _SLURM_REASONS.get(state or "", f"SLURM says {state}.")
            log = slurm_log
        else:
            reason = _last_words(log) or "It did not start; Snakemake says why above."
        lines.append(f"  {job.wildcards.get('name', 'all')}: {job.rule.name}: {reason}")
        lines.append(f"    log: {log}")
    return "\n".join(lines) + "\n"


def _last_words(log: Path) -> str:
    """The log's error message, or else its last line."""
    text = log.read_text("utf-8", errors="replace").strip() if log.exists() else ""
    _, found, message = text.rpartition("\nerror: ")
    return " ".join(message.splitlines()) if found else text.rpartition("\n")[2]
