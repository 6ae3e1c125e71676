import pytest

from alcembed.workflow.failures import describe_failures, describe_waiting

FAILED = "sbatch: error: Batch job submission failed: "
POLICY = f"\n{FAILED}Job violates accounting/QOS policy (job submit limit, user's size and/or time)"


@pytest.mark.parametrize(
    ("reason", "changed"),
    [
        ("QOSMaxCpuPerJobLimit", {"threads"}),
        ("AssocMaxMemPerNode", {"mem_mb"}),
        ("MaxMemPerLimit", {"mem_mb"}),
        ("QOSMaxWallDurationPerJobLimit", {"minutes"}),
        ("AssocMaxCpuMinutesPerJobLimit", {"minutes"}),
        ("PartitionConfig", {"threads", "mem_mb"}),
    ],
)
def test_a_job_that_can_never_start_is_cancelled_and_asks_for_less(
    answer, cluster, reason, changed
):
    cluster.begin()
    cluster.shows("PENDING", reason)
    cluster.tick(6)
    before, after = cluster.sent
    assert all(getattr(after, key) < getattr(before, key) for key in changed)
    assert answer.calls("scancel") == ["--quiet 7"] and cluster.job.attempt == 1


def test_a_job_that_cannot_do_with_less_ends_with_the_reason_and_the_key(cluster):
    submission = cluster.begin()
    for _ in range(12):
        cluster.shows("PENDING", "QOSMaxMemoryPerJob")
    assert submission.outcome == "failed" and submission.is_last_attempt()
    assert "QOSMaxMemoryPerJob" in submission.trouble
    assert "`cluster.max_memory_mb`" in submission.trouble


@pytest.mark.parametrize(("limit", "threads"), [("cpu=8,mem=1T", 8), ("cpu=500", None), ("", None)])
def test_a_shared_limit_is_waited_for_unless_the_job_alone_exceeds_it(
    answer, cluster, limit, threads
):
    answer("sacctmgr", f"||{limit}||\n")
    cluster.begin()
    cluster.shows("PENDING", "AssocGrpCpuLimit")
    cluster.tick(6)
    assert [request.threads for request in cluster.sent[1:]] == [threads] * bool(threads)


def test_a_limit_that_slurm_calls_resources_is_found(answer, cluster):
    cluster.begin()
    answer("scontrol", "PartitionName=short Default=YES MaxTime=04:00:00 MaxCPUsPerNode=4")
    for _ in range(8):
        cluster.shows("PENDING", "Resources")
    assert [request.threads for request in cluster.sent[1:]] == [4]


def test_other_reasons_are_logged_once(answer, cluster, capsys):
    cluster.begin()
    for reason in ("None", "Priority", "QOSMaxJobsPerUserLimit", "Priority", "InvalidAccount"):
        cluster.shows("PENDING", reason)
    assert capsys.readouterr().err.count("is waiting") == 3
    assert len(cluster.sent) == 1 and not answer.calls("scancel")


@pytest.mark.parametrize(
    "said",
    [
        f"{FAILED}Required partition not available (inactive or drain)",
        f"sbatch: error: QOSMaxSubmitJobPerUserLimit{POLICY}",
        f"{FAILED}Socket timed out on send/recv operation",
        f"{FAILED}Unable to contact slurm controller (connect failure)",
    ],
)
def test_a_passing_refusal_is_waited_out_with_growing_pauses(answer, cluster, tmp_path, said):
    answer("sbatch", said, 1)
    submission = cluster.begin()
    for _ in range(360):
        cluster.tick(10)
    assert 12 <= len(answer.calls("sbatch")) <= 18
    assert said.splitlines()[0] in describe_waiting(cluster.supervisor.submissions)
    # A call that timed out may have made a job, which must find no ticket.
    assert not list(tmp_path.glob(".snakemake/alcembed/tickets/*"))
    answer("sbatch", "Your account has 12 hours left.\n7;cluster\n")
    cluster.tick(300)
    assert (submission.external_jobid, submission.outcome, cluster.job.attempt) == ("7", None, 1)


@pytest.mark.parametrize(
    ("said", "tries", "advice"),
    [
        (f"{FAILED}Invalid account or account/partition combination", 1, "`cluster.account`"),
        (f"{FAILED}Invalid qos specification", 1, "`slurm-qos`"),
        ("sbatch: error: This site wants a --constraint.", 11, ""),
    ],
)
def test_a_lasting_refusal_ends_the_job_in_sbatchs_words(answer, cluster, said, tries, advice):
    answer("sbatch", said, 1)
    cluster.begin()
    for _ in range(60):
        cluster.tick()
    summary = describe_failures([cluster.job], cluster.supervisor.submissions)
    assert f'en: train_glove: sbatch said: "{said}"' in summary and advice in summary
    assert len(answer.calls("sbatch")) == tries and cluster.submission.is_last_attempt()


def test_a_refusal_for_size_is_answered_with_less(answer, cluster):
    answer("sbatch", f"sbatch: error: QOSMaxCpuPerUserLimit{POLICY}", 1)
    before = cluster.job.threads
    cluster.begin()
    answer("sbatch", "7")
    cluster.tick()
    assert cluster.sent[0].threads <= before / 2


def test_the_last_node_is_not_avoided(answer, cluster):
    submission = cluster.begin()
    cluster.shows("NODE_FAIL")
    answer("sbatch", f"{FAILED}Requested node configuration is not available", 1)
    cluster.tick()
    answer("sbatch", "7")
    cluster.tick()
    assert cluster.sent == 2 * cluster.sent[:1] and not submission.avoided
