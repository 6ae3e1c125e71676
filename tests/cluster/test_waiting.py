"""Jobs that a partition turns down or keeps waiting."""

from tests.cluster.site import NEWS_CONFIG


def test_a_draining_partition_and_a_new_limit_cost_no_attempt(site, project):
    project.configure(NEWS_CONFIG, site.partition("changing", "State=DRAIN"))
    snakemake = project.start("tokens", "--retries", "0")
    project.wait_for_words(r'sbatch said: ".*inactive or drain')
    site.change("changing", "State=DOWN")
    project.wait_for_words("is waiting. SLURM's reason is PartitionDown")
    site.change("changing", "State=UP", "MaxTime=7")
    assert project.finish(snakemake) == 0

    over, within = project.jobs("collect")
    assert site.show(over) == "CANCELLED" and site.show(within, "%T %l") == "COMPLETED 7:00"
    assert project.log().count("sbatch said") == project.log().count("PartitionDown") == 1


def test_a_job_that_cannot_fit_its_partition_ends_with_the_key_to_set(site, project):
    project.configure(NEWS_CONFIG, site.partition("small", "MaxMemPerNode=250"))
    assert project.run("tokens") != 0
    assert "The partition `small` allows 250 MB. Set `cluster.partition`" in project.summary()
    assert not project.jobs()


def test_ctrl_c_cancels_the_jobs_and_a_second_run_does_not(site, project):
    project.configure(NEWS_CONFIG, site.partition("closed", "State=DOWN"))
    project.environment["SCANCEL_PARTITION"] = "another"
    snakemake = project.start("tokens")
    project.wait_for_words("PartitionDown")
    (job,) = project.jobs()

    # So it looks from a second login node, where the file system keeps locks to each node.
    (project.folder / ".snakemake/alcembed/lock").unlink()
    assert project.run("tokens") != 0
    assert f"already running in this folder (process {snakemake.pid}" in project.log()
    assert site.show(job) == "PENDING"

    assert project.press_ctrl_c(snakemake) != 0
    assert site.show(job) == "CANCELLED"
    assert "still waiting to start.\n  news: collect: SLURM's reason is Part" in project.log()
