"""Running one rule's command: `python -m alcembed.workflow.job LOG COMMAND...`.

The command's output goes to its log and to the terminal, and the command ends when Snakemake
does or its ticket is withdrawn, so that no later attempt finds a stranger writing to its files.
"""

import os
import resource
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from alcembed.runtime.parallel import available_cores
from alcembed.workflow import tickets

_SECONDS_BETWEEN_CHECKS = 0.2


def _end_command() -> None:
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            process.kill()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_SECONDS_BETWEEN_CHECKS)
    _end_command()


def _end_with_ticket(parent: int) -> None:
    while not tickets.is_withdrawn():
        time.sleep(tickets.SECONDS_BETWEEN_CHECKS)
    # The job's Snakemake goes first, or it would delete the outputs of the job's successor.
    if os.getppid() == parent:
        os.kill(parent, signal.SIGKILL)
    _end_command()


def _usage() -> str:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    megabytes = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    seconds = used.ru_utime + used.ru_stime
    return f"Used {seconds:.1f} CPU-seconds, and {megabytes:.0f} MB in the largest process."


def run_logged(log_path: Path, arguments: list[str]) -> int:
    label = log_path.with_suffix("").as_posix().removeprefix("logs/")
    parent = os.getppid()
    with log_path.open("ab", buffering=0) as log:
        host = os.environ.get("SLURMD_NODENAME") or socket.gethostname()
        log.write(f"On {host}, with {available_cores()} cores in reach.\n".encode())
        # Ctrl-C reaches the command too. It gets time to clean up; its last words are noise.
        interrupted = threading.Event()
        signal.signal(signal.SIGINT, lambda *_: interrupted.set())
        command = subprocess.Popen(
            arguments, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        )
        signal.signal(signal.SIGTERM, lambda *_: _end_command())
        for watch in (_end_with, _end_with_ticket):
            threading.Thread(target=watch, args=[parent], daemon=True).start()
        for line in command.stdout or []:
            with suppress(OSError):  # neither a full disk nor a closed terminal is ours to report
                log.write(line)
            with suppress(OSError):
                if not interrupted.is_set():
                    os.write(sys.stderr.fileno(), f"[{label}] ".encode() + line)
        status = command.wait()
        if status < 0:
            log.write(f"error: killed by {signal.Signals(-status).name}.\n".encode())
        elif status == 0:
            log.write(f"{_usage()}\n".encode())
    return 128 - status if status < 0 else status


if __name__ == "__main__":
    sys.exit(run_logged(Path(sys.argv[1]), sys.argv[2:]))
