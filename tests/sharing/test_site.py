import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest

import alcembed
from alcembed.errors import AlcembedError
from alcembed.runtime.files import read_record, sha256_of, write_record
from tests.support.pages import hidden_on_a_phone
from tests.support.sharing import served

pytestmark = pytest.mark.usefixtures("undrawn")


def links(page):
    return re.findall(r'href="([^"#][^"]*)"', Path(page).read_text("utf-8"))


def test_each_address_on_the_site_loads_its_model(results, command):
    shutil.move("results/memos", "results/mes données")
    command("publish")
    pages = list(Path("site").rglob("*.html"))
    assert len(pages) == 5
    for page in pages:
        assert all((page.parent / unquote(to.partition("#")[0])).is_file() for to in links(page))
    addresses = [link for link in links("site/mes données/index.html") if ".zip#sha256=" in link]
    with served(Path("site").resolve()) as (origin, _):
        for address, kind in zip(addresses, ["fasttext", "glove"], strict=True):
            url = f"{origin}/mes%20donn%C3%A9es/{address}"
            own = alcembed.load("results/mes données", kind)
            assert np.array_equal(alcembed.load(url).transform, own.transform)
        assert command("neighbors", url, "law") == command(
            "neighbors", "results/mes données/glove", "law"
        )
        Path("texts.txt").write_text("w1 law w2\n\nw3 law w4\n")
        analysis = ["texts.txt", "-p", "law", "--no-check-language"]
        assert command("analyze", "neighbors", url, *analysis) == command(
            "analyze", "neighbors", "results/mes données/glove", *analysis
        )


def test_a_visitor_finds_an_address_to_paste(results, command, browser):
    command("publish", "en")
    with served(Path().resolve()) as (origin, _), browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{origin}/site/")
        page.click("tbody th a")
        page.click("text=Downloads")
        assert not hidden_on_a_phone(page)
        exec(page.inner_text("#glove pre"), names := {})
        page.click("text=All languages and corpora")
        page.click("text=Downloads")
        assert page.url == f"{origin}/site/en/index.html"
    assert np.array_equal(names["model"].vectors, alcembed.load("results/en/glove").vectors)


def test_the_files_for_r_are_whole_though_the_projects_are_not(results, command):
    vectors = results / "en/glove_vectors_enwiki.txt"
    whole = vectors.read_bytes()
    vectors.write_bytes(whole[:100])
    command("publish", "en")
    site = Path("site/en")
    assert (site / vectors.name).read_bytes() == whole
    exported = alcembed.load("results/en/glove", transform=site / "glove_transform_enwiki_5.rds")
    assert np.array_equal(exported.transform, alcembed.load("results/en/glove").transform)
    listed = [line.split() for line in (site / "SHA256SUMS").read_text().splitlines()]
    assert len(listed) == 6 and all(sha256_of(site / name) == sum_ for sum_, name in listed)


def test_publishing_again_changes_only_what_has_changed(results, command):
    command("publish")
    Path("site/CNAME").write_text("mine")
    kept = Path("site/en/en-glove.zip").stat().st_ino
    assert "en is unchanged" in command("publish", "--licence", "For <members>.")
    assert Path("site/en/en-glove.zip").stat().st_ino == kept
    assert "For &lt;members&gt;." in Path("site/memos/index.html").read_text("utf-8")
    Path("site/en/en-glove.zip").unlink()
    assert "still has memos" in command("publish", "en")
    assert Path("site/en/en-glove.zip").exists() and "memos/report.html" in links("site/index.html")
    shutil.rmtree("site/memos")
    command("publish", "en")
    assert "memos" not in Path("site/index.html").read_text("utf-8")
    assert Path("site/CNAME").read_text() == "mine"


def test_only_finished_models_are_published(results, command):
    (results / "memos/validation.json").unlink()
    with pytest.raises(AlcembedError, match="memos have no report"):
        command("publish", "memos")
    with pytest.raises(AlcembedError, match=r"no model of it\. It has en, memos"):
        command("publish", "it")
    record = results / "en/glove/model.json"
    write_record(record, read_record(record) | {"alc": {"window": 9, "weighting": "log"}})
    with pytest.raises(AlcembedError, match=r"Nothing in results is finished"):
        command("publish")
    shutil.rmtree(record.parent)
    assert "memos is left out" in command("publish")
    assert [path.name for path in Path("site").rglob("*.zip")] == ["en-fasttext.zip"]


@pytest.mark.parametrize(
    ("output", "message"),
    [(".", "would replace"), ("results", "would replace"), ("home", "another site")],
)
def test_the_users_own_files_are_never_replaced(output, message, results, command):
    Path("home").mkdir()
    Path("home/index.html").write_text("mine")
    before = sorted(Path().rglob("*"))
    with pytest.raises(AlcembedError, match=message):
        command("publish", "--output", output)
    assert sorted(Path().rglob("*")) == before
