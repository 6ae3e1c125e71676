import subprocess
import sys

import pytest

from alcembed.errors import AlcembedError
from alcembed.workflow import project
from alcembed.workflow.demo import demo
from tests.support.workflow import run


def test_init_makes_a_project_that_plans_a_cluster_run(tmp_path):
    folder = tmp_path / "new é"
    subprocess.run([sys.executable, "-m", "alcembed", "init", folder], check=True)
    assert "results/mt/report.html" in run(folder, "-n", "--profile", "slurm")


def test_neither_init_nor_the_demo_overwrites_a_config(tmp_path):
    project.init(tmp_path)
    (tmp_path / project.CONFIG_FILE).write_text("mine")
    for command in (project.init, demo):
        with pytest.raises(AlcembedError, match="a new folder"):
            command(tmp_path)
    assert (tmp_path / project.CONFIG_FILE).read_text() == "mine"


def test_a_run_takes_all_cores_unless_told_otherwise():
    assert "all" in project.snakemake_command(["-n"])
    assert "all" not in project.snakemake_command(["--profile", "slurm"])


def test_without_snakemake_a_workflow_command_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "snakemake", None)
    with pytest.raises(AlcembedError, match=r"\.\[workflow\]"):
        project.snakemake_command([])
