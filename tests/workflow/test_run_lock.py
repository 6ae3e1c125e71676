"""A second login node is another host name, and a lock file that the first does not share."""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from alcembed.errors import AlcembedError
from alcembed.workflow import run_lock
from alcembed.workflow.run_lock import RunLock, live_run

HOLD = """
import socket, sys
from alcembed.workflow import run_lock
socket.gethostname = lambda: sys.argv[1]
run_lock._SECONDS_BETWEEN_SIGNS = float(sys.argv[2])
lock = run_lock.RunLock()
print(flush=True)
sys.stdin.readline()
lock.confirm()
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")


@contextmanager
def other_run(host, seconds_between_signs=0.1):
    command = [sys.executable, "-c", HOLD, host, str(seconds_between_signs)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        (run_lock.STATE / "lock").unlink()
        yield process


@pytest.mark.parametrize("host", [socket.gethostname(), "login2"], ids=["same", "other"])
def test_a_live_run_is_seen_from_any_host_but_not_from_a_copy(host, monkeypatch):
    with other_run(host) as process:
        with pytest.raises(AlcembedError, match=f"already running.*{process.pid} on {host}"):
            RunLock()
        monkeypatch.chdir(
            shutil.copytree(Path.cwd(), "../copy", ignore=lambda *_: [".partial.holder.json"])
        )
        assert live_run() is None


def test_a_killed_run_on_this_host_is_gone_at_once():
    with other_run(socket.gethostname()) as process:
        process.kill()
    assert live_run() is None
    lock = RunLock()
    assert live_run()
    lock.release()
    assert live_run() is None


def test_a_silent_run_on_another_host_is_replaced_and_ends_when_it_wakes(monkeypatch):
    monkeypatch.setattr(run_lock, "_SECONDS_OF_SILENCE", 1)
    with other_run("login2", seconds_between_signs=3600) as process:
        last_seen = run_lock._holder().last_seen
        lock = RunLock()
        assert time.time() >= last_seen + 1
        process.communicate(b"\n")
    lock.release()
    assert process.returncode == 1
