"""Pre-emption, cancelled jobs, time limits, and the death of a node, SLURM or Snakemake."""

import re

import psutil

from tests.cluster.site import BIN, ENDLESS, NEWS_CONFIG
from tests.support.workflow import planned, results_digest

TRAINING = "news/train_fasttext"
SAVED = "Saved a snapshot"


def trainers(project):
    """The processes that are training."""
    return {
        process.pid
        for process in psutil.process_iter(["cmdline", "cwd"])
        if process.info["cwd"] == str(project.folder)
        and (process.info["cmdline"] or [])[2:5] == ["-m", "alcembed", "train_fasttext"]
    }


def pause_training(project, attempt):
    """Once it has saved something. Paused, it cannot finish before what is to happen to it."""
    project.wait_until(lambda: len(project.jobs("train_fasttext")) == attempt)
    project.wait_for_words(SAVED, TRAINING)
    assert ("Resuming from the snapshot" in project.log(TRAINING)) == (attempt > 1)
    for pid in trainers(project):
        psutil.Process(pid).suspend()
    return project.jobs("train_fasttext")[-1]


def test_no_interruption_changes_the_result(site, project, new_project):
    long = {"fasttext": {"epochs": 200}, "snapshot_minutes": 0.005, "cluster": {"max_threads": 1}}
    project.configure(NEWS_CONFIG, long)
    snakemake = project.start("vectors")
    (unwatched,) = project.wait_until(lambda: project.jobs("encode"))
    snakemake.kill()
    project.wait_until(lambda: site.show(unwatched) == "COMPLETED")

    snakemake = project.start("vectors", "--retries", "1")
    preempted = pause_training(project, 1)
    site.partition("urgent", "PriorityTier=10", "PreemptMode=OFF")
    whole_cluster = ("--nodes=2", "--exclusive", "--mem=0", "--output=/dev/null")
    site.admin("sbatch", "--partition=urgent", *whole_cluster, "--wrap=true")
    cancelled = pause_training(project, 2)
    site.admin("scancel", cancelled)
    orphan = pause_training(project, 3)
    snakemake.kill()
    snakemake.wait()
    assert project.run("vectors") == 0

    assert site.show(preempted) == "PREEMPTED"
    assert site.show(cancelled) == site.show(orphan) == "CANCELLED"
    assert "Resuming from the snapshot" in project.log(TRAINING)
    undisturbed = new_project()
    undisturbed.configure(NEWS_CONFIG, long)
    assert undisturbed.run("vectors", "--cores", "1", command=[BIN / "snakemake"]) == 0
    assert results_digest(project.folder) == results_digest(undisturbed.folder) != {}
    # The job that finished while Snakemake was dead was kept, with what it was made from.
    assert project.jobs("encode") == [unwatched]
    project.configure(NEWS_CONFIG, long, {"min_count": 4})
    assert "news/encode" in planned(project.folder, "vectors")


def test_a_training_outlives_its_node_and_the_controller_until_ctrl_c(site, project):
    project.configure(NEWS_CONFIG, ENDLESS)
    snakemake = project.start("vectors", "--retries", "0", *site.qos("two", "MaxTRES=cpu=2"))
    project.wait_for_words(SAVED, TRAINING)
    too_wide, lost = project.jobs("train_fasttext")
    assert site.show(too_wide, "%T %C") == "CANCELLED 4" and site.show(lost, "%C") == "2"
    (stranded,) = trainers(project)
    assert psutil.Process(stranded).cmdline()[-2:] == ["--threads", "2"]

    # SLURM can no longer end the job, which goes on writing to the shared disk.
    node = site.show(lost, "%N")
    site.kill_daemon(f"slurmd.{node}")
    site.admin("scontrol", "update", f"NodeName={node}", "State=DOWN", "Reason=no answer")
    try:
        project.wait_until(lambda: len(project.jobs("train_fasttext")) == 3)
        assert stranded not in trainers(project) and site.show(lost) == "NODE_FAIL"
        assert f"lost its node {node}" in project.log()
        last = pause_training(project, 3)
        assert site.show(last, "%x") == node != site.show(last, "%N")

        # Killed outright, the controller may not yet have saved that the job has started.
        site.admin("scontrol", "shutdown", "slurmctld")
        project.wait_for_words("The run waits, and asks again")
    finally:
        site.up()
    assert site.show(last) == "RUNNING"
    assert project.press_ctrl_c(snakemake) != 0
    assert site.show(last) == "CANCELLED" and not trainers(project)
    assert project.jobs("train_fasttext") == [too_wide, lost, last]


def test_a_training_that_gets_further_outlives_its_time_limit(site, project):
    project.configure(NEWS_CONFIG, ENDLESS, {"cluster": {"max_threads": 1}})
    project.start("vectors", "--retries", "0")
    timed_out = pause_training(project, 1)
    site.admin("scontrol", "update", f"JobId={timed_out}", "TimeLimit=1")
    pause_training(project, 2)
    assert site.show(timed_out) == "TIMEOUT"


def test_a_node_that_fails_every_job_is_avoided(site, project):
    project.configure(NEWS_CONFIG)
    broken = site.folder / "broken/n1"
    broken.touch()
    try:
        assert project.run("tokens", "--retries", "0") == 0
    finally:
        broken.unlink()
    assert len(re.findall("lost its node n1", project.log())) == 1
    assert {site.show(job, "%T %B") for job in project.jobs()[1:]} == {"COMPLETED n2"}
