from pathlib import Path

import pytest

from alcembed.errors import AlcembedError
from alcembed.runtime.files import read_record, write_record
from alcembed.validation.pages.write import index, report
from tests.support.validation import MARKUP, validated

VERSION_1 = Path(__file__).parents[1] / "released/version_1.json"


def test_the_report_in_a_browser(validation, page, tmp_path):
    (tmp_path / "export.glove.tsv").write_text("s\tmax_rss\tcpu_time\n300\t1234.5\tNA\n")
    report(validation, tmp_path / "report.html", benchmarks=tmp_path)
    page.goto((tmp_path / "report.html").as_uri())

    cosine = read_record(validation)["reconstruction"]["glove"]["mean_cosine"]
    expected = {
        "#verdict": [
            "Verdict: poor",
            "GloVe is poor: the corpus is small.",
            "none was left to test on",
        ],
        "#reconstruction": [f"{cosine:.3f}"],
        "#neighbors": [MARKUP, "حرية", "自由", "Not in the vocabulary: <b>absent."],
        "#scores": ["<i>pairs.tsv\tSpearman\t3 of 4", "<u>first", "0 of 1\t–\t–"],
        "#corpus": ["Dump\t2024-03-01", "Articles\t77", "Pages: no prose\t13", "Tokens\t45,000"],
        "#training": ["export (glove)\t5 min\t–\t1,234"],
        "#methods": [
            "the English Wikipedia (dump of 2024-03-01)",
            "By SVD.",
            "Pennington, Jeffrey",
        ],
    }
    for section, phrases in expected.items():
        for phrase in phrases:
            assert phrase in page.inner_text(section)
    assert page.locator("figure").count() == 3
    assert page.locator("img, script").count() == 0
    page.click("summary")
    assert "@article{wirsching2025," in page.inner_text("pre")


def test_the_report_of_a_run_that_was_tested_on_new_text(tested_validation, page, tmp_path):
    record = read_record(tested_validation)
    glove = record["unseen"]["models"]["glove"]
    glove["paper"]["instances_needed"], glove["positional"]["instances_needed"] = None, 3
    record["verdict"]["models"]["glove"]["weaker_words"] = "frequent"
    write_record(tmp_path / "v.json", record)
    report(tmp_path / "v.json", tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())

    verdict, last = page.inner_text("#verdict"), list(glove["paper"]["instances"])[-1]
    assert f"With GloVe, you need more than {last} instances of a word" in verdict
    assert "or about 3 with the positional estimator. Very frequent words do worst" in verdict
    for name, label in (("paper", "The paper's"), ("positional", "Positional")):
        assert f"{label} estimator\t{glove[name]['recognized']:.1%}" in page.inner_text("#unseen")
    assert "The paper's reconstruction test" in page.inner_text("#reconstruction")
    assert "tokens in all, out of training" in page.inner_text("#methods")


