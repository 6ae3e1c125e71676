import os
import shutil
import tempfile
from contextlib import ExitStack, closing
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
def new_project(site, open_folder):
    home = open_folder / "home"
    with ExitStack() as projects:

        def new_project():
            folder = Path(tempfile.mkdtemp(prefix="my clöne 100% ", dir=home))
            return projects.enter_context(closing(Project(site, home, folder)))

        yield new_project


@pytest.fixture
def project(new_project):
    return new_project()
