import pytest

from tests.cluster.site import FIRST_PORT, USER, running_site


@pytest.fixture(scope="session")
def site(open_folder):
    with running_site(open_folder / "accounted", port=FIRST_PORT + 10, accounting=True) as site:
        site.admin("sacctmgr", "-i", "add", "account", "lab")
        site.admin(
            "sacctmgr",
            "-i",
            "add",
            "user",
            USER.pw_name,
            "account=lab",
            "qos=normal",
            "DefaultQOS=normal",
        )
        yield site
