"""Two languages through a real SLURM, such as the one that slurm-up.sh starts on loopback."""

import bz2
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from alcembed.installation import workflow_root
from alcembed.model.folder import ModelFolder
from tests.support.dump_server import dump_server
from tests.support.workflow import (
    BULGARIAN_DUMP,
    ENGLISH_DUMP,
    SMALL_MODELS,
    environment,
    planned,
    results_digest,
    run,
    wait_for,
    write_config,
)


def ask(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=60).stdout


# Other nodes would not see the test's folder or its server.
pytestmark = pytest.mark.skipif(
    not shutil.which("sinfo") or ask("sinfo", "--noheader", "--format=%N").strip() != "localhost",
    reason="needs a SLURM cluster of this machine alone",
)

# The server has no Maltese dump. English trains for long enough to be interrupted twice.
CONFIG = SMALL_MODELS | {
    "languages": ["en", "bg", "mt"],
    "models": ["fasttext"],
    "overrides": {"en": {"fasttext": {"dim": 64, "epochs": 60}}},
    "snapshot_minutes": 0.01,
    "cluster": {"max_threads": 1},
    "scratch": "on another disk",
}
COMMAND = [
    Path(sys.executable).with_name("snakemake"),
    *("vectors", "--profile", "slurm", "--seconds-between-status-checks", "1"),
]


def fresh_clone(folder):
    folder.mkdir()
    shutil.copy(workflow_root() / "Snakefile", folder)
    for name in ("config", "envs", "profiles", "rules"):
        shutil.copytree(workflow_root() / name, folder / name)
    (folder / "slurm").symlink_to("profiles/slurm")
    write_config(folder, CONFIG)
    return folder


def slurm_jobs(log, rule, name):
    return re.findall(rf"SLURM jobid (\d+) \(log: .*/rule_{rule}/{name}/", log.read_text())


def state_of(job):
    return ask("squeue", "--noheader", "--states=all", "--format=%T", f"--jobs={job}").strip()


def has_logged(folder, text):
    log = folder / "logs/en/train_fasttext.log"
    try:
        return re.search(text, log.read_text(), re.DOTALL)
    except FileNotFoundError:
        return False


def test_a_cancelled_job_and_a_killed_snakemake_lose_no_work(tmp_path):
    clone, log = fresh_clone(tmp_path / "my clöne"), tmp_path / "snakemake.log"
    bulgarian = bz2.decompress(BULGARIAN_DUMP.read_bytes()).decode("utf-16")
    started = []
    with dump_server() as server, log.open("w") as output:
        server.publish("enwiki", [ENGLISH_DUMP.read_bytes()])
        server.publish("bgwiki", [bz2.compress(bulgarian.encode())])

        def start():
            streams = {"stdout": output, "stderr": subprocess.STDOUT}
            started.append(subprocess.Popen(COMMAND, cwd=clone, env=environment(server), **streams))
            return started[-1]

        try:
            snakemake = start()
            (unwatched,) = wait_for(lambda: slurm_jobs(log, "encode", "en"), seconds=400)
            snakemake.kill()
            wait_for(lambda: state_of(unwatched) == "COMPLETED")

            snakemake = start()
            wait_for(lambda: has_logged(clone, "Saved a snapshot"), seconds=400)
            (cancelled,) = slurm_jobs(log, "train_fasttext", "en")
            ask("scancel", cancelled)
            wait_for(lambda: has_logged(clone, "Resuming from the snapshot.*Saved a snapshot"))

            # Paused, the second attempt is sure to be there still when Snakemake is back.
            orphan = slurm_jobs(log, "train_fasttext", "en")[1]
            ask("scancel", "--signal=STOP", orphan)
            snakemake.kill()
            snakemake.wait()
            snakemake = start()
            assert snakemake.wait(400) != 0
        finally:
            for process in started:
                process.kill()
            for job in re.findall(r"SLURM jobid (\d+)", log.read_text()):
                ask("scancel", "--quiet", job)
            print(log.read_text())

        local = tmp_path / "local"
        write_config(local, CONFIG, {"languages": ["en", "bg"]})
        run(local, "vectors", "--cores", "2", "--max-threads", "1", server=server)

    assert state_of(cancelled) == state_of(orphan) == "CANCELLED"
    assert has_logged(clone, "Resuming from the snapshot")
    assert results_digest(clone) == results_digest(local)
    assert "календар" in ModelFolder.open(clone / "results/bg/fasttext").vocabulary.ids

    summary = log.read_text().rpartition("job(s) failed")[2]
    assert "mt: resolve_dump: No finished export of mtwiki" in summary
    assert "log: logs/mt/resolve_dump.latest.log" in summary
    assert not slurm_jobs(log, "download", "en")
    # The job that finished while Snakemake was dead was kept, and its settings are on record.
    assert slurm_jobs(log, "encode", "en") == [unwatched]
    write_config(clone, CONFIG, {"languages": ["en", "bg"], "overrides": {"en": {"min_count": 4}}})
    stages = ["encode", "train_fasttext", "fit_transform.fasttext", "export.fasttext"]
    assert planned(clone, "vectors") == {f"en/{stage}" for stage in stages}
