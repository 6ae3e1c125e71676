"""Limits of a QOS, of a partition, and on memory."""

import re

import pytest

from tests.cluster.site import NEWS_CONFIG

SECOND_CORPUS = {"corpora": {"more": {"language": "en", "files": "news.txt"}}}


def test_a_limit_on_submitted_jobs_costs_no_attempt(site, project):
    project.configure(NEWS_CONFIG, SECOND_CORPUS, {"cluster": {"account": "lab"}})
    assert (
        project.run("--until", "collect", "--retries", "0", *site.qos("single", "MaxSubmitJobs=1"))
        == 0
    )
    assert len(re.findall("sbatch said: .*QOSMaxSubmitJobPerUserLimit", project.log())) == 1
    assert site.show(",".join(project.jobs())).split() == ["COMPLETED"] * 2


@pytest.mark.parametrize(
    ("name", "limits", "fields", "granted"),
    [
        ("brief", ["MaxWall=9"], "%l", "9:00"),
        ("strict", ["MaxWall=9", "Flags=DenyOnLimit"], "%l", "5:00"),
        ("group", ["GrpTRES=mem=700"], "%m", "700M"),
    ],
)
def test_a_job_over_a_limit_of_its_qos_asks_for_less(site, project, name, limits, fields, granted):
    project.configure(NEWS_CONFIG)
    assert project.run("--until", "collect", "--retries", "0", *site.qos(name, *limits)) == 0
    assert site.show(project.jobs("collect")[-1], f"%T {fields}") == f"COMPLETED {granted}"


def test_a_job_that_cannot_do_with_less_ends_with_the_reason(site, project):
    project.configure(NEWS_CONFIG)
    assert project.run("tokens", *site.qos("tiny", "MaxTRES=mem=250")) != 0
    assert "QOSMaxMemoryPerJob" in project.summary()
    assert "`cluster.max_memory_mb`" in project.summary()
    assert not site.live_jobs()


def test_more_cores_than_a_partition_now_allows_are_not_waited_for(site, project):
    project.configure(NEWS_CONFIG, site.partition("narrow", "State=DOWN"))
    snakemake = project.start("tokens", "--set-threads", "collect=3")
    project.wait_for_words("PartitionDown")
    site.change("narrow", "State=UP", "MaxCPUsPerNode=2")
    assert project.finish(snakemake) != 0
    assert "The partition `narrow` allows 2 cores" in project.summary()


def test_a_job_that_is_killed_for_its_memory_gets_more_or_ends_with_the_key(site, project):
    project.configure(NEWS_CONFIG, {"cluster": {"max_memory_mb": 150}})
    assert project.run("vectors") != 0
    assert re.search("ran out of memory with 150 MB.*`cluster.max_memory_mb`", project.summary())

    project.configure(NEWS_CONFIG)
    before = len(project.jobs("train_fasttext"))
    grows = "train_fasttext:mem_mb=150 if attempt == 1 else 2000"
    assert project.run("vectors", "--set-resources", grows) == 0
    killed, finished = project.jobs("train_fasttext")[before:]
    assert site.show(killed) != site.show(finished) == "COMPLETED"
