"""However a run is interrupted, the same command ends with the results of an undisturbed one."""

import csv
import random
import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress

import psutil
import pytest

from tests.support.dump_server import dump_server
from tests.support.workflow import (
    ENGLISH_DUMP,
    RUN,
    SMALL_MODELS,
    environment,
    results_digest,
    run,
    wait_for,
    write_config,
)

CONFIG = SMALL_MODELS | {"languages": ["en"], "min_count": 10, "snapshot_minutes": 0.001}
# On one thread, training repeats exactly.
FLAGS = ["--cores", "1", "--retries", "9"]
STAGES = {
    *("resolve_dump", "download", "extract", "tokenize", "encode", "count_cooccurrences"),
    *("train_fasttext", "train_glove", "fit_transform", "export", "validate", "report", "index"),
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


def start(folder, server, log):
    return psutil.Popen(
        [*RUN, *FLAGS],
        cwd=folder,
        env=environment(server),
        stdout=log,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )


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


def seconds_of(stage, folder):
    for path in folder.glob(f"work/en/benchmarks/{stage}.*"):
        with path.open() as table:
            return float(next(csv.DictReader(table, delimiter="\t"))["s"])
    return 0.3


def test_each_stage_and_snakemake_are_killed_at_random_moments(tmp_path, server, undisturbed):
    rng = random.Random(5)
    reach = {stage: seconds_of(stage, undisturbed) for stage in STAGES}
    with_snakemake = set(rng.sample(sorted(STAGES), 3)) | {"train_fasttext"}
    kills = Counter()
    write_config(tmp_path, CONFIG)
    with (tmp_path / "run.log").open("a") as log:
        snakemake = start(tmp_path, server, log)
        try:
            while snakemake.poll() is None:
                stage, process = running_stage(snakemake) or (None, None)
                if stage is None or kills[stage] == KILLS_PER_STAGE:
                    time.sleep(0.02)
                    continue
                # The first kill comes early. The second aims past the start-up, at the work.
                share = rng.uniform(0.5, 1) if kills[stage] else rng.uniform(0, 0.4)
                deadline = time.monotonic() + share * reach[stage]
                while time.monotonic() < deadline and not has_ended(process):
                    time.sleep(0.005)
                if has_ended(process):
                    continue
                if kills[stage] and stage in with_snakemake:
                    snakemake.kill()
                    snakemake.wait()
                    wait_for(lambda process=process: has_ended(process), seconds=10)
                    snakemake = start(tmp_path, server, log)
                else:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
                    wait_for(lambda process=process: has_ended(process))
                kills[stage] += 1
        finally:
            if snakemake.poll() is None:
                snakemake.kill()

    assert snakemake.returncode == 0, (tmp_path / "run.log").read_text()
    assert len(kills) >= len(STAGES) - 2, kills
    assert results_digest(tmp_path) == results_digest(undisturbed)
    assert not list(tmp_path.glob("results/**/.partial.*"))


def test_ctrl_c_and_a_second_run_do_no_harm(tmp_path, server, undisturbed):
    write_config(tmp_path, CONFIG)
    with (tmp_path / "run.log").open("w") as log:
        snakemake = start(tmp_path, server, log)
        try:
            wait_for(lambda: running_stage(snakemake))
            snakemake.suspend()
            assert "already running in this folder" in run(tmp_path, server=server, fails=True)
            snakemake.resume()
            wait_for(lambda: (running_stage(snakemake) or [None])[0] == "tokenize")
            for process in [snakemake, *snakemake.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.send_signal(signal.SIGINT)
            assert snakemake.wait(30) != 0
        finally:
            if snakemake.poll() is None:
                snakemake.kill()
    run(tmp_path, *FLAGS, "tokens", server=server)
    assert results_digest(tmp_path).items() < results_digest(undisturbed).items()
    assert list(results_digest(tmp_path)) == ["results/en/enwiki_ppfinal.txt"]
