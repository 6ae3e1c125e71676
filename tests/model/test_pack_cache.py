import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import pytest

from alcembed.errors import AlcembedError
from alcembed.model.pack import checksum_list, write_pack
from alcembed.model.pack_address import pinned
from alcembed.model.pack_cache import local_model
from alcembed.runtime.files import sha256_of
from tests.support.sharing import served

FILES = {"glove/model.json": b"{}", "glove/vectors.npy": bytes(range(256)) * 40}


@pytest.fixture
def pack(tmp_path, monkeypatch):
    monkeypatch.setenv("ALCEMBED_PACK_CACHE", str(tmp_path / "cache"))
    write_pack(tmp_path / "web/it.zip", FILES, {})
    return tmp_path / "web/it.zip"


def cached(pack):
    return list(pack.parents[1].glob("cache/*"))


def zip_up(path, files, listed=None):
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    with ZipFile(path, "w") as archive:
        for name, content in (files | {"SHA256SUMS": listed or checksum_list(checksums)}).items():
            archive.writestr(name, content)


def test_an_address_is_fetched_once_with_progress(pack, capsys):
    with served(pack.parent) as (origin, asked):
        address = f"{origin.replace('//', '//me:password@')}/it.zip?key=password"
        folder = local_model(address)
    assert local_model(address, "GloVe") == folder and len(asked) == 1
    assert (folder / "vectors.npy").read_bytes() == FILES["glove/vectors.npy"]
    said = capsys.readouterr().err
    assert "download: 100%" in said and "password" not in said + str(folder)
    assert cached(pack) == [folder.parent] and not list(folder.parent.rglob("*.zip"))


def test_a_pinned_address_gives_that_pack_or_none(pack):
    with served(pack.parent) as (origin, _):
        address = pinned(f"{origin}/it.zip", sha256_of(pack))
        write_pack(pack, FILES | {"glove/vectors.npy": b"new"}, {})
        with pytest.raises(AlcembedError, match="does not have the checksum in its address"):
            local_model(address)
        with pytest.raises(AlcembedError, match="cut short or mistyped"):
            local_model(address[:-1])
        folder = local_model(pinned(f"{origin}/it.zip", sha256_of(pack)))
    assert (folder / "vectors.npy").read_bytes() == b"new"


@pytest.mark.parametrize(
    ("path", "message"),
    [("de.zip", "HTTP 404"), ("it.zip?cut", "Could not fetch"), ("", "not a pack")],
)
def test_a_failed_download_leaves_nothing(path, message, pack):
    with served(pack.parent) as (origin, _), pytest.raises(AlcembedError, match=message):
        local_model(f"{origin}/{path}")
    assert not cached(pack)


def test_a_file_is_known_by_its_content_and_lost_files_come_back(pack):
    first = local_model(pack)
    (first / "vectors.npy").unlink()
    assert (local_model(pack) / "vectors.npy").exists()
    write_pack(pack, FILES | {"glove/vectors.npy": b"new"}, {})
    assert (local_model(pack) / "vectors.npy").read_bytes() == b"new"


def test_many_jobs_may_load_one_pack_at_once(pack):
    with ThreadPoolExecutor(8) as pool:
        [folder] = set(pool.map(local_model, [pack] * 8))
    assert cached(pack) == [folder.parent]


def test_a_pack_that_was_unzipped_and_zipped_again_opens(pack, tmp_path):
    shutil.unpack_archive(pack, tmp_path / "again/it")
    (tmp_path / "again/it/.DS_Store").touch()
    again = Path(shutil.make_archive(tmp_path / "copy", "zip", tmp_path / "again"))
    assert (local_model(again.rename(tmp_path / "IT.ZIP")) / "model.json").exists()


@pytest.mark.parametrize("name", ["../../out", "glove/../../../out", "{tmp}/out", r"..\..\out"])
def test_no_name_leaves_the_folder(name, pack, tmp_path):
    zip_up(pack, FILES | {name.format(tmp=tmp_path): b"x"})
    with pytest.raises(AlcembedError, match="plain name"):
        local_model(pack)
    assert not list(tmp_path.rglob("*out")) and not cached(pack)


def test_a_damaged_pack_is_refused(pack):
    whole = pack.read_bytes()
    with ZipFile(pack) as archive:
        listed = archive.read("SHA256SUMS")
    for damage, message in [
        (lambda: pack.write_bytes(whole[:-30]), "cut short"),
        (lambda: pack.write_bytes(whole.replace(bytes(range(9)), bytes(9))), "damaged"),
        (lambda: zip_up(pack, FILES | {"glove/vectors.npy": b""}, listed), "its checksum"),
        (lambda: zip_up(pack, {"glove/model.json": b"{}"}, listed), r"vectors\.npy"),
        (lambda: ZipFile(pack, "w").close(), "has no SHA256SUMS"),
    ]:
        damage()
        with pytest.raises(AlcembedError, match=message):
            local_model(pack)
        assert not cached(pack)


def test_a_pack_that_cannot_fit_says_where_else_to_put_it(pack, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=100))
    with pytest.raises(AlcembedError, match=r"it needs .* set ALCEMBED_PACK_CACHE"):
        local_model(pack)
