import pytest

from alcembed.text.line_breaks import join_broken_words
from tests.text.test_tokenizer import tokenizer


@pytest.mark.parametrize(
    ("text", "joined"),
    [
        ("the immi-\ngration\nbill", "the immigration\nbill"),
        ("immi- \r\n  gra\xad\ntion, IMMI\u2010\nGRATION", "immigration, IMMIGRATION"),
        ("пере¬\nнос सर-\nकार", "перенос सरकार"),
        ("Anglo-\nSaxon COVID-\n19 EU-\nweit e-\nmail", "Anglo-Saxon COVID-19 EU-weit e-mail"),
        ("mother-in-\nlaw anti-immi-\ngrant", "mother-in-law anti-immigrant"),
        ("Well-known, well-\nknown", "Well-known, well-known"),
        ("移民政\n策を見\n直す。\n次", "移民政策を見直す。\n次"),
    ],
)
def test_a_broken_word_is_joined(text, joined):
    assert join_broken_words(text) == joined


@pytest.mark.parametrize(
    "text",
    ["Ein-\nund Ausreise", "a -\nb", "so--\nthen", "end-\n\nnew", "a-\n- b", "한국\n일본", "-\na"],
)
def test_other_line_ends_stay(text):
    assert join_broken_words(text) == text


def test_a_line_separator_carries_a_line_end_through_the_command():
    lines = tokenizer("en").split_lines("immi-\u2028gration now\u2028here\nnext-\nline")
    assert lines == ["immigration now here", "next", "line"]
