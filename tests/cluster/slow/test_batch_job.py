"""`alcembed submit`: nothing is left running on the login node."""

import re

from tests.cluster.site import BIN, NEWS_CONFIG, OFTEN
from tests.support.dump_server import dump_server
from tests.support.workflow import SMALL_ENGLISH_DUMP

SUBMIT = [BIN / "alcembed", "submit"]


def own_job(project):
    return re.search(r"The run is SLURM job (\d+)", project.log())[1]


def test_a_run_outlasts_its_own_jobs_time_limit_and_downloads_on_the_nodes(site, project):
    held = site.partition("held", "State=DOWN")
    project.configure({"languages": "en", "cluster": {"download_on": "nodes"}}, held)
    with dump_server() as server:
        server.publish("enwiki", [SMALL_ENGLISH_DUMP.read_bytes()])
        project.environment["ALCEMBED_DUMP_ORIGIN"] = server.origin
        own = ("--partition", "main", "--minutes", "1")
        assert project.run(*own, "tokens", *OFTEN, command=SUBMIT) == 0
        successor = project.wait_for_words(r"goes on in SLURM job (\d+)")[1]
        (waiting,) = project.jobs()
        assert site.show(waiting) == site.show(successor) == "PENDING"
        site.change("held", "State=UP")
        project.wait_until(lambda: not site.live_jobs())

    assert site.show(own_job(project)) == site.show(successor) == "COMPLETED"
    assert (project.folder / "results/en/enwiki_ppfinal.txt").stat().st_size > 10_000
    assert project.jobs("resolve_dump") == [waiting]
    assert re.match("On n[12],", project.log("en/download"))


def test_it_fits_its_qos_is_submitted_once_and_stops_with_scancel(site, project):
    project.configure(NEWS_CONFIG, site.partition("shut", "State=DOWN"))
    flags = ("--partition", "main", "tokens", *OFTEN, *site.qos("hour", "MaxWall=60"))
    assert project.run(*flags, command=SUBMIT) == 0
    assert project.run(*flags, command=SUBMIT) != 0
    project.wait_for_words("PartitionDown")
    assert site.show(own_job(project), "%l") == "1:00:00"
    site.admin("scancel", own_job(project))
    project.wait_until(lambda: not site.live_jobs())
    assert [site.show(job) for job in project.jobs()] == ["CANCELLED"]


def test_a_bad_config_is_refused_before_anything_is_submitted(site, project):
    project.configure(NEWS_CONFIG, {"cluster": {"max_treads": 2}})
    assert project.run(command=SUBMIT) != 0
    assert "max_treads" in project.log() and not site.live_jobs()
