import subprocess
import sys
import unicodedata
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alcembed.errors import AlcembedError
from alcembed.languages import LANGUAGES
from alcembed.text.probes import check_probes, make_probes
from alcembed.text.settings import require_tokenizer, tokenizer_for
from alcembed.text.tokenizer import Tokenizer
from tests.support.segmentation import gold_f1, quanteda_f1, quanteda_records


@cache
def tokenizer(language):
    return Tokenizer(tokenizer_for(language, "icu" if language == "zh" else None))


CASES = {
    "punctuation": [
        ("en", '"Oslo", (Oslo) Oslo/Bergen a,b', "oslo oslo oslo bergen a b"),
        ("en", "well-known: 3.5 or 1,000 MP3 files.", "well-known 3.5 or 1,000 mp3 files"),
        ("en", "U.S. 1990–95, -5% $3 10:30 one—two a--b", "u.s 1990–95 5 3 10 30 one two a b"),
        ("en", "'tis dogs' Shafi‘i on\u2011board km² ½", "tis dogs shafi'i on-board km² ½"),
        ("fr", "« L’eau » coule !", "l'eau coule"),
        ("es", "¿Qué? ¡Sí! 1.000,5", "qué sí 1.000,5"),
        ("de", "„Haus“ Ein- und 1'000", "haus ein und 1'000"),
        ("ca", "Col·lecció · a", "col·lecció a"),
        ("fi", "EU:n jäsen: 5:s", "eu:n jäsen 5:s"),
        ("uk", "пʼять п’ять п'ять", "п'ять п'ять п'ять"),
        ("uz", "O‘zbek Oʻzbek o'zbek maʼno ma'no", "oʻzbek oʻzbek oʻzbek ma'no ma'no"),
        ("he", 'צה"ל צה״ל "שלום" ג׳ורג׳ בית־ספר', "צה\"ל צה\"ל שלום ג'ורג' בית־ספר"),
        ("ar", "نعم، لا؟ ٣٫٥ 70،000", "نعم لا ٣٫٥ 70،000"),
        ("hy", "Ինչո՞ւ է։ 22\u2024000", "ինչու է 22\u2024000"),
        ("am", "ሰላም፡ዓለም።", "ሰላም ዓለም"),
        ("bn", "হয়৷ করা।", "হয় করা"),
        ("ko", "한국·일본", "한국 일본"),
    ],
    "letter case": [
        ("tr", "IRMAK İZMİR'de akar.", "ırmak izmir'de akar"),
        ("az", "BAKI I\u0307ki", "bakı iki"),
        ("en", "İzmir IS", "izmir is"),
        ("el", "Ο ΔΡΟΜΟΣ είναι μακρύς.", "ο δρομος είναι μακρύς"),
        ("de", "Straße GROẞ", "straße groß"),
        ("ga", "na nÉan an tUisce Tá", "na n-éan an t-uisce tá"),
        ("ka", "ᲡᲐᲥᲐᲠᲗᲕᲔᲚᲝ", "საქართველო"),
    ],
    "normal form": [
        ("vi", "Vie\u0323\u0302t Vie\u0302\u0323t", "việt việt"),
        ("ko", "\u1112\u1161\u11ab", "한"),
        ("de", "U\xad\u0308ber", "über"),
    ],
    "combining marks": [
        ("hi", "यह किताब अच्छी है।", "यह किताब अच्छी है"),
        ("ta", "தமிழ் மொழி.", "தமிழ் மொழி"),
        ("dv", "ދިވެހި.", "ދިވެހި"),
        ("th", "ฉันกินน้ำ", "ฉัน กิน น้ำ"),
        ("en", "a \u0301\u0301b -\u0301 1\ufe0f\u20e3", "a b 1"),
    ],
    "joiners": [
        ("fa", "کتاب\u200cها خوب\u200c \u200cاست", "کتاب\u200cها خوب است"),
        ("fa", "کتاب\u200c\u200cها", "کتاب\u200cها"),
        ("si", "ශ්\u200dරී", "ශ්\u200dරී"),
        ("si", "අවන්\u200d.", "අවන්\u200d"),
        ("en", "👩\u200d👩\u200d👧 a", "a"),
    ],
    "invisible characters and spaces": [
        ("de", "\ufeffDonau\xaddampfer\u200e fah\u2060ren.", "donaudampfer fahren"),
        ("en", "10\xa0kg\u2028a\u3000b\tc\r\nd\0e\ud800f\u200bg", "10 kg a b c d e f g"),
        ("ja", "葛\U000e0100城\0猫", "葛城 猫"),
        ("zh", "北京\0软件", "北京 軟件"),
    ],
    "outside the basic plane": [
        ("th", "😀 ฉัน 𠮷𠮷ฉันกิน", "ฉัน 𠮷 𠮷 ฉัน กิน"),
        ("en", "𐐀𐐁 😀a", "𐐨𐐩 a"),
    ],
    "segmentation": [
        ("ja", "猫が走る。", "猫 が 走る"),
        ("ja", "MP3プレーヤーは3.5倍、well-known", "mp3 プレーヤー は 3.5 倍 well-known"),
        ("zh", "我们在北京工作，2008年。", "我們 在 北京 工作 2008 年"),
        ("zh", "为 為 里面 裡面", "為 為 裡面 裡面"),
        ("th", "พ.ศ. ๒๕๐๐", "พ.ศ ๒๕๐๐"),
        ("km", "ខ្ញុំស្រលាញ់អ្នក។", "ខ្ញុំ ស្រលាញ់ អ្នក"),
        ("my", "မြန်မာ၏။", "မြန်မာ ၏"),
        ("bo", "བོད་སྐད།", "བོད སྐད"),
        ("ko", "2002년 월드컵", "2002 년 월드컵"),
    ],
    "special-looking words": [("en", "Null NaN NA true 007", "null nan na true 007")],
}


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [pytest.param(*case, id=f"{kind}-{case[0]}") for kind in CASES for case in CASES[kind]],
)
def test_cases(language, text, tokens):
    assert tokenizer(language)(text) == unicodedata.normalize("NFC", tokens).split(" ")


