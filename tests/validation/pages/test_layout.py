"""Every kind of page, with long names and large figures, on a phone and on paper."""

import re
from pathlib import Path

import pytest

from alcembed.languages import LANGUAGES
from alcembed.runtime.files import read_record, write_record
from alcembed.validation.pages.write import index, report, sweep_page
from tests.support.pages import hidden_at, hidden_on_a_phone, hidden_on_paper

VERSION_1 = Path(__file__).parents[1] / "released/version_1.json"
LONG = "Donaudampfschifffahrtsgesellschaftskapitän"
TERMS = (
    *("token", "type", "ALC", "instance", "embedding", "recognise", "estimator", "positional"),
    *("neighbour", "boilerplate", "margin", "self-retrieval", "cosine", "held-out", "shipped A"),
    *("context mean", "min count", "loss", "Spearman"),
)


@pytest.fixture(scope="module")
def pages(validation, tested_validation, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    scores = read_record(validation)["scores"]
    scores["fasttext"][0]["file"] = f"{LONG}.tsv"
    record = read_record(tested_validation) | {"scores": scores, "database": LONG}
    record["corpus"] |= {"tokens": 2_987_654_321, "words": 1_234_567}
    for model in record["verdict"]["models"].values():
        model["checks"]["tokens"]["value"] = record["corpus"]["tokens"]
    for entry in record["neighbors"]["glove"]:
        entry["alc"][0] = entry["vectors"][1] = LONG
    own = record | {"text": {"documents": 1, "paragraphs": 1, "dropped": {}}}
    write_record(folder / "own.json", own)
    for code in list(LANGUAGES)[:43]:
        write_record(folder / code / "validation.json", record | {"language": code})

    report(folder / "own.json", folder / "report.html", index=folder / "index.html")
    report(VERSION_1, folder / "released.html")
    index([VERSION_1, *folder.rglob("*.json")], folder / "index.html")
    runs = [record | {"corpus": record["corpus"] | {"min_count": n}} for n in (5, 10, 25, 50)]
    sweep_page({"runs": runs, "shared_words": 400}, LONG, folder / "sweep.html")
    return folder


@pytest.mark.parametrize("name", ["report", "released", "index", "sweep"])
def test_nothing_is_hidden_and_each_term_is_explained_at_once(name, pages, page):
    page.goto((pages / f"{name}.html").as_uri())
    for term in TERMS:
        # A heading may announce a term, and the methods are for a paper's readers.
        first = page.locator(":is(p, li, th, td, figcaption):not(#methods *)").filter(
            has_text=re.compile(rf"\b{term}(?!embed)", re.IGNORECASE)
        )
        if first.count():
            defined = first.first.locator("dfn").all_text_contents()
            assert term.lower() in " ".join(defined).lower(), first.first.text_content()
    assert not hidden_on_a_phone(page)
    assert not hidden_at(page, 810)
    assert not hidden_on_paper(page)


def test_on_a_phone_each_figure_stands_under_its_heading(pages, page):
    page.goto((pages / "report.html").as_uri())
    hidden_on_a_phone(page)
    headings = page.locator("#verdict tbody tr").first.locator("td")
    shown = headings.evaluate_all(
        "cells => cells.map(c => getComputedStyle(c, '::before').content)"
    )
    assert shown == ['"Fair from"', '"Good from"', '"fastText"', '"GloVe"']


def test_the_printed_index_has_every_row_and_column(pages, page):
    pdfium = pytest.importorskip("pypdfium2")
    page.goto((pages / "index.html").as_uri())
    sheets = [sheet.get_textpage().get_text_bounded() for sheet in pdfium.PdfDocument(page.pdf())]
    last = read_record(pages / "own.json")["unseen"]["models"]["glove"]["positional"]["recognized"]
    assert len(re.findall(rf"2,987,654,321.* {last:.1%}\s*$", "\n".join(sheets), re.M)) == 44
    assert all("positional" in sheet for sheet in sheets if "2,987,654,321" in sheet)
