import bz2
import gzip
import hashlib
import json
import lzma
import re

import pytest

from alcembed.dumps import dump_files
from alcembed.dumps import extract as stage
from alcembed.dumps import page_batches as batches
from alcembed.dumps.extract import extract
from alcembed.errors import AlcembedError
from alcembed.runtime import shards
from alcembed.text.document_ends import read_document_ends
from tests.support.dump_xml import FOOTER, HEADER, dump, numbered_pages, numbered_text, page

PAGES = numbered_pages(range(600))
XML = dump(PAGES)


def multistream(*parts):
    return b"".join(bz2.compress(part.encode(), 1) for part in parts)


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(dump_files, "BLOCK_BYTES", 1 << 18)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(stage, "_MIN_PARALLEL_MEGABYTES", 0)

    def text_and_counts(content, language="en", **options):
        (tmp_path / "wiki.dump").write_bytes(content)
        counts = extract([tmp_path / "wiki.dump"], language, tmp_path / "text.txt", **options)
        return (tmp_path / "text.txt").read_text("utf-8"), counts

    return text_and_counts


FORMATS = {
    "plain": XML,
    "bz2": bz2.compress(XML, 1),
    "multistream": multistream(HEADER, "".join(PAGES[:100]), "".join(PAGES[100:]), FOOTER),
    "gz": gzip.compress(XML),
    "xz": lzma.compress(XML, preset=0),
    "windows": b'\xef\xbb\xbf<?xml version="1.0"?>\r\n' + XML.replace(b"\n", b"\r\n"),
}


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_text(run, name, threads):
    assert run(FORMATS[name], threads=threads)[0] == numbered_text(range(600))


def test_dropped_pages_are_counted_by_reason(run, tmp_path):
    bare = "<page><title>T</title><ns>0</ns><revision>{}</revision></page>".format
    xml = dump(
        [
            page("Kept", "One.[[Shelf:X]]\n\nTwo."),
            page("Talk:Kept", "Chatter.", namespace=1),
            page("Moved", "#REDIRECT [[Kept]]", extra='<redirect title="Kept" />'),
            page("Unmarked", "#WEITERLEITUNG [[Kept]]"),
            page("List", "* An item"),
            bare('<text bytes="0" />'),
            bare('<text deleted="deleted" />'),
            bare("<model>json</model><text>Some words</text>"),
        ]
    )
    assert run(xml, "DE", record=tmp_path / "text.json")[0] == "One.\nTwo.\n"
    assert json.loads((tmp_path / "text.json").read_text()) == {
        "pages": 8,
        "articles": 1,
        "paragraphs": 2,
        "dropped": {
            "empty": 1,
            "hidden_text": 1,
            "no_prose": 1,
            "not_wikitext": 1,
            "other_namespace": 1,
            "redirect": 2,
        },
        "files": [
            {"name": "wiki.dump", "bytes": len(xml), "sha256": hashlib.sha256(xml).hexdigest()}
        ],
    }


def test_an_old_schema_tells_namespaces_by_title(run):
    xml = dump([page("Talk:A", "Chatter."), page("Orbit: A Novel", "Prose.")])
    assert run(re.sub(rb"<ns>0</ns>", b"", xml))[0] == "Prose.\n"


def test_only_the_main_slot_of_the_last_revision_counts(run):
    xml = (
        "<page><title>T</title><ns>0</ns><revision><text>Old.</text></revision><revision>"
        "<content><model>json</model><text>Slot.</text></content><text>New.</text></revision></page>"
    )
    assert run(dump([xml]))[0] == "New.\n"


def test_a_dump_without_pages_gives_no_text(run):
    assert run(dump([])) == ("", {"pages": 0, "articles": 0, "paragraphs": 0, "dropped": {}})


@pytest.mark.parametrize(
    "character",
    [
        *(c.encode(errors="surrogatepass") for c in "\uffff\ufffe\ud800\0\1\2\3\v\f\x1b"),
        *(b"&#0;", b"&#8;", b"&#xFFFF;", b"&#55357;", b"&#x110000;"),
    ],
    ids=repr,
)
def test_a_character_that_xml_forbids_becomes_a_space_and_is_counted(run, capfd, character):
    odd = [page("A", "One@two."), page("B@", "Three~."), page("C", "Four.", extra="<id>@</id>")]
    xml = dump([PAGES[0], *odd, PAGES[1]]).replace(b"Shelf", b"Shelf@")
    text, counts = run(xml.replace(b"@", character).replace(b"~", b"&#233;&#xE9;"))
    assert text == "Page 0 é.\nOne two.\nThreeéé.\nFour.\nPage 1 é.\n"
    assert (counts["articles"], counts["mended"]) == (5, 3)
    assert "became spaces in 3 page(s)" in capfd.readouterr().err


