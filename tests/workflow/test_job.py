import os
import signal
import subprocess
import sys

import psutil

from alcembed.workflow import tickets
from tests.support.workflow import wait_for


def test_a_job_without_its_ticket_ends_its_command_and_its_snakemake(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ticket = tickets.issue({})
    job = [sys.executable, "-m", "alcembed.workflow.job", "log", "sleep", "600"]
    snakemake = psutil.Popen(
        ["sh", "-c", '"$@"; touch cleaned-up', "sh", *job],
        env=os.environ | {tickets.VARIABLE: str(ticket)},
        stderr=subprocess.DEVNULL,
    )
    (command,) = wait_for(lambda: snakemake.children(recursive=True)[1:])
    ticket.unlink()
    assert snakemake.wait(60) == -signal.SIGKILL
    wait_for(lambda: not command.is_running())
    assert not (tmp_path / "cleaned-up").exists()
