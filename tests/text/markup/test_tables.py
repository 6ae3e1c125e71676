"""The tables of names that the markup pass reads."""

import pytest

from alcembed.languages import LANGUAGES
from alcembed.text.markup import inline_templates
from alcembed.text.markup.article import Markup
from alcembed.text.markup.names import canonical, known_codes, names_for, read_table

ROWS = read_table(inline_templates.TABLE)


def test_every_language_has_its_own_names_unless_mediawiki_has_none():
    assert set(LANGUAGES) - known_codes() == {"bo", "pam", "sco", "so"}


def test_every_alias_hides_its_link():
    for code in LANGUAGES:
        names = names_for(code)
        links = [f"[[{name.capitalize()}:x|y]]" for name in names["file"] | names["category"]]
        assert Markup(code).paragraphs("a" + "".join(links)) == ["a"], code


def test_template_names_are_spelled_as_they_are_looked_up():
    assert [n for row in ROWS for n in row["names"].split("|") if n != canonical(n)] == []


@pytest.mark.parametrize("opener", ["|", "|a|", "|a|a|"])
def test_no_template_repeats_an_argument(opener):
    """Nested, it would double the text at each level."""
    for row in ROWS:
        name = row["names"].split("|")[0]
        markup = Markup(row["languages"].split()[0])
        assert "".join(markup.paragraphs("a {{" + name + opener + "Ж}}")).count("Ж") <= 1, row
