import os
from pathlib import Path

import pytest

pytest_plugins = ["tests.support.projects"]


@pytest.fixture(scope="session")
def data():
    """The folder of real data from elsewhere, which the repository does not hold."""
    folder = os.environ.get("ALCEMBED_TEST_DATA")
    if not folder:
        pytest.skip("ALCEMBED_TEST_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session", autouse=True)
def no_real_downloads():
    """A test that forgets to start its own server must not reach Wikimedia."""
    os.environ["ALCEMBED_DUMP_ORIGIN"] = "http://127.0.0.1:9/{db}/{date}/"
