import os

import pytest

from alcembed.runtime import shards
from alcembed.runtime.files import saved_progress
from alcembed.runtime.shards import sharded_output


@pytest.fixture
def attempt(tmp_path, monkeypatch):
    """Write the shards a to d, or fail after `stop`. Returns the shard that it started with."""
    monkeypatch.setattr(shards, "SECONDS_BETWEEN_COMMITS", 0)
    source = tmp_path / "input"
    source.write_text("input")

    def run(stop=None, setting=1):
        with sharded_output(tmp_path / "out", tmp_path / "r", [source], {"s": setting}) as output:
            first = output.state.get("next", 0)
            for number in range(first, 4):
                if number == stop:
                    raise KeyboardInterrupt
                output.append(b"abcd"[number : number + 1], {"next": number + 1})
        assert (tmp_path / "out").read_bytes() == b"abcd"
        return first

    with pytest.raises(KeyboardInterrupt):
        run(stop=2)
    return run


def test_resumes_after_the_last_commit(attempt, tmp_path):
    assert not (tmp_path / "out").exists()
    with saved_progress(tmp_path / "r", "shards").open("ab") as file:
        file.write(b"half a shard")
    assert attempt() == 2
    assert not (tmp_path / "r").exists()


def test_other_settings_start_afresh(attempt):
    assert attempt(setting=2) == 0


def test_progress_of_other_code_starts_afresh(attempt, monkeypatch):
    monkeypatch.setattr(shards, "code_fingerprint", lambda: "an upgrade")
    assert attempt() == 0


def test_changed_input_starts_afresh(attempt, tmp_path):
    os.utime(tmp_path / "input", (1, 1))
    assert attempt() == 0


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("shards", lambda data: b"aX"),
        ("shards", lambda data: b"a"),
        ("shards.json", lambda data: data[:20]),
        ("shards.json", lambda data: b"[]"),
        ("shards.json", lambda data: data.replace(b'"next": 2', b'"next": 3')),
    ],
)
def test_damaged_state_starts_afresh(attempt, tmp_path, name, damage):
    path = saved_progress(tmp_path / "r", name)
    path.write_bytes(damage(path.read_bytes()))
    assert attempt() == 0


def test_other_files_in_the_folder_survive(attempt, tmp_path):
    (tmp_path / "r/shards").write_text("mine")
    attempt()
    assert [path.read_text() for path in (tmp_path / "r").iterdir()] == ["mine"]
