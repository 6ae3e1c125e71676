"""Extraction and tokenisation together, on cases that other tools get wrong."""

import json
from pathlib import Path

import pytest

from alcembed.text.markup.article import Markup
from alcembed.text.settings import tokenizer_for
from alcembed.text.tokenizer import Tokenizer

LINES = [
    line
    for name in ("text.jsonl", "templates.jsonl")
    for line in Path(__file__).with_name(name).read_text("utf-8").splitlines()
]


@pytest.mark.parametrize("case", [*map(json.loads, LINES)], ids=lambda case: case["kind"])
def test_case(case):
    language = case["language"]
    tokenizer = Tokenizer(tokenizer_for(language, "icu" if language == "zh" else None))
    tokens = " ".join(tokenizer.lines(Markup(language).paragraphs(case["wikitext"])))
    if "tokens" in case:
        assert tokens == case["tokens"]
    if language in ("zh", "th"):
        tokens = tokens.replace(" ", "")
    assert [part for part in case.get("contains", []) if part not in tokens] == []
    assert [part for part in case.get("lacks", []) if part in tokens] == []
