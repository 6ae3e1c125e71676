import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from alcembed.cli.validate import app
from alcembed.errors import AlcembedError
from alcembed.model.folder import ModelFolder
from alcembed.model.pack import write_pack
from alcembed.runtime.files import read_record, write_record
from alcembed.validation.rating.answers import read_answers
from alcembed.validation.rating.build import build_study
from alcembed.validation.rating.candidates import Contender
from alcembed.validation.rating.study import Cue, key_path, read_study
from alcembed.validation.rating.wording import read_wording
from tests.support.validation import MARKUP

CUES = ["Law", MARKUP, "=1+1", "حرية"]
WORDING = read_wording(None).model_copy(update={"cues": CUES})
OBVIOUS = {task.cue: task for task in [WORDING.trial, *WORDING.screeners]}


def build(run, folder, wording=WORDING, rounds=1):
    names = (str(run / "results"), f"alc:{run / 'results/glove'}")
    return build_study(names, wording, folder / "rating.html", rounds, run / "work/encoded")


def pick(page, word):
    page.locator("label").nth(page.locator(".word").all_inner_texts().index(word)).click()
    page.click("#next")


def start(page, folder):
    page.goto((folder / "rating.html").as_uri())
    page.click("#start")
    pick(page, WORDING.trial.right)


def answer(page, tasks):
    for _ in range(tasks):
        cue = page.inner_text("#cue")
        pick(
            page, OBVIOUS[cue].right if cue in OBVIOUS else page.locator(".word").first.inner_text()
        )


def test_candidates_are_the_top_twenty(run, validation):
    model = ModelFolder.open(run / "results/fasttext")
    unit = model.vectors / np.linalg.norm(model.vectors, axis=1, keepdims=True)
    order = np.argsort(-unit @ unit[model.vocabulary.ids["law"]])[1:21]
    expected = [[model.vocabulary.words[word] for word in order]]
    assert Contender.open(str(run / "results"), None).top_words(["LAW"]) == expected
    as_text = Contender.open(str(run / "results/fasttext_vectors_enwiki.vec"), None)
    assert as_text.top_words(["LAW"]) == expected
    by_alc = Contender.open(f"alc:{run / 'results'}", run / "work/encoded").top_words(["law"])
    reported = read_record(validation)["neighbors"]["fasttext"][0]["alc"]
    assert by_alc[0][:7] == [word for word in reported if word != "law"]


def test_a_session_from_the_page_to_the_scores(run, page, tmp_path):
    study = build(run, tmp_path, rounds=3)
    source = (tmp_path / "rating.html").read_text("utf-8")
    assert not any(hint in source for hint in ("glove", "results", '"first"'))
    page.goto((tmp_path / "rating.html").as_uri())
    page.click("#start")
    assert page.is_disabled("#next")
    pick(page, WORDING.trial.wrong)
    assert page.is_visible("#hint") and page.inner_text("#progress") == "Practice"
    pick(page, WORDING.trial.right)

    picked = []
    for number in range(1, 15):
        if number == 5:
            page.reload()
        assert page.inner_text("#progress") == f"Task {number} of 14"
        cue, words = page.inner_text("#cue"), page.locator(".word").all_inner_texts()
        if cue not in OBVIOUS:
            picked.append((cue, min(words), max(words), words[0] == min(words)))
        pick(page, OBVIOUS[cue].right if cue in OBVIOUS else min(words))
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(tmp_path / "answers/one.txt")
    assert (tmp_path / "answers/one.txt").read_text().strip() == page.input_value("#code")

    command = ["rating", "score", tmp_path / "rating.key.json", tmp_path / "answers"]
    command += ["--plot", tmp_path / "plot.svg", "--output", tmp_path / "scores.csv"]
    command += ["--choices", tmp_path / "choices.parquet"]
    CliRunner().invoke(app, list(map(str, command)), catch_exceptions=False)
    choices = pd.read_parquet(tmp_path / "choices.parquet")
    recorded = [
        (cue, *((first, second) if chose_first else (second, first)), shown_first)
        for _, cue, first, second, chose_first, shown_first in choices.itertuples(index=False)
    ]
    assert sorted(recorded) == sorted(picked)
    tops = dict(zip(CUES, Contender.open(study.models[0], None).top_words(CUES), strict=True))
    assert all(row.first_model_word in tops[row.cue] for row in choices.itertuples())
    scores = pd.read_csv(tmp_path / "scores.csv")
    assert scores["share_first"].iloc[-1] == pytest.approx(choices["chose_first_model"].mean())
    assert not scores["cue"].str.startswith("=").any()
    assert "حرية" in (tmp_path / "plot.svg").read_text("utf-8")


