import pytest

from alcembed.model.look_up import MISSING, LookUp
from tests.text.test_tokenizer import tokenizer


def found(language, words, text):
    rows = LookUp(words, tokenizer(language)).rows(tokenizer(language)(text))
    return " ".join("?" if row == MISSING else words[row] for row in rows)


@pytest.mark.parametrize(
    ("language", "words", "text", "expected"),
    [
        ("it", "unione l'unione", "l'unione dell'unione dell'ape", "l'unione unione ?"),
        ("fr", "dit a l’eau", "dit-il qu'a-t-on l'eau", "dit a l’eau"),
        ("tr", "Irmak", "ırmak'ta", "Irmak"),
        ("en", "clock nation", "o'clock nation's", "? ?"),
        ("ru", "все всё отчёт еще", "все всё отчет ещё", "все всё отчёт еще"),
        ("sr", "слобода ljubav", "sloboda љубав", "слобода ljubav"),
        ("de", "Einwanderung EINWANDERUNG Weg weg", "einwanderung Weg", "Einwanderung weg"),
        # Vocabularies that format version 1 wrote before these spellings were folded.
        ("ro", "şi și ţara", "și şi ţara țara", "și și ţara ţara"),
        ("fa", "ايران كار کار", "ایران ايران کار", "ايران ايران کار"),
        ("cv", "чăваш", "чăваш чӑваш", "чăваш чăваш"),
        ("ml", "അവന്\u200d", "അവന്\u200d", "അവന്\u200d"),
        ("ja", "ｎａｔｏ", "ＮＡＴＯ", "ｎａｔｏ"),
        ("zh", "幹預", "干預", "幹預"),
        ("de", "bürger innen", "Bürger:innen", "bürger"),
    ],
)
def test_a_token_finds_its_row(language, words, text, expected):
    assert found(language, words.split(), text) == expected


def test_only_a_cased_word_outranks_a_tokens_own_rare_row():
    filler = [str(number) for number in range(2000)]
    assert found("ro", ["Guvern", "şi", *filler, "guvern", "și"], "guvern și") == "Guvern și"
