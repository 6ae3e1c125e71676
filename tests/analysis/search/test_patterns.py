import json
from pathlib import Path

import numpy as np
import pytest

from alcembed.analysis.model import Model
from alcembed.languages import LANGUAGES
from alcembed.model.space import WordSpace
from alcembed.text.joined_forms import before_endings, behind_articles
from alcembed.text.language_rows import rows_for
from tests.text.test_tokenizer import tokenizer

LINES = Path(__file__).with_name("hits.jsonl").read_text("utf-8").splitlines()


def model_of(language, words):
    vectors = np.random.default_rng(0).normal(size=(len(words), 3)).astype(np.float32)
    return Model(WordSpace(words, vectors, tokenizer(language)), np.eye(3))


def search(language, text, pattern, **options):
    words = list(dict.fromkeys(tokenizer(language)(text)))
    return model_of(language, words).contexts([text], pattern, **options)


@pytest.mark.parametrize("case", list(map(json.loads, LINES)), ids=lambda case: case["kind"])
def test_cases(case):
    assert len(search(case["language"], case["text"], case["pattern"])) == case["hits"]


@pytest.mark.parametrize(
    ("language", "text", "pattern", "forms"),
    [
        ("fr", "aujourd'hui hui qu'aujourd'hui", "hui", "hui"),
        ("fr", "l'œuvre une oeuvre", "oeuvre", "l'œuvre, oeuvre"),
        ("it", "per l'Unione europea, unione l'europea", "unione europea", "l'unione europea"),
        ("mt", "il-gvern tal-Gvern anti-gvern", "gvern", "il-gvern, tal-gvern"),
        ("ga", "an tUisce agus uisce", "uisce", "t-uisce, uisce"),
        ("ru", "отчёт и отчеты", "отчё*", "отчёт, отчеты"),
        ("sr", "љубав и ljubavi", "љуб*", "љубав, ljubavi"),
        ("sr", "љубав и ти", "?убав", "љубав"),
        (
            "de",
            "Bürger:innen Bürger*innen Bürgerinnen",
            "bürger_innen",
            "bürger:innen, bürger*innen",
        ),
        ("de", "die verbinnen hier", "ver*innen", "verbinnen"),
        ("el", "ο νόμος και νόμοσχέδιο", "ΝΌΜΟΣ*", "νόμος, νόμοσχέδιο"),
        ("vi", "hoà và hoàn", "hoà*", "hòa, hoàn"),
        ("zh", "他們在台灣。我们在台湾。", "臺灣", "台灣, 臺灣"),
        ("zh", "我们的移民政策很好", "移民政*", "移民 政策"),
        ("ko", "그는 2020년에 왔다", "2020년*", "2020 년에"),
    ],
)
def test_a_pattern_finds_the_word(language, text, pattern, forms):
    assert ", ".join(search(language, text, pattern).table["match"]) == forms


def test_a_regular_expression_looks_behind_an_article():
    assert len(search("it", "nell'unione e unione", "^unione$", syntax="regex")) == 2


def test_tokenized_text_is_matched_as_it_is():
    assert len(search("it", "nell'unione e unione", "unione", tokenized=True)) == 1


@pytest.mark.parametrize(
    ("language", "text", "pattern", "near"),
    [
        ("ko", "정부 정부는 정부는 정부에서는 행정부", "정부", {"정부는": 2, "정부에서는": 1}),
        ("ru", "свобода и свободы", "свобода", {"свободы": 1}),
        ("tr", "yeni vergi yeni vergileri eski vergiler", "yeni vergi", {"yeni vergileri": 1}),
        ("de", "Bürger und Bürger*innen", "bürger", {"bürger*innen": 1}),
        ("en", "20 of 2020", "20", {}),
    ],
)
def test_near_misses(language, text, pattern, near):
    assert search(language, text, pattern).summary.near_misses == near


@pytest.mark.parametrize(
    ("language", "text", "context"),
    [
        ("fr", "c'est qu'il x l'immigration", "l'immigration"),
        ("fr", "qu'est-ce a-t-il x votez-vous", "votez-vous"),
        ("ro", "și şi x guvern", "guvern"),
        ("ru", "ещё x еще отчёт", "отчёт"),
    ],
)
def test_stop_words_cover_every_form(language, text, context):
    assert list(search(language, text, "x", stop_words=True).table["context"]) == [context]


def test_the_model_knows_which_broken_words_have_a_hyphen():
    model = model_of("en", ["a", "well-known", "immigration", "immi-gration"])
    hits = model.contexts(["a well-\nknown immi-\ngration"], "a")
    assert list(hits.table["context"]) == ["well-known immigration"]


def test_every_joined_form_of_the_table_gives_a_word():
    for language in LANGUAGES:
        for row in rows_for("joined_forms.tsv", language):
            words_in = behind_articles if row["part"] == "article" else before_endings
            examples = row["example"].split(", ")
            words = words_in(examples, language)
            assert [word.isalpha() for word in words.values()] == [True] * len(examples)