def test_draws_are_never_ties_and_fall_on_either_side(run, page, tmp_path):
    build(run, tmp_path)
    start(page, tmp_path)
    cue = Cue(word="law", lists=(["a", "b"], ["A", "c"]), first=0).model_dump(mode="json")
    draws = page.evaluate("cue => Array.from({length: 300}, () => drawPair(cue, 0))", cue)
    assert {tuple(draw["words"]) for draw in draws} == {("a", "c"), ("b", "A"), ("b", "c")}
    assert 90 < sum(draw["swapped"] for draw in draws) < 210


def test_a_failed_screener_ends_a_right_to_left_session_for_good(run, page, tmp_path):
    arabic = {"instructions": "اختر الكلمة الأنسب", "screened_out": "انتهت الجلسة"}
    text = WORDING.text.model_copy(update=arabic)
    build(run, tmp_path, WORDING.model_copy(update={"language": "ar", "text": text}))
    start(page, tmp_path)
    first, second = (label.bounding_box()["x"] for label in page.locator("label").all())
    assert first > second
    while (cue := page.inner_text("#cue")) not in OBVIOUS:
        pick(page, page.locator(".word").first.inner_text())
    pick(page, OBVIOUS[cue].wrong)
    page.reload()
    assert page.inner_text("#outcome") == arabic["screened_out"]
    assert page.input_value("#code").endswith("-out-end")


def test_answers_outlive_the_tab_and_the_rater(run, page, tmp_path):
    study = build(run, tmp_path)
    page.set_viewport_size({"width": 390, "height": 800})
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    start(page, tmp_path)
    answer(page, 2)
    later = page.context.new_page()
    later.goto(page.url)
    assert later.inner_text("#start") == WORDING.text.next_rater
    later.click("#resume")
    assert later.inner_text("#progress") == "Task 3 of 6"
    answer(later, 4)
    later.close()

    # The first tab has followed, and so cannot give the same rater other answers.
    page.click("#copy")
    page.wait_for_selector("#copy:text-is('Copied')")
    first = page.input_value("#code")
    assert page.evaluate("navigator.clipboard.readText()") == first
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    page.click("#next-rater")
    page.reload()
    assert page.input_value("#earlier-codes") == first and not page.is_visible("#resume")
    start(page, tmp_path)
    answer(page, 6)
    page.click("#next-rater")
    page.click("#earlier summary")
    with page.expect_download() as download:
        page.click("#save-earlier")
    assert read_answers([download.value.path()], study).raters == 2


def test_the_page_works_without_storage_or_a_clipboard(run, page, tmp_path):
    build(run, tmp_path)
    page.add_init_script("""
        for (const name of ["localStorage", "sessionStorage"])
            Object.defineProperty(window, name, {get() { throw new Error("refused"); }});
        delete Navigator.prototype.clipboard;
        addEventListener("copy", () => (window.copied = String(getSelection())));
    """)
    start(page, tmp_path)
    answer(page, 6)
    page.click("#copy")
    page.wait_for_selector("#copy:text-is('Copied')")
    assert page.evaluate("window.copied") == page.input_value("#code")


def test_a_pack_may_be_rated(run, tmp_path, monkeypatch):
    monkeypatch.setenv("ALCEMBED_PACK_CACHE", str(tmp_path / "cache"))
    folder = run / "results/glove"
    files = {f"glove/{path.name}": path.read_bytes() for path in folder.glob("[!.]*")}
    write_pack(tmp_path / "en.zip", files, {})
    packed, own = (Contender.open(str(name), None) for name in (tmp_path / "en.zip", folder))
    assert packed.top_words(CUES) == own.top_words(CUES)


def test_a_key_is_never_overwritten(run, tmp_path):
    study = build(run, tmp_path)
    with pytest.raises(AlcembedError, match="cannot be scored without it"):
        build(run, tmp_path)
    assert read_study(key_path(tmp_path / "rating.html")) == study


def test_studies_that_cannot_work_are_refused(own_run, tmp_path):
    results, page = str(own_run / "results"), tmp_path / "rating.html"
    with pytest.raises(AlcembedError, match="no vector for liberty, equality"):
        build(own_run, tmp_path, read_wording(None))
    with pytest.raises(AlcembedError, match="same neighbours"):
        build_study((results, f"{results}/fasttext"), WORDING, page, 1)
    with pytest.raises(AlcembedError, match="--encoded"):
        build_study((results, f"alc:{results}"), WORDING, page, 1)
    record = own_run / "results/glove/model.json"
    write_record(record, read_record(record) | {"language": "mt"})
    with pytest.raises(AlcembedError, match="the wording is English"):
        build(own_run, tmp_path)
    assert not page.exists()
