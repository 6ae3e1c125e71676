"""However a run is interrupted, the same command ends with the results of an undisturbed one."""

import os
import random
import re
import signal
import subprocess
import time
from collections import Counter
from contextlib import contextmanager, suppress

import numpy as np
import psutil
import pytest

from alcembed.runtime.files import read_record
from tests.support.dump_server import Fault, dump_server
from tests.support.workflow import (
    ENGLISH_DUMP,
    RUN,
    SMALL_MODELS,
    environment,
    hear_ctrl_c,
    results_digest,
    run,
    start_python_with,
    wait_for,
    write_config,
)

CONFIG = SMALL_MODELS | {"languages": ["en"], "min_count": 10, "snapshot_minutes": 0.001}
# On one thread, training repeats exactly.
FLAGS = ["--cores", "1", "--retries", "9"]
STAGES = {
    *("resolve_dump", "download", "extract", "tokenize", "encode", "count_cooccurrences"),
    *("train_fasttext", "train_glove", "fit_transform", "release", "validate", "report", "index"),
}
KILLS_PER_STAGE = 2


@pytest.fixture(scope="module")
def server():
    with dump_server() as server:
        server.publish("enwiki", [ENGLISH_DUMP.read_bytes()])
        yield server


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory, server):
    folder = tmp_path_factory.mktemp("undisturbed")
    write_config(folder, CONFIG)
    run(folder, *FLAGS, server=server)
    return folder


@contextmanager
def started(folder, server, *flags):
    with (folder / "run.log").open("a") as log:
        snakemake = psutil.Popen(
            [*RUN, *FLAGS, *flags],
            cwd=folder,
            env=environment(server),
            stdout=log,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            preexec_fn=hear_ctrl_c,
        )
    try:
        yield snakemake
    finally:
        if snakemake.poll() is None:
            snakemake.kill()


def running_stage(snakemake):
    """The name and the process of the stage that is at work, if one is."""
    with suppress(psutil.NoSuchProcess):
        for job in snakemake.children():
            for process in job.children():
                words = process.cmdline()
                if words[2:4] == ["-m", "alcembed"]:
                    return words[4], process
    return None


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def cpu_seconds_of(stage, folder):
    logs = [*folder.glob(f"logs/en/{stage}.*"), *folder.glob(f"logs/{stage}.log")]
    return min(float(re.search(r"Used (\S+) CPU", log.read_text())[1]) for log in logs)


def cpu_seconds_until(moment, process):
    """Wait until the process has worked that long, or has ended. CPU time ignores the load."""
    seconds = 0
    with suppress(psutil.NoSuchProcess):
        while (seconds := sum(process.cpu_times()[:2])) < moment and not has_ended(process):
            time.sleep(0.005)
    return seconds


class Killer:
    """Kills each stage once in its first half and once in its second, some through Snakemake."""

    def __init__(self, undisturbed):
        self.rng = random.Random(5)
        self.lengths = {stage: cpu_seconds_of(stage, undisturbed) for stage in STAGES}
        self.through_snakemake = {*self.rng.sample(sorted(STAGES), 2), "train_glove"}
        self.kills = Counter()

    def harass(self, snakemake):
        """Until Snakemake ends or is killed."""
        while snakemake.poll() is None:
            stage, process = running_stage(snakemake) or (None, None)
            if stage is None or self.kills[stage] == KILLS_PER_STAGE:
                time.sleep(0.01)
                continue
            share = (self.kills[stage] + self.rng.random()) / KILLS_PER_STAGE
            seconds = cpu_seconds_until(share * self.lengths[stage], process)
            if has_ended(process):  # the undisturbed run also had kernels to compile
                self.lengths[stage] = seconds
                continue
            with suppress(psutil.NoSuchProcess):
                is_last = self.kills[stage] == KILLS_PER_STAGE - 1
                (snakemake if is_last and stage in self.through_snakemake else process).kill()
            wait_for(lambda process=process: has_ended(process), seconds=20)
            self.kills[stage] += 1


