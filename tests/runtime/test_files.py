import os
from pathlib import Path

import pytest

from alcembed.corpus.encoded import EncodedCorpus
from alcembed.errors import AlcembedError
from alcembed.model.folder import open_vectors
from alcembed.runtime.files import atomic, atomic_folder
from alcembed.training.glove.cells import Cooccurrences


@pytest.mark.parametrize("write", [atomic, atomic_folder])
def test_a_users_folder_is_never_replaced(tmp_path, write):
    (tmp_path / "thesis.docx").touch()
    with pytest.raises(AlcembedError, match="Name a"), write(tmp_path):
        pass
    assert (tmp_path / "thesis.docx").exists()


def test_a_pipe_or_device_is_never_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(AlcembedError, match="device"), atomic(tmp_path / "pipe"):
        pass


def test_our_own_folder_is_replaced_only_by_a_whole_one(tmp_path):
    def write(name, fail=False):
        with atomic_folder(tmp_path / "out") as folder:
            (folder / name).touch()
            if fail:
                raise KeyboardInterrupt

    write("first")
    write("second")
    with pytest.raises(KeyboardInterrupt):
        write("third", fail=True)
    assert [path.relative_to(tmp_path) for path in tmp_path.glob("*/[!.]*")] == [Path("out/second")]


@pytest.mark.parametrize("open_folder", [EncodedCorpus.open, Cooccurrences.open, open_vectors])
def test_another_stages_folder_is_named_as_such(tmp_path, open_folder):
    with pytest.raises(AlcembedError, match="Give the folder that"):
        open_folder(tmp_path)


def test_a_file_that_the_user_put_in_our_folder_is_never_lost(tmp_path):
    with atomic_folder(tmp_path / "out") as folder:
        (folder / "ours").touch()
    (tmp_path / "out/notes.txt").touch()
    with (
        pytest.raises(AlcembedError, match="would be lost"),
        atomic_folder(tmp_path / "out"),
    ):
        pass
    assert (tmp_path / "out/notes.txt").exists()


@pytest.mark.parametrize("write", [atomic, atomic_folder])
def test_content_is_flushed_before_it_gets_its_name(tmp_path, monkeypatch, write):
    flushed = {}
    monkeypatch.setattr(
        os,
        "fsync",
        lambda file: flushed.update({os.fstat(file).st_ino: (tmp_path / "out").exists()}),
    )
    with write(tmp_path / "out") as scratch:
        file = scratch / "part" if scratch.is_dir() else scratch
        file.write_text("content")
        inode = file.stat().st_ino
    assert (flushed[inode], flushed[tmp_path.stat().st_ino]) == (False, True)
