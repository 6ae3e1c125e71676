"""Seeded properties of the markup pass, and pages built to make it slow."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alcembed.text.markup.article import Markup
from alcembed.text.markup.templates import MAX_DEPTH

MARKUP = Markup("en")
MARKS = (
    "{{ }} {{nowrap| {{convert| {{frac| {{!}} [[ ]] [ ] [[File: [[de: | = <ref> </ref> <!-- --> "
    "<nowiki> </nowiki> <p> <li> <table> {| |} -{ }- zh: '' ''' ( ) __ & &#10; &#xD800; ; * a 1 é"
)
PIECES = [*MARKS.split(), "\n", "\n ", " ", "\u2028", "\x85", "\r"]

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)
soup = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
words = st.text("abcéж猫", min_size=1, max_size=5)


def nest(templates, content):
    return st.builds(str.replace, st.sampled_from(templates), st.just("@"), content)


hidden = st.recursive(
    st.sampled_from(["{{cn}}", "<!-- }} -->", "<math>{{x</math>", "[[Category:X]]", "<ref a=b/>"]),
    lambda inner: nest(["{{box|a=X @\n|b=X}}", "{{efn|[[X|X]]@}}"], inner),
    max_leaves=4,
)
SHOWN = ["@", "[[@]]", "[[X|@]]", "''@''", "{{lang|fr|@}}", "<b>@</b>", "[http://x.org @]", "-{@}-"]


@seeded
@given(soup)
def test_any_page_gives_clean_lines(wikitext):
    for paragraph in MARKUP.paragraphs(wikitext):
        assert paragraph == " ".join(paragraph.split())
        assert any(map(str.isalpha, paragraph))
        assert paragraph.encode().decode() == paragraph


@seeded
@given(st.lists(st.tuples(words, st.sampled_from(SHOWN), hidden), min_size=1, max_size=8))
def test_well_formed_markup_gives_exactly_its_words(parts):
    wikitext = " ".join(shown.replace("@", word) + junk for word, shown, junk in parts)
    assert MARKUP.paragraphs(wikitext) == [" ".join(word for word, _, _ in parts)]


@seeded
@given(soup)
def test_broken_markup_never_harms_the_paragraph_before_it(wikitext):
    assert MARKUP.paragraphs(f"The [[Sea|ocean]] is wide.\n\n{wikitext}")[0] == "The ocean is wide."


@seeded
@given(st.lists(soup, max_size=4))
def test_a_page_gives_the_same_text_among_any_others(pages):
    together = MARKUP.articles([page.encode() for page in pages], [""] * len(pages))
    assert [[*map(bytes.decode, lines)] for lines in together] == [*map(MARKUP.paragraphs, pages)]


def test_all_white_space_becomes_a_plain_space():
    for space in filter(str.isspace, map(chr, range(0x20, 0x3001))):
        assert MARKUP.paragraphs(f"a{space}{space}b{space}\n{space}* c") == ["a b"], repr(space)


def test_inline_templates_past_the_depth_limit_show_nothing():
    def nested(depth):
        return "a " + "{{nowrap|" * depth + "b" + "}}" * depth

    assert MARKUP.paragraphs(nested(MAX_DEPTH)) == ["a b"]
    assert MARKUP.paragraphs(nested(MAX_DEPTH + 1)) == ["a"]


@pytest.mark.parametrize(
    ("opener", "closer"),
    [
        ("{{", ""),
        ("{{a|", "}}"),
        ("{{nowrap|word ", "}}"),
        ("[[", ""),
        ("[[File:a|", "]]"),
        ("[[File:a] ]\n", ""),
        ("[http://a ", ""),
        ("<ref>", ""),
        ("<ref ", ""),
        ("<nowiki>", ""),
        ("<div>", "</div>"),
        ("{|\n", ""),
        ("{|\n", "|}\n"),
        ("-{", "}-"),
        ("(", ""),
        ("{{a}}", "b"),
        ("{{a|{{b}}", ""),
        ("<blockquote>", ""),
        ("'''a", ""),
        ("\n ", ""),
        ("'", ""),
    ],
)
def test_pathological_pages_finish_and_keep_their_prose(opener, closer):
    """At this size, quadratic time would take many minutes."""
    paragraphs = MARKUP.paragraphs(f"First.\n\n{opener * 50_000}{closer * 50_000}\n\nLast.")
    assert (paragraphs[0], paragraphs[-1]) == ("First.", "Last.")