BOMB = b'<!DOCTYPE m [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>'
FAULTS = {
    "cut plain": (XML[:300_000], "truncated"),
    "cut bz2": (FORMATS["bz2"][:-20], "cut short or damaged"),
    "cut gz": (FORMATS["gz"][:-20], "cut short or damaged"),
    "cut between streams": (multistream(HEADER, "".join(PAGES[:100])), "truncated"),
    "flipped bit": (FORMATS["bz2"][:11] + b"\0\0" + FORMATS["bz2"][13:], "damaged"),
    "page without its end": (XML.replace(b"</page>", b"", 1), "malformed"),
    "page without its start": (XML.replace(b"<page>", b"", 1), "malformed"),
    "last page unfinished": (dump([*PAGES[:2], "<page><title>"]), "malformed"),
    "two dumps in one file": (XML + XML, "malformed"),
    "text after the end": (XML + b"more", "malformed"),
    "not UTF-8": (XML.replace("é".encode(), b"\xe9"), "malformed"),
    "hole of zeros": (XML[:5000] + bytes(4096) + XML[9096:], "malformed"),
    "unknown entity": (XML.replace(b"Page", b"&b;"), "malformed"),
    "entity bomb": (BOMB + XML.replace(b"Page", b"&b;"), "DOCTYPE"),
    "late entity bomb": (b"<!-- <mediawiki -->" + b" " * 300_000 + BOMB + XML, "DOCTYPE"),
    "empty": (b"", "not a MediaWiki"),
    "web page": (b"<!DOCTYPE html><html>404</html>", "not a MediaWiki"),
}


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("name", FAULTS)
def test_a_bad_dump_is_named_and_leaves_no_output(run, tmp_path, name, threads):
    content, cause = FAULTS[name]
    with pytest.raises(AlcembedError, match=f"wiki.dump .*{cause}"):
        run(content, threads=threads, record=tmp_path / "text.json")
    assert [path.name for path in tmp_path.iterdir()] == ["wiki.dump"]


def test_a_page_past_the_size_limit_is_refused(run, monkeypatch):
    monkeypatch.setattr(batches, "MAX_PAGE_BYTES", 1 << 20)
    with pytest.raises(AlcembedError, match="page of over 1 MiB"):
        run(dump([page("Huge", "word " * 300_000)]))


def test_a_page_with_millions_of_marks_is_refused(run):
    with pytest.raises(AlcembedError, match="more markup than Wikipedia allows"):
        run(dump([page("Huge", "<!--" + "-a" * 12_000_000)]))


@pytest.fixture
def parts(tmp_path):
    folder = tmp_path / "parts"
    folder.mkdir()
    (folder / "w-p9p600.xml").write_bytes(XML)
    (folder / "w-p10.xml-p10p11.gz").write_bytes(
        gzip.compress(dump(numbered_pages(range(600, 1200))))
    )
    (folder / "SHA256SUMS").write_text("not a dump")
    (folder / "w-multistream-index.txt.bz2").write_text("not a dump")
    return folder


def test_a_folder_is_read_in_numeric_order(parts, capfd):
    extract([parts], "en")
    assert capfd.readouterr().out == numbered_text(range(1200))


def test_a_dump_beside_its_copy_is_refused(parts):
    (parts / "w-p9p600.xml.gz").write_bytes(FORMATS["gz"])
    with pytest.raises(AlcembedError, match="repeats the other"):
        extract([parts], "en")


@pytest.mark.parametrize("stop", range(1, 6))
def test_a_resumed_run_redoes_nothing_and_equals_a_whole_one(parts, tmp_path, monkeypatch, stop):
    monkeypatch.setattr(shards, "SECONDS_BETWEEN_COMMITS", 0)
    extract_batch, done = stage.extract_batch, []

    def interrupted_once(language, batch):
        done.append((batch.path, batch.end))
        if len(done) == stop + 1:
            raise KeyboardInterrupt
        return extract_batch(language, batch)

    monkeypatch.setattr(stage, "extract_batch", interrupted_once)
    output, resume = tmp_path / "text.txt", tmp_path / "resume"
    with pytest.raises(KeyboardInterrupt):
        extract([parts], "en", output, resume=resume, ends=tmp_path / "ends")
    counts = extract([parts], "en", output, resume=resume, ends=tmp_path / "ends")
    assert list(read_document_ends(tmp_path / "ends")) == list(range(1, 1201))
    assert not resume.exists()
    assert output.read_text("utf-8") == numbered_text(range(1200))
    assert counts["pages"] == counts["paragraphs"] == 1200
    assert len(done) == len(set(done)) + 1


def test_mistaken_arguments_are_named_and_harm_nothing(parts, tmp_path):
    first = parts / "w-p9p600.xml"
    for cause, arguments in {
        "Did you mean `de`": ([first], "German"),
        "does not exist": ([tmp_path / "missing.xml"], "en"),
        "holds no dump": ([tmp_path], "en"),
        "w-p9p600.xml cannot be replaced": ([parts], "en", first),
        "parts cannot be replaced": ([first], "en", parts),
        "its own file": ([first], "en", tmp_path / "a", tmp_path / "a"),
        "needs --output": ([first], "en", None, None, tmp_path / "resume"),
    }.items():
        with pytest.raises(AlcembedError, match=cause):
            extract(*arguments)
    assert first.read_bytes() == XML


@pytest.mark.parametrize(
    ("language", "articles"),
    [
        ("aa", 1),
        ("bn", 380),
        ("csb", 5521),
        ("en", 215),
        ("it", 608),
        ("ja", 189),
        ("tn", 776),
        ("zh", 23),
    ],
)
def test_real_dumps(data, tmp_path, language, articles):
    counts = extract(list(data.glob(f"dumps/{language}wiki-*")), language, tmp_path / "text.txt")
    dropped = counts["dropped"]
    assert counts["articles"] + dropped.get("no_prose", 0) + dropped.get("empty", 0) == articles
    assert markup_in((tmp_path / "text.txt").read_text("utf-8")) == []


def test_real_pages_in_many_languages(data, capfd):
    for path in data.glob("minidumps/*"):
        counts = extract([path], path.name.partition(".")[0])
        assert counts["articles"] or counts["dropped"] == {"redirect": 1}, path.name
        assert markup_in(capfd.readouterr().out) == [], path.name


def markup_in(text):
    return re.findall(r"\[\[|\]\]|\{\{|\}\}|-\{|\{\||</?ref|<br|&nbsp;|\dpx|colspan|__[A-Z]", text)
