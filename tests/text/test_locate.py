import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alcembed.text.locate import Locator, letters_in
from alcembed.text.settings import tokenizer_for
from alcembed.text.tokenizer import Tokenizer


def originals(tokenizer, texts):
    """For each token of each text, what the text has in its place."""
    tokens = [line.split() for line in tokenizer.lines(texts)]
    ends = [np.r_[0, letters_in(own).cumsum()] for own in tokens]
    spans = np.concatenate([np.c_[own[:-1], own[1:]] for own in ends])
    which = np.repeat(np.arange(len(texts)), list(map(len, tokens)))
    found = Locator(texts, tokenizer.normalize).passages(which, spans, spans)
    return [token for own in tokens for token in own], [keyword for _, keyword, _ in found]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "(See http://a.org/b-c) “U.S.”—ﬁne", ["See", "U.S", "ﬁne"]),
        (
            "en",
            "Im-\nmigration, soft\xadly Cafe\u0301!",
            ["Im-\nmigration", "soft\xadly", "Cafe\u0301"],
        ),
        ("en", "www.a.org—so", ["so"]),
        ("it", "«Dell’Unione», sì", ["Dell’Unione", "sì"]),
        ("tr", "İSTANBUL/IRAK", ["İSTANBUL", "IRAK"]),
        ("el", "ΟΔΟΣ.ΟΔΟΣ, ΝΑΙ", ["ΟΔΟΣ.ΟΔΟΣ", "ΝΑΙ"]),
        ("hi", "हिंदी, भाषा।", ["हिंदी", "भाषा"]),
        ("ko", "\u1112\u1161\u11ab국, 정부", ["\u1112\u1161\u11ab국", "정부"]),
        ("ja", "「ﾃﾞｰﾀ」と政策。", ["ﾃﾞｰﾀ", "と", "政策"]),
    ],
)
def test_tokens_are_found_in_their_own_spelling(language, text, expected):
    assert originals(Tokenizer(tokenizer_for(language)), ["", text])[1] == expected


ENGLISH = Tokenizer(tokenizer_for("en"))
PARTS = [
    "Ab",
    "é",
    "e\u0301",
    "7",
    "ß",
    "ﬁ",
    "-",
    "-\n",
    "\xad",
    " ",
    "\n",
    ".",
    "’",
    "(",
    "。",
    "Σ",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PARTS), max_size=30).map("".join))
def test_what_is_found_has_the_letters_of_its_token(text):
    tokens, found = originals(ENGLISH, [text, "End"])
    assert letters_in(tokens).tolist() == letters_in(ENGLISH.lines(found)).tolist()


def test_real_paragraphs(data):
    lines = (data / "segmentation/quanteda.jsonl").read_text("utf-8").splitlines()
    rows = list(map(json.loads, lines))
    for language in {row["language"] for row in rows}:
        tokenizer = Tokenizer(tokenizer_for(language))
        texts = [row["text"] for row in rows if row["language"] == language][:40]
        tokens, found = originals(tokenizer, texts)
        same = [
            a == b.replace(" ", "") for a, b in zip(tokens, tokenizer.lines(found), strict=True)
        ]
        assert np.mean(same) > 0.999, language