def test_every_language_has_a_working_tokenizer():
    for code in LANGUAGES:
        assert tokenizer(code)("Well-known, 3.5!") == ["well-known", "3.5"], code


def test_simplified_chinese_on_request():
    simplified = Tokenizer(tokenizer_for("zh", "icu", script="simplified"))
    assert simplified("我們的歷史") == simplified("我们的历史") == ["我们", "的", "历史"]


def test_normalize_keeps_wildcards():
    assert tokenizer("tr").normalize("IRMAK* d’?") == "ırmak* d'?"


TRICKY = "aIİΣ1٣²ש猫がカー한กนำ้ខក្मि。、.,'’\"-_·:\u0301\u200c\u200d\xad\u200b\n\r \xa0\0😀𠮷"
texts = st.text(st.sampled_from(TRICKY) | st.characters(), max_size=30)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


@pytest.mark.parametrize("language", ["en", "tr", "fi", "th", "zh", "ja"])
@seeded
@given(batch=st.lists(texts, max_size=4))
def test_any_text_gives_clean_tokens_whatever_its_neighbours(language, batch):
    lines = tokenizer(language).lines(batch)
    assert lines == [" ".join(tokenizer(language)(text)) for text in batch]
    for token in filter(None, " ".join(lines).split(" ")):
        assert not any(map(str.isspace, token))
        assert unicodedata.category(token[0])[0] not in "MS"
        assert token == token.lower()
        assert unicodedata.is_normalized("NFC", token)


@pytest.mark.parametrize("language", ["en", "tr", "fi"])
@seeded
@given(text=texts)
def test_tokens_are_their_own_tokens_in_any_normal_form(language, text):
    tokens = tokenizer(language)(text)
    assert tokenizer(language)(" ".join(tokens)) == tokens
    assert tokenizer(language)(unicodedata.normalize("NFD", text)) == tokens


@pytest.mark.parametrize("language", ["en", "th", "ja"])
@seeded
@given(text=texts)
def test_no_letter_or_digit_is_lost(language, text):
    def letters(string):
        return [c for c in string if c.isalpha() or c.isdecimal()]

    kept = "".join(tokenizer(language)(text))
    assert letters(kept) == letters(tokenizer(language).normalize(text))


@pytest.mark.parametrize(("language", "unit"), [("ja", "猫が走る"), ("ja", "ア"), ("zh", "北京")])
def test_very_long_sentence_loses_nothing(language, unit):
    assert "".join(tokenizer(language)(unit * 40_000)) == unit * 40_000


def test_a_letter_keeps_thirty_marks():
    assert tokenizer("en")("x" + "\u0331\xad" * 1000 + "y") == ["x" + "\u0331" * 30 + "y"]


def test_agrees_with_quanteda(data):
    records = quanteda_records(data)
    assert len(records) == 6
    for language in records:
        f1 = quanteda_f1(tokenizer(language), records[language])
        print(f"{language}: F1 {f1:.4f} against quanteda")
        assert f1 >= 0.995


@pytest.mark.parametrize(
    ("language", "name", "dictionary", "floor"),
    [
        ("ja", "mecab", "ipadic", 0.9),
        ("ja", "mecab", "unidic-lite", 0.98),
        ("ja", "icu", "ipadic", 0.78),
        ("zh", "icu", "ipadic", 0.74),
        ("th", "icu", "ipadic", 0.75),
    ],
)
def test_agrees_with_gold_tokens(data, language, name, dictionary, floor):
    chosen = tokenizer_for(language, name, dictionary=dictionary)
    pytest.importorskip(chosen.dictionary_module)
    f1 = gold_f1(Tokenizer(chosen), data)
    print(f"{language}: F1 {f1:.3f} against the treebank")
    assert f1 >= floor


def test_probes_notice_another_segmentation():
    probes = make_probes(tokenizer("ja"))
    check_probes(tokenizer("ja"), probes)
    with pytest.raises(AlcembedError, match=r"whitespace tokenizer differs.*政府は来年度"):
        check_probes(Tokenizer(tokenizer_for("ja", "whitespace")), probes)


@pytest.mark.parametrize(
    ("language", "name", "message"),
    [("csb", None, "Unknown language"), ("de", "mecab", "`ja` only"), ("de", "x", "'icu'")],
)
def test_impossible_choice(language, name, message):
    with pytest.raises(AlcembedError, match=message):
        tokenizer_for(language, name)


@pytest.mark.parametrize(("language", "module"), [("ja", "MeCab"), ("zh", "stanza")])
def test_missing_extra_names_the_command_and_the_alternative(monkeypatch, language, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(AlcembedError, match=rf'pip install ".\[{language}\]".*tokenizer: icu'):
        require_tokenizer(tokenizer_for(language))


def test_what_the_snakefile_imports_is_light():
    code = "import sys, alcembed.text.settings; print({'numpy', 'icu'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
