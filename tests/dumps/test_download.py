import errno
import json
import os
import random
import re
import resource
import socket
import subprocess
import sys
import time
from email.utils import formatdate
from pathlib import Path

import pytest
from typer.testing import CliRunner

from alcembed.cli import build_app
from alcembed.dumps import http, pace
from alcembed.dumps.settings import DownloadSettings, dump_choice
from alcembed.errors import AlcembedError
from tests.support.dump_server import MONTHS, Fault, dump_server

PARTS = [random.Random(seed).randbytes(200_000) for seed in range(3)]
HASH = "a" * 64


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The pauses between attempts, recorded instead of taken."""
    seconds = []
    monkeypatch.setattr(http, "sleep", seconds.append)
    return seconds


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ALCEMBED_CONTACT", "tests@example.org")
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    with dump_server() as server:
        monkeypatch.setenv("ALCEMBED_DUMP_ORIGIN", server.origin)
        server.names = server.publish("mtwiki", PARTS)
        yield server


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


DOWNLOAD = ["download", "--manifest", "manifest.json", "--output", "parts", "--resume", "resume"]


def run(*arguments):
    result = CliRunner().invoke(build_app(), arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def resolve(*arguments):
    run("resolve_dump", "--database", "mtwiki", "--output", "manifest.json", *arguments)
    return json.loads(Path("manifest.json").read_text())


def download(server, *arguments):
    if not Path("manifest.json").exists():
        resolve()
    run(*DOWNLOAD, *arguments)
    assert [Path("parts", name).read_bytes() for name in server.names] == PARTS
    assert sorted(path.name for path in Path().iterdir()) == ["manifest.json", "parts"]


def ranges(server, name):
    return [headers["Range"] for headers in server.requests_for(name)]


def test_latest_is_the_newest_finished_export_with_parts_in_page_order(server):
    server.publish("mtwiki", PARTS, MONTHS[0], finished=False)
    server.publish("mtwiki", PARTS, MONTHS[2])
    manifest = resolve()
    assert (manifest["database"], manifest["date"]) == ("mtwiki", MONTHS[1])
    assert [part["name"] for part in manifest["parts"]] == server.names != sorted(server.names)
    assert resolve("--dump", MONTHS[1].replace("-", "")) == manifest


def test_resolving_again_touches_the_manifest_only_for_a_newer_dump(server):
    resolve()
    os.utime("manifest.json", (0, 0))
    resolve()
    assert Path("manifest.json").stat().st_mtime == 0
    server.publish("mtwiki", PARTS, MONTHS[0])
    assert resolve()["date"] == MONTHS[0]


def test_reads_every_form_of_the_list(server):
    prefix = f"mtwiki-{MONTHS[1]}-"
    names = [prefix + f"{pages}.xml.bz2" for pages in ("p1p6", "p7r9r99", "p7r100r200", "p8p90")]
    listing = f"{HASH.upper()} *{names[2]}\r\n\r\n{HASH}  ./{names[3]}\n{HASH}  _SUCCESS\n"
    listing += f"{HASH}  {names[0]}\n{HASH}  {names[1]}"
    server.files[server.folder("mtwiki") + "SHA256SUMS"] = listing.encode()
    server.files[server.folder("mtwiki")] = " ".join(names).encode()
    assert resolve()["parts"] == [{"name": name, "sha256": HASH} for name in names]


@pytest.mark.parametrize(
    ("listing", "cause"),
    [
        ("<html>Sign in</html>", "no checksum"),
        (f"{HASH}  _SUCCESS\n", "no part"),
        (f"{HASH}  ../../mtwiki-DATE-p1p2.xml.bz2", "unsafe file name"),
        (f"{HASH}  /tmp/mtwiki-DATE-p1p2.xml.bz2", "unsafe file name"),
        (f"{HASH}  -rf $(x) \x1b[2J", "unsafe file name"),
        (f"{HASH}  mtwiki-DATE-p1p2.xml.zst", "not mtwiki-"),
        (f"{HASH}  dewiki-DATE-p1p2.xml.bz2", "not mtwiki-"),
        (f"{HASH}  mtwiki-DATE-p1p2.xml.bz2\n" * 2, "twice"),
        pytest.param("x" * 2_000_000, "bytes long", id="huge"),
    ],
)
def test_unexpected_list_names_the_way_round(server, listing, cause):
    path = server.folder("mtwiki") + "SHA256SUMS"
    server.files[path] = listing.replace("DATE", MONTHS[1]).encode()
    with pytest.raises(AlcembedError, match=f"{cause}.*`dump_files`") as caught:
        resolve()
    assert str(caught.value).isprintable()
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("dump", "cause"),
    [(MONTHS[2], "not finished"), ("2999-01-01", "not finished"), (MONTHS[6], "expire")],
)
def test_pinned_date_that_is_not_there(server, dump, cause):
    server.publish("mtwiki", PARTS, MONTHS[2], finished=False)
    with pytest.raises(AlcembedError, match=f"{cause}.*`dump: latest`.*`dump_files`"):
        resolve("--dump", dump)
    assert not list(Path().iterdir())


def test_site_without_exports(server):
    server.files.clear()
    with pytest.raises(AlcembedError, match=r"layout may have changed.*`dump_files`"):
        resolve()


def test_busy_server_does_not_make_latest_an_older_month(server):
    server.publish("mtwiki", PARTS, MONTHS[0])
    server.fail("SHA256SUMS", Fault(503), Fault(cut_after=70))
    manifest = resolve()
    assert (manifest["date"], len(manifest["parts"])) == (MONTHS[0], 3)


def test_a_list_cut_anywhere_is_an_unfinished_export(server):
    server.publish("mtwiki", PARTS, MONTHS[0])
    path = server.folder("mtwiki", MONTHS[0]) + "SHA256SUMS"
    whole = server.files[path]
    line = whole.index(b"\n") + 1
    for cut in (0, 30, line - 1, line, line + 64, line + 68, 2 * line - 9, len(whole) - 2):
        server.files[path] = whole[:cut]
        assert resolve()["date"] == MONTHS[1], cut
        with pytest.raises(AlcembedError, match=r"not finished.*SHA256SUMS is (empty|cut short)"):
            resolve("--dump", MONTHS[0])


@pytest.mark.parametrize("status", [403, 404])
def test_a_list_cut_on_its_way_is_read_again_without_an_index(server, status):
    line = server.files[server.folder("mtwiki") + "SHA256SUMS"].index(b"\n") + 1
    server.fail("SHA256SUMS", Fault(404), Fault(cut_after=line, no_length=True))
    server.fail("", Fault(status))
    assert [part["name"] for part in resolve()["parts"]] == server.names


def test_only_a_download_without_a_contact_says_how_to_set_it(server, monkeypatch):
    resolve()
    monkeypatch.delenv("ALCEMBED_CONTACT")
    assert "download: {contact: " in run(*DOWNLOAD)
    assert "contact" not in run(*DOWNLOAD, "--contact", "Zoë (me@example.org)\n")
    assert "(Zo%C3%AB %28me@example.org%29)" in server.requests[-1][1]["User-Agent"]


@pytest.mark.parametrize("variable", ["me@example.org", ""])
def test_downloads_on_one_connection_with_a_user_agent(server, monkeypatch, variable):
    monkeypatch.setenv("ALCEMBED_CONTACT", variable)
    option = ("--contact", "overridden" if variable else "me@example.org")
    resolve(*option)
    download(server, *option)
    for _, headers in server.requests:
        assert re.fullmatch(r"alcembed/\S+ \(me@example.org\) httpx/\S+", headers["User-Agent"])
    assert server.most_connections == 1


def test_waits_as_long_as_the_server_asks(server, waits):
    in_a_minute = formatdate(time.time() + 60, usegmt=True)
    server.fail(server.names[0], Fault(429, {"Retry-After": "7"}), Fault(500), Fault(502))
    server.fail(server.names[1], Fault(503, {"Retry-After": in_a_minute}))
    download(server)
    assert waits == [7, 2, 4, pytest.approx(55, abs=6)]


def test_resumes_for_as_long_as_bytes_arrive(server):
    server.fail(server.names[1], *(Fault(cut_after=10_000) for _ in range(15)))
    download(server)
    assert ranges(server, server.names[1]) == [None] + [f"bytes={n}0000-" for n in range(1, 16)]


def test_resumes_after_silence(server, monkeypatch):
    monkeypatch.setattr(http, "SILENCE_SECONDS", 0.5)
    server.fail(server.names[0], Fault(cut_after=500, stall_seconds=30))
    download(server)
    assert ranges(server, server.names[0])[-1] == "bytes=500-"


@pytest.mark.parametrize(
    "fault",
    [{"trickle": "body"}, {"trickle": "body", "no_length": True}, {"trickle": "headers"}],
    ids=str,
)
@pytest.mark.parametrize("asked_for", ["list", "part"])
def test_trickling_server_is_given_up(server, monkeypatch, asked_for, fault):
    if asked_for == "part":
        resolve()
    else:
        server.fail("SHA256SUMS", Fault(404))  # this month's
    monkeypatch.setattr(pace, "WINDOW_SECONDS", 0.2)
    name = server.names[0] if asked_for == "part" else "SHA256SUMS"
    server.fail(name, *(Fault(**fault) for _ in range(http.FEW_ATTEMPTS)))
    with pytest.raises(AlcembedError, match=r"slower than 5 kB/s.*`download.mirror`"):
        download(server)
    monkeypatch.setattr(pace, "WINDOW_SECONDS", 60)
    download(server)


def test_a_few_bytes_for_each_connection_are_no_progress(server):
    server.fail(server.names[0], *(Fault(cut_after=10) for _ in range(50)))
    with pytest.raises(AlcembedError, match="keeps failing"):
        download(server)
    assert len(server.requests_for(server.names[0])) == http.ATTEMPTS


def test_server_that_ignores_ranges(server):
    server.fail(server.names[0], Fault(cut_after=500), Fault(ignore_range=True))
    download(server)
    assert len(server.requests_for(server.names[0])) == 2


def interrupt(server):
    server.fail(server.names[1], Fault(cut_after=500), *[Fault(503)] * (http.ATTEMPTS - 1))
    with pytest.raises(AlcembedError, match=r"keeps failing.*HTTP 503.*again later"):
        download(server)
    assert not Path("parts").exists()
    server.requests.clear()
    return next(path for path in Path("resume").iterdir() if path.stat().st_size == 500)


def test_next_run_fetches_only_what_is_missing(server):
    interrupt(server)
    Path("resume", f"{HASH}.downloading").write_bytes(b"of another dump")
    download(server)
    assert [ranges(server, name) for name in server.names] == [[], ["bytes=500-"], [None]]


@pytest.mark.parametrize(
    "fault",
    [
        Fault(200, {"Content-Type": "text/html; charset=utf-8"}),
        Fault(200, body=b"<html>Sign in</html>" * 100),
        Fault(200, body=b""),
        Fault(206, {"Content-Type": "text/html", "Content-Range": "bytes 500-517/518"}),
        Fault(206, {"Content-Range": "bytes 0-17/18"}),
    ],
    ids=["page", "unlabelled page", "nothing", "range of a page", "another range"],
)
def test_something_else_during_a_resume_keeps_the_partial_file(server, fault):
    partial = interrupt(server)
    server.fail(server.names[1], *[fault] * http.FEW_ATTEMPTS)
    with pytest.raises(AlcembedError, match=r"came in its place.*sign in"):
        download(server)
    assert partial.read_bytes() == PARTS[1][:500]
    download(server)
    assert set(ranges(server, server.names[1])) == {"bytes=500-"}


@pytest.mark.parametrize("damaged", [b"x" * 500, b"x" * 300_000], ids=["short", "long"])
def test_damaged_partial_file_starts_afresh(server, damaged):
    interrupt(server).write_bytes(damaged)
    download(server)
    assert ranges(server, server.names[1]) == [f"bytes={len(damaged)}-", None]


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ([Fault(corrupt=True)] * 2, "wrong SHA-256 hash.*again"),
        ([Fault(404)], "expire.*refresh"),
        ([Fault(403)], "refused.*download.contact"),
        ([Fault(429, {"Retry-After": "86400"})], "HTTP 429.*again later"),
    ],
)
def test_failure_leaves_nothing_that_passes_for_a_part(server, waits, faults, message):
    server.fail(server.names[2], *faults)
    with pytest.raises(AlcembedError, match=message):
        download(server)
    assert not list(Path().rglob("*.bz2"))
    assert not waits
    download(server)


def test_no_network(server, closed_port, monkeypatch, waits):
    resolve()
    monkeypatch.setenv("ALCEMBED_DUMP_ORIGIN", closed_port.replace("//", "//me:secret@"))
    with pytest.raises(AlcembedError, match=r"No connection.*HTTPS_PROXY") as caught:
        download(server)
    assert "secret" not in str(caught.value)
    assert waits == [1, 2]


def test_full_disk(server):
    resolve()
    result = subprocess.run(
        [sys.executable, "-m", "alcembed", *DOWNLOAD],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert re.fullmatch(r"error: The disk of resume is full .* Free some space.*\n", result.stderr)
    assert not Path("parts").exists()
    download(server)
    assert ranges(server, server.names[0]) == [None, "bytes=150000-"]


def test_output_on_another_disk(server, monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    download(server)


def test_parts_come_from_the_mirror_and_hashes_from_the_origin(server):
    with dump_server() as mirror:
        mirror.publish("mtwiki", PARTS)
        download(server, "--mirror", mirror.url)
    assert {path.rpartition("/")[2] for path, _ in server.requests} == {"SHA256SUMS", ""}
    assert [path.rpartition("/")[2] for path, _ in mirror.requests] == server.names


@pytest.mark.parametrize("content", [[], [b"other"] * 3], ids=["behind", "wrong"])
def test_bad_mirror_gives_way_to_the_origin(server, content):
    with dump_server() as mirror:
        mirror.publish("mtwiki", content)
        download(server, "--mirror", mirror.origin)
    assert not mirror.requests_for(server.names[1])


def test_goes_through_the_proxy(server, closed_port, monkeypatch):
    monkeypatch.setenv("ALCEMBED_DUMP_ORIGIN", closed_port)
    monkeypatch.setenv("HTTP_PROXY", server.url)
    download(server)
    assert all(path.startswith(closed_port) for path, _ in server.requests)


def test_variable_overrides_the_origin(server, closed_port):
    assert resolve("--origin", closed_port)["date"] == MONTHS[1]


def test_never_replaces_a_folder_of_other_files(server):
    Path("parts").mkdir()
    Path("parts", "thesis.tex").write_text("mine")
    with pytest.raises(AlcembedError, match="did not write it"):
        download(server)
    assert Path("parts", "thesis.tex").read_text() == "mine"


def test_edited_manifest_is_checked_too(server):
    manifest = resolve()
    manifest["parts"][0]["name"] = "../escape.xml.bz2"
    for text, message in ((json.dumps(manifest), "unsafe"), ("{", "not a dump's manifest")):
        Path("manifest.json").write_text(text)
        with pytest.raises(AlcembedError, match=message):
            download(server)


@pytest.mark.parametrize("text", ["2026-12-01", "20261201", "2026-12", "2026/12/01", 20261201])
def test_spellings_of_a_date(text):
    assert dump_choice(text) == "2026-12-01"


@pytest.mark.parametrize("text", ["2026-12-15", "01/12/2026", "2026-13-01", "newest"])
def test_not_a_dump_date(text):
    with pytest.raises(ValueError, match="first day of a month"):
        dump_choice(text)


@pytest.mark.parametrize("url", ["example.org", "file:///x", "http://h/{db}/", "http://h/{x}"])
def test_not_an_origin(url):
    with pytest.raises(ValueError, match=r"http:// or https://|must hold both"):
        DownloadSettings(origin=url)
