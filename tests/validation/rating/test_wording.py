import pytest

from alcembed.errors import AlcembedError
from alcembed.validation.rating.wording import english_text, read_wording
from alcembed.validation.word_lists import POLITICAL_WORDS


def edited(folder, old, new):
    assert old in english_text()
    (folder / "wording.yaml").write_text(english_text().replace(old, new), "utf-8-sig")
    return read_wording(folder / "wording.yaml")


def test_the_default_has_the_papers_cues():
    assert tuple(read_wording(None).cues) == POLITICAL_WORDS
    assert read_wording(None).direction == "ltr"


def test_words_that_yaml_would_convert_stay_words(tmp_path):
    assert edited(tmp_path, "[law, liberty,", "[no, null, 1.10,").cues[:3] == ["no", "null", "1.10"]


def test_a_translation_without_the_newer_buttons_still_works(tmp_path, capsys):
    assert edited(tmp_path, "  copied: >-\n    Copied\n", "").text.copied == "Copied"
    assert "lacks copied" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("  start:", "  inicio:", "`text.start` is missing"),
        ("of {total}", "de {todos}", r"keep \{number\} and \{total\}"),
        ("wrong: ladder", "wrong: cup", "the same word"),
        ("  cue: coffee", "\tcue: coffee", "line 12: .* Indent with spaces"),
        ("[law,", "[" * 3000, "nested too deeply"),
    ],
    ids=["key", "slot", "trial", "tab", "nesting"],
)
def test_a_slip_of_the_translator_is_named(old, new, message, tmp_path):
    with pytest.raises(AlcembedError, match=message):
        edited(tmp_path, old, new)
