import os
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.cluster.site import FIRST_PORT, USER, Project, running_site


@pytest.fixture(scope="session")
def open_folder():
    """The cluster's user can enter it, unlike pytest's own."""
    if "SLURM_TEST_DIR" not in os.environ:
        pytest.skip("`make test-cluster` runs these, as root")
    home = Path(os.environ["SLURM_TEST_DIR"], "home")
    home.mkdir(parents=True, exist_ok=True)
    shutil.chown(home, USER.pw_uid)
    return home.parent


@pytest.fixture(scope="session")
def site(open_folder):
    with running_site(open_folder / "plain", port=FIRST_PORT, accounting=False) as site:
        yield site


@pytest.fixture
def project(site, open_folder):
    home = open_folder / "home"
    folder = Path(tempfile.mkdtemp(prefix="my clöne 100% ", dir=home))
    with closing(Project(site, home, folder)) as project:
        yield project