def test_each_stage_and_snakemake_are_killed_at_random_moments(tmp_path, server, undisturbed):
    write_config(tmp_path, CONFIG)
    killer, again = Killer(undisturbed), []
    for _ in range(10):
        with started(tmp_path, server, *again) as snakemake:
            killer.harass(snakemake)
        assert snakemake.returncode in (0, -signal.SIGKILL), (tmp_path / "run.log").read_text()
        finished, spared = snakemake.returncode == 0, STAGES - killer.kills.keys()
        if finished and not spared:
            break
        again = ["--forcerun", *spared] if finished else []

    assert finished and not spared
    assert results_digest(tmp_path) == results_digest(undisturbed)
    assert not list(tmp_path.glob("results/**/.partial.*"))


THREADED = ("extract", "tokenize", "train_fasttext", "train_glove")
# Each of those stages is killed once, with its threads or workers alive, just after it has saved.
DIE_AFTER_SAVING = f"""
import os, signal, sys
stage = sys.orig_argv[4] if sys.orig_argv[2:4] == ["-m", "alcembed"] else None
if stage in {THREADED} and not os.path.exists(f"killed.{{stage}}"):
    from alcembed.runtime import shards, snapshots
    def then_die(save):
        def saving(*arguments):
            save(*arguments)
            open(f"killed.{{stage}}", "w").close()
            os.kill(os.getpid(), signal.SIGKILL)
        return saving
    shards.SECONDS_BETWEEN_COMMITS = 0
    shards.write_record = then_die(shards.write_record)
    snapshots.Snapshots.save = then_die(snapshots.Snapshots.save)
"""


def test_a_download_and_stages_on_several_threads_go_on_after_a_kill(
    tmp_path, server, undisturbed, monkeypatch
):
    write_config(tmp_path, CONFIG, {"snapshot_minutes": 1e-9})
    (part,) = server.publish("enwiki", [ENGLISH_DUMP.read_bytes()])
    server.fail(part, Fault(cut_after=900_000, stall_seconds=20))
    start_python_with(DIE_AFTER_SAVING, tmp_path, monkeypatch)
    threads = [f"{stage}=3" for stage in (*THREADED, "encode", "count_cooccurrences")]
    flags = ["--cores", "3", "--until", "release", "--set-threads", *threads]
    with started(tmp_path, server, *flags) as snakemake:
        wait_for(lambda: any(f.stat().st_size for f in tmp_path.rglob("*.downloading")))
        running_stage(snakemake)[1].kill()
        assert snakemake.wait(900) == 0, (tmp_path / "run.log").read_text()

    output = (tmp_path / "run.log").read_text()
    assert server.requests_for(part)[-1]["Range"] != "bytes=0-"
    for stage in THREADED:
        assert re.search(rf"\[en/{stage}\S*] [Rr]esuming", output), stage
    assert not [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(tmp_path)]

    # Only fastText's threads race, and so its vectors alone may differ.
    ours, theirs = results_digest(tmp_path), results_digest(undisturbed)
    assert ours.keys() == theirs.keys()
    for name in ("enwiki_ppfinal.txt", "glove/vocabulary.parquet", "glove/vectors.npy"):
        assert ours[f"results/en/{name}"] == theirs[f"results/en/{name}"]
    ours, theirs = (
        read_record(folder / "results/en/fasttext/model.json")["training"]
        for folder in (tmp_path, undisturbed)
    )
    assert ours["threads"] == 3
    np.testing.assert_allclose(ours["loss"], theirs["loss"], rtol=0.1)


def test_ctrl_c_and_a_second_run_do_no_harm(tmp_path, server, undisturbed):
    write_config(tmp_path, CONFIG)
    with started(tmp_path, server) as snakemake:
        wait_for(lambda: running_stage(snakemake))
        snakemake.suspend()
        assert "already running in this folder" in run(tmp_path, server=server, fails=True)
        snakemake.resume()
        wait_for(lambda: (running_stage(snakemake) or [None])[0] == "tokenize")
        os.killpg(snakemake.pid, signal.SIGINT)
        assert snakemake.wait(30) != 0
    run(tmp_path, "tokens", *FLAGS, server=server)
    assert results_digest(tmp_path).items() < results_digest(undisturbed).items()
    assert list(results_digest(tmp_path)) == ["results/en/enwiki_ppfinal.txt"]
