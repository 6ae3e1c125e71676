import csv
from collections import Counter

import pytest
from typer.testing import CliRunner

from alcembed.cli import build_app
from alcembed.errors import AlcembedError
from alcembed.languages import LANGUAGES, Language, find_language


def test_table_has_the_papers_tokenizers_and_min_counts():
    assert len(LANGUAGES) == 158
    assert LANGUAGES["mt"] == Language("mt", "Maltese", "mtwiki", "Latn", "whitespace", 10)
    assert Counter(each.min_count for each in LANGUAGES.values()) == {50: 1, 25: 7, 15: 6, 10: 144}
    for each in LANGUAGES.values():
        usual = "whitespace" if each.script in ("Latn", "Cyrl", "Grek", "Hebr") else "icu"
        assert each.tokenizer == {"ja": "mecab", "zh": "stanza"}.get(each.code, usual)


def test_table_agrees_with_its_source(data):
    with (data / "languages.tsv").open(encoding="utf-8") as source:
        facts = list(csv.reader(source, delimiter="\t"))[1:]
    assert [[x.code, x.name, x.database, x.script] for x in LANGUAGES.values()] == facts


@pytest.mark.parametrize(("text", "code"), [("MT", "mt"), (" it ", "it"), (False, "no")])
def test_finds_a_code_however_it_is_typed(text, code):
    assert find_language(text).code == code


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ("Maltese", ["mt"]),
        ("malteze", ["mt"]),
        ("mtwiki", ["mt"]),
        ("mlt", ["mt"]),
        ("pt-BR", ["pt"]),
        ("nb", ["no"]),
        ("jp", ["ja"]),
        ("Arabic", ["ar"]),
        ("norwegian", ["nn", "no"]),
    ],
)
def test_suggests_the_code(text, codes):
    with pytest.raises(AlcembedError) as caught:
        find_language(text)
    assert all(f"`{code}` (" in str(caught.value) for code in codes)


@pytest.mark.parametrize("text", ["", "qqqqq", None, 7])
def test_nonsense_gets_no_guess(text):
    with pytest.raises(AlcembedError, match=r"^Unknown language `\w*`\. `alcembed languages`"):
        find_language(text)


def test_command_prints_the_table():
    rows = [
        line.split() for line in CliRunner().invoke(build_app(), ["languages"]).stdout.splitlines()
    ]
    assert len(rows) == 159
    assert ["ja", "Japanese", "Jpan", "mecab", "10"] in rows
