"""Where each source stands, as read from its files. Asking disturbs no run."""

import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import BaseModel

from alcembed.runtime.files import Record, read_record
from alcembed.workflow import layout
from alcembed.workflow.reruns.agenda import Agenda
from alcembed.workflow.reruns.inventory import UNREADABLE, read_stored, write_stored
from alcembed.workflow.run_lock import STATE

_LAST_RUN = STATE / "last_run.json"
_PROGRESS = re.compile(r": (\d+%), .*/s, (.+) left$", re.MULTILINE)
_TAIL_BYTES = 4000


class Row(NamedTuple):
    name: str
    state: str
    detail: str = ""


class LastRun(BaseModel):
    """The latest run's config, and the log of each of its jobs, by source."""

    config: Record
    started: float
    logs: dict[str, list[Path]]

    @classmethod
    def read(cls) -> Self | None:
        return read_stored(cls, _LAST_RUN)

    @classmethod
    def record(cls, config: Record, jobs: list[Any]) -> None:
        logs: dict[str, list[Path]] = {}
        for job in jobs:
            if name := job.wildcards.get("name"):
                logs.setdefault(name.partition(layout.SWEEP)[0], []).append(Path(job.log[0]))
        # Logs are compared with the clock of the disk, which on a cluster is not this host's.
        write_stored(_LAST_RUN, run := cls(config=config, started=time.time(), logs=logs))
        write_stored(_LAST_RUN, run.model_copy(update={"started": _LAST_RUN.stat().st_mtime}))

    def endings(self, name: str) -> dict[str, str]:
        """The end of the log of each job that has started, by the job's name."""
        found = {}
        for path in self.logs.get(name, []):
            with suppress(FileNotFoundError), path.open("rb") as file:
                if (status := path.stat()).st_mtime >= self.started:
                    file.seek(max(status.st_size - _TAIL_BYTES, 0))
                    label = path.with_suffix("").relative_to(Path("logs", name))
                    found[str(label)] = file.read().decode(errors="replace").strip()
        return found


def _is_done(ending: str) -> bool:
    return ending.rpartition("\n")[2].startswith("Used ")


def _failure(endings: dict[str, str]) -> str | None:
    for job, ending in endings.items():
        if not _is_done(ending) and ("\nerror: " in ending or "\nTraceback" in ending):
            return f"{job}: {last_words(ending)}"
    return None


def last_words(log: str) -> str:
    """A log's error message, or else its last line."""
    _, found, message = log.rpartition("\nerror: ")
    return " ".join(message.splitlines()) if found else log.rpartition("\n")[2]


def live_row(run: LastRun, name: str) -> Row | None:
    """None if the live run has nothing left to do for the source."""
    endings, jobs = run.endings(name), len(run.logs.get(name, []))
    done = sum(map(_is_done, endings.values()))
    if done == jobs:
        return None
    if failure := _failure(endings):
        return Row(name, "failed", failure)
    running = [_progress(job, ending) for job, ending in endings.items() if not _is_done(ending)]
    so_far = f"{done} of {jobs} jobs done"
    return Row(name, "running" if running else "waiting", "; ".join([*running, so_far]))


def _progress(job: str, ending: str) -> str:
    """A stage may have several tasks, and one that is at 100% has made way for the next."""
    share, left = [("", ""), *_PROGRESS.findall(ending)][-1]
    return f"{job} {share}, {left} left" if share not in ("", "100%") else job


def resting_row(agenda: Agenda, run: LastRun | None) -> Row:
    name, jobs = agenda.name, agenda.jobs()
    if refused := agenda.refusals.intersection(jobs):
        detail = f"the output of {min(refused, key=jobs.index)} is gone; see `alcembed rebuild`"
        return Row(name, "blocked", detail)
    if jobs and run and (failure := _failure(run.endings(name))):
        return Row(name, "failed", failure)
    if jobs:
        reasons = [f"{s}: {agenda.reasons[s]}" for s in jobs if s in agenda.reasons]
        return Row(name, "to do", "; ".join([f"{len(jobs)} job(s), from {jobs[0]}", *reasons]))
    if agenda.outdated:
        newer = f"newer code would give another result, from {agenda.outdated[0]} on"
        return Row(name, "finished", f"{grade_of(name)}; {newer}")
    return Row(name, "finished", grade_of(name))


def grade_of(name: str) -> str:
    with suppress(*UNREADABLE):
        return (
            f"grade: {read_record(Path(layout.VALIDATION.format(name=name)))['verdict']['grade']}"
        )
    return "no grade"


def other_rows(names: list[str]) -> list[Row]:
    """Finished resources that the config no longer names."""
    found = Path().glob(layout.MODEL_RECORD.format(name="*", kind="*"))
    others = sorted({path.parts[1] for path in found} - {*names})
    return [Row(name, "not in the config", grade_of(name)) for name in others]
