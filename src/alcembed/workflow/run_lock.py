"""One run at a time in a project's folder, whichever host it starts on.

A file lock goes with its process, but some cluster file systems keep locks to one node or have
none. So the run also says who it is, in a record that it renews for as long as it lives.
"""

import errno
import fcntl
import os
import socket
import threading
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import IO

import psutil

from alcembed.errors import AlcembedError
from alcembed.runtime.files import read_record, write_record
from alcembed.runtime.progress import log

STATE = Path(".snakemake/alcembed")
HOLDER = STATE / "holder.json"
_SECONDS_BETWEEN_SIGNS = 10
# Longer than the minute for which NFS may show a file's former state.
_SECONDS_OF_SILENCE = 90
# A process's start is reckoned from the host's, which moves when the clock is set.
_CLOCK_SLACK = 5


@dataclass(frozen=True)
class Holder:
    """The Snakemake process of a run. `batch_job` is its SLURM job, if it runs in one."""

    folder: str
    host: str
    pid: int
    started: float
    batch_job: str | None
    last_seen: float = field(compare=False)

    def __str__(self) -> str:
        job = f", in SLURM job {self.batch_job}" if self.batch_job else ""
        return f"process {self.pid} on {self.host}{job}"

    def is_alive(self) -> bool:
        if self.host != socket.gethostname():
            return time.time() - self.last_seen < _SECONDS_OF_SILENCE
        try:
            process = psutil.Process(self.pid)
            same = abs(process.create_time() - self.started) < _CLOCK_SLACK
            return same and process.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False


def _holder() -> Holder | None:
    try:
        return Holder(**read_record(HOLDER))
    except (OSError, ValueError):  # a host that crashed may have left it empty
        return None


def live_run() -> Holder | None:
    """The run that is alive in the current folder, if there is one. Asking changes nothing."""
    holder = _holder()
    # A copy of a project has the original's record.
    return holder if holder and holder.folder == str(Path.cwd()) and holder.is_alive() else None


def require_no_run() -> None:
    """Of a run on another host, this awaits the next sign of life or a long enough silence."""
    if not (first := live_run()):
        return
    holder: Holder | None = first
    if first.host != socket.gethostname():
        log(f"Waiting up to {_SECONDS_OF_SILENCE} s for a sign of life from the run of {first}.")
        while (holder := live_run()) and holder.last_seen == first.last_seen:
            time.sleep(1)
    if holder:
        raise _already_running(holder)


def _already_running(holder: Holder | None) -> AlcembedError:
    who = f" ({holder})" if holder else ""
    return AlcembedError(
        f"The workflow is already running in this folder{who}. Wait for it, or stop it first."
    )


class RunLock:
    """Making one takes the lock, which lasts until `release` or the end of the process."""

    def __init__(self, batch_job: str | None = None) -> None:
        self._file = _locked_file()
        require_no_run()
        self._me = Holder(
            folder=str(Path.cwd()),
            host=socket.gethostname(),
            pid=os.getpid(),
            started=psutil.Process().create_time(),
            batch_job=batch_job,
            last_seen=0,
        )
        self._give_sign()
        self._released = threading.Event()
        self._renewal = threading.Thread(target=self._renew, daemon=True)
        self._renewal.start()

    def _give_sign(self) -> None:
        write_record(HOLDER, asdict(replace(self._me, last_seen=time.time())))

    def _renew(self) -> None:
        while not self._released.wait(_SECONDS_BETWEEN_SIGNS):
            with suppress(OSError):  # the disk may be full or away for a while
                self.confirm()
                self._give_sign()

    def confirm(self) -> None:
        """End at once if this run stood still for so long that another took its place.

        An orderly end would cancel jobs and delete files that now belong to the other run.
        """
        if (holder := _holder()) and holder != self._me:
            log(f"error: Another run ({holder}) has taken over this folder, so this one ends.")
            os._exit(1)

    def release(self) -> None:
        self._released.set()
        self._renewal.join()
        if _holder() == self._me:
            HOLDER.unlink()
        self._file.close()


def _locked_file() -> IO[str]:
    STATE.mkdir(parents=True, exist_ok=True)
    file = (STATE / "lock").open("w")
    try:
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)  # on GPFS, flock stays within a node
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EAGAIN):  # any other: this disk has no locks
            raise _already_running(live_run()) from None
    return file
