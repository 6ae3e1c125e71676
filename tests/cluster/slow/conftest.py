import pytest

from tests.cluster.site import USER, running_site


@pytest.fixture(scope="session")
def site(open_folder):
    with running_site(open_folder / "accounted", port=16827, accounting=True) as site:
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
