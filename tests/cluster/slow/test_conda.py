"""`--sdm conda`, which builds the environment from conda-forge and PyPI."""

import os
import re
import shutil
from pathlib import Path

from tests.cluster.site import NEWS_CONFIG

WAY_TO_THE_PACKAGES = re.compile(r"CONDARC|PIP_\w+|SSL_CERT_\w+|\w+_CA_BUNDLE|\w+_proxy", re.I)


def test_every_stage_runs_in_its_conda_environment(site, project):
    conda = shutil.which("conda")
    assert conda, "Put conda on PATH, in a folder that every user may read."
    project.environment["PATH"] += f":{Path(conda).parent}"
    project.environment |= {k: v for k, v in os.environ.items() if WAY_TO_THE_PACKAGES.fullmatch(k)}
    project.configure(NEWS_CONFIG, {"models": ["fasttext", "glove"]})
    environments = Path(project.environment["HOME"], "environments")
    flags = ("--sdm", "conda", "--conda-prefix", environments, "--slurm-keep-successful-logs")
    assert project.run(*flags) == 0

    assert (project.folder / "results/news/report.html").exists()
    logs = [path.read_text() for path in project.folder.glob(".snakemake/slurm_logs/**/*.log")]
    assert len(logs) == len(project.jobs()) > 10
    assert all("Activating conda environment" in log for log in logs)
    # The kernels were compiled by the environment's Python, whose version is not the system's.
    assert list(environments.parent.glob(".cache/alcembed/**/*.py312.nbi"))