def test_a_record_of_version_1_gives_a_report_and_an_index_row(tested_validation, tmp_path):
    report(VERSION_1, tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text("utf-8")
    assert "only on the text that they were trained on" in text and "From few instances" in text
    assert f"{read_record(VERSION_1)['reconstruction']['glove']['mean_cosine']:.3f}" in text
    index([VERSION_1, tested_validation], tmp_path / "index.html")
    text = (tmp_path / "index.html").read_text("utf-8")
    recognized = read_record(tested_validation)["unseen"]["models"]["glove"]["paper"]["recognized"]
    assert text.count("graded on the training text") == 1 and f">{recognized:.1%}</td>" in text


def test_a_report_of_one_damaged_model_without_a_loss(own_run, tmp_path):
    (own_run / "results/glove/transform.npz").write_bytes(b"")
    record = validated(own_run, tmp_path / "v.json", kinds=["glove"])
    record["models"]["glove"]["training"]["loss"] = []
    write_record(tmp_path / "v.json", record)
    (tmp_path / "train_fasttext.tsv").write_text("s\n1\n")
    report(tmp_path / "v.json", tmp_path / "report.html", benchmarks=tmp_path)
    text = (tmp_path / "report.html").read_text("utf-8")
    assert "A is missing, unreadable" in text and "trainer reported no loss" in text
    assert "fasttext" not in text.lower()


def test_the_verdict_says_why_a_corpus_is_not_prose(validation, tmp_path):
    text = {"documents": 1, "paragraphs": 1, "dropped": {}, "not_prose": ["HTML is left in."]}
    write_record(tmp_path / "v.json", read_record(validation) | {"text": text})
    report(tmp_path / "v.json", tmp_path / "report.html")
    assert "not prose.</b> HTML is left in." in (tmp_path / "report.html").read_text("utf-8")


def test_the_index_links_to_each_report(validation, page, tmp_path):
    record = read_record(validation)
    own = record | {
        "database": "<b>$a$ #1",
        "text": {"documents": 1, "paragraphs": 1, "dropped": {}},
    }
    own["corpus"] = record["corpus"] | {"tokens": 10**6}
    own["reconstruction"] = {"glove": record["reconstruction"]["glove"]}
    paths = [tmp_path / "en/validation.json", tmp_path / "a #1/validation.json"]
    for path, each in zip(paths, (record, own), strict=True):
        write_record(path, each)
    report(paths[1], paths[1].with_name("report.html"), index=tmp_path / "index.html")
    index(paths, tmp_path / "index.html")

    page.goto((tmp_path / "index.html").as_uri())
    assert page.locator("tbody th").all_inner_texts() == ["English (<b>$a$ #1)", "English (en)"]
    assert page.locator("figure", has_text="<b>$a$ #1").count() == 3
    page.locator("tbody a").first.click()
    assert page.inner_text("h1") == "Validation: <b>$a$ #1"
    page.click("text=All languages and corpora")
    assert page.url == (tmp_path / "index.html").as_uri()


def test_the_index_gives_the_reason_for_each_grade(validation, page, tmp_path):
    record = read_record(validation)
    record["verdict"]["models"]["glove"]["faults"] = ["A is missing."]
    write_record(tmp_path / "v.json", record)
    index([tmp_path / "v.json", validation], tmp_path / "index.html")
    page.goto((tmp_path / "index.html").as_uri())
    assert page.locator(".reason").all_inner_texts() == [
        "fastText is poor: the corpus is small. GloVe is poor: A is missing.",
        "fastText and GloVe are poor: the corpus is small.",
    ]


def test_the_methods_name_what_a_referee_asks_for(tested_validation, page, tmp_path):
    record = read_record(tested_validation) | {"language": "es", "database": "congreso"}
    record["text"] = {"documents": 1, "paragraphs": 1, "dropped": {}}
    record["models"]["fasttext"]["training"]["settings"] |= {"subsample": 1e-5, "epochs": 1}
    record["models"]["glove"]["training"]["settings"]["learning_rate"] = 0.025
    record["verdict"]["models"]["glove"]["grade"] = "fair"
    write_record(tmp_path / "v.json", record)
    report(tmp_path / "v.json", tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    for phrase in (
        "on the Spanish-language corpus congreso, using version",
        "of alcembed (The alcembed developers 2027).",
        "The alcembed developers (2027). alcembed:",
        "for 1 epoch, using",
        "learning rate of 0.05. Frequent words were subsampled with a threshold of 0.00001.",
        "xmax = 100 and α = 0.75, and an initial learning rate of 0.025. By SVD.",
        "graded the fastText model as poor and the GloVe model as fair.",
    ):
        assert phrase in page.inner_text("#methods")


@pytest.mark.parametrize("text", ["", "[]", '{"kind": "glove"}'])
def test_another_file_is_refused(text, tmp_path):
    (tmp_path / "other.json").write_text(text)
    with pytest.raises(AlcembedError, match=r"not a validation\.json"):
        report(tmp_path / "other.json", tmp_path / "report.html")
