import lzma
import textwrap
from itertools import islice

import pytest

from alcembed.documents.unwrap import paragraphs
from tests.support.documents import PARAGRAPHS


def unwrapped(text):
    return list(paragraphs(text.splitlines()))


@pytest.mark.parametrize("width", [40, 60, 80])
def test_blank_lines_part_wrapped_paragraphs(width):
    text = "\n\n".join(
        textwrap.fill(paragraph, width, initial_indent=" ") for paragraph in PARAGRAPHS
    )
    assert unwrapped(text) == PARAGRAPHS


def test_short_lines_part_them_too():
    text = "\n".join(textwrap.fill(paragraph, 70) for paragraph in ["Minutes", *PARAGRAPHS])
    assert unwrapped(text) == ["Minutes", *PARAGRAPHS]


def test_no_japanese_word_is_split():
    paragraph = "委員会は月曜日に開かれ、古い港の再建についての報告を聞いた。" * 5
    [found] = unwrapped(textwrap.fill(paragraph, 34))
    assert found.replace("、 ", "、") == paragraph


def test_a_broken_word_is_joined_even_without_a_margin():
    assert unwrapped("on immi-\ngration\nand more") == ["on immigration", "and more"]


@pytest.mark.parametrize(
    "line",
    [
        "The council met again on day {} of the month.",
        "Council Meets Again. Day {} Brings No Decision",
        "the council met again on day {} of the month",
        "@council met again today. that makes {} days lol",
    ],
)
def test_sentences_titles_tokens_and_posts_of_like_length_stay_apart(line):
    lines = [line.format(7**power) for power in range(5)] * 10
    assert list(paragraphs(lines)) == lines


def test_wrapped_wikipedia_comes_back(data):
    with lzma.open(data / "corpora/en-wikipedia-12m.txt.xz", "rt", encoding="utf-8") as file:
        original = [" ".join(line.split()) for line in islice(file, 500)]
    assert list(paragraphs(original)) == original
    snippets = [" ".join(words[5:15]) for line in original if len(words := line.split()) > 15]
    assert list(paragraphs(snippets)) == snippets
    options = {"break_on_hyphens": False, "break_long_words": False}
    found = unwrapped("\n\n".join(textwrap.fill(line, 72, **options) for line in original))
    assert len(set(original) - set(found)) <= 5
