import os
import subprocess
import sys
from unittest.mock import create_autospec

import pytest
from snakemake.api import Workflow
from snakemake.jobs import Job

from alcembed.errors import AlcembedError
from alcembed.installation import workflow_root
from alcembed.workflow.slurm import commands
from alcembed.workflow.slurm.executor import Executor
from alcembed.workflow.slurm.requirements import require_plain_paths
from tests.support.workflow import NEWS, run, write_config

PROFILE = ("--profile", str(workflow_root() / "profiles/slurm"))
CONFIG = {"corpora": {"news": {"language": "en", "files": str(NEWS)}}}


def test_a_missing_part_of_snakemake_is_an_error(monkeypatch):
    executor = create_autospec(Executor, instance=True, run_uuid="run", slurm_logdir="logs")
    executor.workflow = create_autospec(Workflow, instance=True, executor_settings="any")
    Executor.check_parts(executor)
    monkeypatch.setattr(Job, "attempt", property(Job.attempt.fget))
    with pytest.raises(AlcembedError, match=r"no `attempt\.fset`"):
        Executor.check_parts(executor)


def test_snakemakes_own_executor_is_refused_with_the_remedy(answer, tmp_path):
    write_config(tmp_path, CONFIG)
    said = run(tmp_path, "tokens", *PROFILE, "--executor", "slurm", fails=True)
    assert "set `executor: alcembed-slurm`" in said and not answer.calls("sbatch")


def test_the_slurm_plugins_options_reach_sbatch_and_its_refusal_the_summary(answer, tmp_path):
    write_config(tmp_path, CONFIG, {"cluster": {"account": "lab"}})
    answer("sbatch", "sbatch: error: Invalid qos specification", 1)
    answer("squeue", "")
    said = run(tmp_path, "tokens", *PROFILE, "--slurm-qos", "fast", fails=True)
    (call,) = answer.calls("sbatch")
    assert all(part in call for part in ("--qos=fast", "--no-requeue", "-A lab"))
    assert 'news: collect: sbatch said: "sbatch: error: Invalid qos specification"' in said


def test_snakemake_still_starts_where_the_slurm_plugin_is_missing():
    script = (
        "import sys; sys.modules['snakemake_executor_plugin_slurm'] = None\n"
        "import snakemake_executor_plugin_alcembed_slurm as plugin\n"
        "plugin.Executor(None, None)"
    )
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert "line 3" in said and 'pip install "alcembed[workflow]"' in said


def test_inside_a_job_only_the_way_to_the_cluster_is_kept(monkeypatch):
    inside = {"SLURM_JOB_ID": "1", "SLURM_MEM_PER_NODE": "2000", "SLURM_CONF": "/a", "HOME": "/b"}
    monkeypatch.setattr(os, "environ", inside)
    commands.leave_own_job()
    assert list(os.environ) == ["SLURM_CONF", "HOME"]


def test_paths_that_snakemake_would_garble_are_refused():
    require_plain_paths("/home/é/python", ["/a b/$c", "d'Italia.csv"])
    for python, path in [("/a b/python", "a"), ("/python", "it's $a")]:
        with pytest.raises(AlcembedError):
            require_plain_paths(python, [path])
