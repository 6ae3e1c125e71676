import os

import pytest

from alcembed.workflow.failures import describe_failures


def summary(cluster):
    return describe_failures([cluster.job], cluster.supervisor.submissions)


def save_snapshot(cluster, at):
    snapshot = cluster.job.params["resume"] / "snapshot.npz"
    snapshot.parent.mkdir(exist_ok=True)
    snapshot.touch()
    os.utime(snapshot, (at, at))


@pytest.mark.parametrize(
    ("queue", "status", "has_output", "outcome"),
    [
        ("7|RUNNING|short|||n1|None", 0, False, None),
        ("7|COMPLETING|short|||n1|None", 0, True, None),
        ("7|COMPLETED|short|||n1|None", 0, True, "done"),
        ("7|CANCELLED|short|||n1|None", 0, False, "failed"),
        ("", 0, True, "done"),
        ("", 0, False, "failed"),
        ("Unable to contact slurm controller", 1, False, None),
    ],
)
def test_each_answer_of_squeue(answer, cluster, queue, status, has_output, outcome):
    submission = cluster.begin()
    answer("squeue", queue, status)
    if has_output:
        cluster.job.output[0].touch()
    cluster.tick()
    assert submission.outcome == outcome and len(cluster.sent) == 1


def test_polls_name_the_user_and_grow_rarer_while_nothing_changes(answer, cluster):
    cluster.begin()
    answer("squeue", "7|RUNNING|short|||n1|None")
    for _ in range(600):
        cluster.tick(1)
    assert 10 <= len(answer.calls("squeue")) <= 13
    assert "--me" in answer.calls("squeue")[0] and len(answer.calls("sinfo")) == 1


@pytest.mark.parametrize(
    ("state", "avoided"),
    [("PREEMPTED", set()), ("NODE_FAIL", {"n1"}), ("FAILED", {"n1"})],
)
def test_what_is_not_the_jobs_fault_costs_no_attempt(cluster, state, avoided):
    submission = cluster.begin()
    first_ticket = submission.ticket
    cluster.shows(state)
    # Not before a copy on a lost node has seen that its ticket is gone.
    assert not first_ticket.exists() and len(cluster.sent) == 1
    cluster.tick(6)
    assert cluster.sent == 2 * cluster.sent[:1] and submission.ticket.exists()
    assert (submission.outcome, cluster.job.attempt, submission.avoided) == (None, 1, avoided)


def test_a_job_that_starts_on_no_node_fails_in_the_end(cluster):
    submission = cluster.begin()
    for node in ("n1", "n2", "n3", "n4"):
        assert submission.outcome is None
        cluster.shows("FAILED", node=node)
        cluster.tick(6)
    assert submission.outcome == "failed" and "its job 7 is FAILED" in summary(cluster)


@pytest.mark.parametrize(
    ("state", "saved_at", "outcome"),
    [("TIMEOUT", 2**32, None), ("TIMEOUT", 0, "failed"), ("CANCELLED", 2**32, "failed")],
)
def test_only_a_job_that_got_further_before_its_time_was_up_keeps_its_last_attempt(
    cluster, state, saved_at, outcome
):
    cluster.job.attempt = 4
    submission = cluster.begin()
    save_snapshot(cluster, saved_at)
    cluster.shows(state)
    assert submission.outcome == outcome


@pytest.mark.parametrize(
    ("state", "reason", "log"),
    [
        ("OUT_OF_MEMORY", "It ran out of memory", "7.log"),
        ("TIMEOUT", "It ran out of time", "7.log"),
        ("FAILED", "Too small. Add text.", "log"),
    ],
)
def test_the_summary_gives_slurms_reason_or_the_stages(cluster, state, reason, log):
    cluster.begin().slurm_log.touch()
    cluster.job.log[0].write_text("On node1.\nerror: Too small.\nAdd text.\n")
    cluster.shows(state)
    assert f"en: train_glove: {reason}" in summary(cluster)
    assert summary(cluster).endswith(f"/{log}\n") and not cluster.submission.is_last_attempt()


def test_a_job_that_ran_out_of_all_the_memory_there_is_is_not_tried_again(cluster):
    cluster.sizing.site = cluster.sizing.site.model_copy(update={"max_memory_mb": 3000})
    cluster.begin()
    cluster.shows("OUT_OF_MEMORY")
    assert cluster.submission.is_last_attempt()
    assert "with 3000 MB. Raise `cluster.max_memory_mb`" in summary(cluster)
