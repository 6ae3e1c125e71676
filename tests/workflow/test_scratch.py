import shutil

import pytest

from alcembed.errors import AlcembedError
from alcembed.workflow.scratch import SCRATCH, place_scratch


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DISK", str(tmp_path / "first"))


def test_temporary_files_follow_the_setting(tmp_path):
    (SCRATCH / "mt").mkdir(parents=True)
    (SCRATCH / "mt" / "part").write_text("half a dump")
    for setting, home in [("$DISK", "first"), ("second", "second"), (None, "work")]:
        place_scratch(setting)
        assert (SCRATCH / "mt" / "part").read_text() == "half a dump"
        assert (SCRATCH / "mt").resolve().is_relative_to(tmp_path / home)
    assert not list(tmp_path.glob("first/*")) and not list(tmp_path.glob("second/*"))


def test_a_purged_scratch_disk_is_set_up_again(tmp_path):
    place_scratch("$DISK")
    shutil.rmtree(tmp_path / "first")
    place_scratch("$DISK")
    assert SCRATCH.is_dir()


def test_a_copied_project_leaves_the_originals_files_alone(tmp_path, monkeypatch):
    place_scratch("$DISK")
    (SCRATCH / "mt").mkdir()
    shutil.copytree("work", "copy/work", symlinks=True)
    monkeypatch.chdir("copy")
    place_scratch("$DISK")
    assert (tmp_path / SCRATCH / "mt").is_dir() and not (SCRATCH / "mt").exists()


def test_an_unset_variable_is_an_error():
    with pytest.raises(AlcembedError, match="not set"):
        place_scratch("$NO_SUCH_DISK/me")


def test_a_link_of_the_users_is_never_replaced(tmp_path):
    (tmp_path / "mine").mkdir()
    SCRATCH.parent.mkdir()
    SCRATCH.symlink_to(tmp_path / "mine")
    place_scratch(None)
    with pytest.raises(AlcembedError, match="a link of yours"):
        place_scratch("$DISK")
    assert SCRATCH.readlink() == tmp_path / "mine"
