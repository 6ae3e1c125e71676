import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alcembed.languages import LANGUAGES
from alcembed.text import folds
from alcembed.text.settings import tokenizer_for
from alcembed.text.tokenizer import Tokenizer
from tests.support.spelling import CHANGED, SHARED_CASES, UNCHANGED
from tests.text.test_tokenizer import seeded, tokenizer


@pytest.mark.parametrize("case", SHARED_CASES, ids=lambda c: f"{c['kind']}-{c['language']}")
def test_cases(case):
    split = tokenizer(case["language"])
    expected = case["tokens"].split() if "tokens" in case else split(case["same_as"])
    assert split(case["text"]) == expected


@pytest.mark.parametrize(("language", "text", "standard"), CHANGED)
def test_a_word_gets_its_standard_spelling(language, text, standard):
    for form in (text, unicodedata.normalize("NFD", text), standard):
        assert "".join(tokenizer(language)(form)) == standard.replace(" ", "")
    assert tokenizer(language)(text) == tokenizer(language)(standard)


@pytest.mark.parametrize(("language", "text"), UNCHANGED)
def test_what_is_part_of_the_spelling_stays(language, text):
    assert tokenizer(language).normalize(text) == unicodedata.normalize("NFC", text)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Lehrer*innen, Lehrer_in, Lehrer:Innenrat", "lehrer*innen lehrer_in lehrer:innenrat"),
        ("Schüler/-innen Schüler/in jede:r ein*e", "schüler/innen schüler/in jede:r ein*e"),
        ("Er sagte:Nein, km/s, Thema:Indien, a*b", "er sagte nein km s thema indien a b"),
    ],
)
def test_gender_signs(text, tokens):
    assert tokenizer("de")(text) == tokens.split()


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("en", "a HTTP://X.org/b_(c)?d=1, (www.e.org/f) g [https://h.org]i", "a g i"),
        ("en", "see:https://t.co/x1 pic.twitter.com/y2 bit.ly/z—then", "see then"),
        (
            "en",
            "Amazon.com and/or awww.so www. ASP.NET/C",
            "amazon.com and or awww.so www asp.net c",
        ),
        ("ru", "см. https://ru.wikipedia.org/wiki/Свобода тут", "см тут"),
        ("ja", "猫はhttps://example.jp/aを見る", "猫 は を 見る"),
    ],
)
def test_web_addresses_go(language, text, tokens):
    assert tokenizer(language)(text) == tokens.split()


def test_simplified_chinese_is_not_altered_either():
    simplified = Tokenizer(tokenizer_for("zh", "icu", script="simplified"))
    assert simplified.normalize("效果显著。效果顯著。看著門") == "效果显著。效果显著。看着门"


def test_the_table_names_only_languages_and_scripts():
    rows = Path(folds.__file__).with_name("spellings.tsv").read_text("utf-8").splitlines()[1:]
    named = {name for row in rows for name in row.split("\t")[1].split()}
    known = {"all", *LANGUAGES, *(each.script for each in LANGUAGES.values())}
    assert named - known == {"crh", "gag", "lo"}


@pytest.mark.parametrize("language", ["ce", "cv", "fa", "he", "ml", "ro", "ru", "ur", "vi"])
@seeded
@given(data=st.data())
def test_a_text_is_spelled_the_same_alone_and_among_others(language, data):
    rules = [*folds.folds_of(language, "spelling"), *folds.folds_of(language, "look-alike")]
    pieces = st.sampled_from(
        [" ", "q", "б", *(f.source for f in rules), *(f.target for f in rules)]
    )
    texts = data.draw(st.lists(st.lists(pieces, max_size=6).map("".join), min_size=1, max_size=3))
    normalize = tokenizer(language).normalize
    assert normalize("\n".join(texts)).split("\n") == [normalize(text) for text in texts]
