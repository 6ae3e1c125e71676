"""Fixtures: one tiny project, as today's code and as 0.1.0 finish it."""

import shutil
from pathlib import Path

import pytest

from tests.support.dump_server import dump_server
from tests.support.workflow import run, tiny_dump, write_tiny_project

# What version 0.1.0 made of `write_tiny_project` and `tiny_dump`.
RELEASED = Path(__file__).parents[1] / "workflow/reruns/released" / "0.1.0.tar.xz"


@pytest.fixture(scope="session")
def tiny_server():
    with dump_server() as server:
        server.publish("mtwiki", [tiny_dump()])
        yield server


@pytest.fixture(scope="session")
def finished(tmp_path_factory, tiny_server):
    folder = tmp_path_factory.mktemp("a projéct")
    write_tiny_project(folder)
    run(folder, server=tiny_server)
    return folder


@pytest.fixture
def project(finished, tmp_path, monkeypatch):
    """The current folder: a copy with new time stamps, as `cp -r` makes it."""
    copy = shutil.copytree(finished, tmp_path / "copy", copy_function=shutil.copyfile)
    monkeypatch.chdir(copy)
    return copy


@pytest.fixture
def old_project(tmp_path, monkeypatch):
    shutil.unpack_archive(RELEASED, tmp_path / "old", filter="data")
    monkeypatch.chdir(tmp_path / "old")
    return tmp_path / "old"


@pytest.fixture(params=["project", "old_project"])
def any_project(request):
    return request.getfixturevalue(request.param)
