import getpass

import pytest

from alcembed.errors import AlcembedError
from alcembed.workflow.sizing import Request
from alcembed.workflow.slurm.commands import QueuedJob
from alcembed.workflow.slurm.limits import Partitions, minutes_of


@pytest.mark.parametrize(
    ("limit", "minutes"),
    [("UNLIMITED", None), ("30:00", 30), ("4:00:00", 240), ("1-12:30:00", 2190)],
)
def test_time_limits(limit, minutes):
    assert minutes_of(limit) == minutes


@pytest.mark.parametrize(
    ("name", "largest"),
    [
        (None, {"threads": 64, "mem_mb": 64000, "minutes": 240}),
        ("short,long", {"threads": 64, "mem_mb": 200000, "minutes": 2880}),
        ("shared", {"threads": 4, "mem_mb": 8000}),
    ],
)
def test_the_largest_job_is_within_the_nodes_and_the_partitions_rules(answer, name, largest):
    partitions = Partitions()
    assert partitions.largest(partitions.require(name)) == largest


def test_a_job_must_fit_one_partition_in_all_respects(answer):
    assert Partitions().hold("shared,short", Request(4, 8000, 9999))
    assert not Partitions().hold("shared,short", Request(8, 8000, 9999))


def test_an_unknown_partition_gets_the_choices(answer, monkeypatch):
    monkeypatch.setenv("SBATCH_PARTITION", "long")
    assert Partitions().require(None) == "long"
    with pytest.raises(AlcembedError, match=r"no partition `lnog`.*long, shared, short"):
        Partitions().require("lnog")


def test_the_accountings_limits_are_the_lowest_that_bind_this_user(answer):
    rows = f"||cpu=48,mem=62.50G||\n{getpass.getuser()}|12:00:00||cpu=24,gres/gpu=1|\n"
    answer("sacctmgr", rows + "somebody-else|||\n")
    partitions, job = Partitions(), QueuedJob("7", "PENDING", "long", "normal", "lab", "", "")
    assert partitions.by_accounting(job) == {"threads": 24, "mem_mb": 64000, "minutes": 720}
    partitions.by_accounting(job)
    assert len(answer.calls("sacctmgr")) == 2 and "name=normal,slow" in answer.calls("sacctmgr")[1]
