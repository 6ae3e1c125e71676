import pandas as pd
import pytest

from alcembed.errors import AlcembedError
from tests.support.documents import CLEAN, assert_clean, read, saved

R_TABLE = '"party"@"score"@"text"\n"1"@"PP"@1.5@"Sí; \\"no\\", NA"\n"2"@"Más"@-2.25@"null"\n'
QUALTRICS = (
    "party,score,text\nParty?,Score?,Why?\n" + ",".join(['"{""ImportId"":""Q""}"'] * 3) + "\n"
)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.to_csv(index=False),
        CLEAN.to_csv(sep=";", decimal=",", lineterminator="\r\n").encode("utf-8-sig"),
        CLEAN.to_csv(sep="\t", index=False, lineterminator="\r"),
        CLEAN.to_csv(sep="|", quoting=1),
        "Text\nExported 1 May, 2020\n\n" + CLEAN.to_csv(index=False) + ",,\n  \n",
        'sep=;\nParty ; SCORE ; TEXT ;\n PP ; 1,5; "Sí; ""no"", NA"\nMa\u0301s; −2,25; null;',
        'party\tscore\ttext\nPP\t1.5\tSí; "no", NA\nMás\t-2.25\tnull\n',
        CLEAN.to_csv(sep="\t", index=False, lineterminator="\r\n").encode("utf-16"),
        CLEAN[:1].to_csv(index=False) + CLEAN[1:].to_csv(index=False),
        *(R_TABLE.replace("@", separator) for separator in "\t ,"),
        'party\tscore\ttext\n1\tPP\t1.5\tSí; "no", NA\n2\tMás\t-2.25\tnull\n',
        QUALTRICS + CLEAN.to_csv(index=False, header=False),
    ],
    ids=range(14),
)
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_tables_as_people_save_them(tmp_path, content, name):
    assert_clean(read(saved(tmp_path, content, name)))


def test_a_quotation_mark_in_an_unquoted_tsv_swallows_no_row(tmp_path):
    frame = read(saved(tmp_path, 'id\ttext\n1\t"Open\n2\tmiddle\n3\tclose"\n', "a.tsv"))
    assert list(frame["text"]) == ['"Open', "middle", 'close"']


def test_a_speech_may_be_long_and_have_line_breaks(tmp_path):
    speech = "word\n" * 100_000
    assert read(saved(tmp_path, f'id\ttext\n1\t"{speech}"\n'))["text"][0] == speech


@pytest.mark.parametrize(
    "columns",
    [["id", "date", "party", "text"], ["id", "text"], ["text", "party"], ["party", "text"]],
)
@pytest.mark.parametrize("separator", ",;")
def test_two_stray_quotation_marks_swallow_no_rows(tmp_path, columns, separator):
    texts = ["one", '"two', "three", "four", 'five"', "six"]
    table = pd.DataFrame({"id": range(8, 14), "date": "2020-01-31", "party": list("DRDRDR")})
    rows = table.assign(text=texts)[columns].astype(str).to_numpy().tolist()
    content = "\n".join(map(separator.join, [columns, *rows]))
    with pytest.raises(AlcembedError, match=r"line 3: .* down to line 6"):
        read(saved(tmp_path, content))


@pytest.mark.parametrize("columns", [["id", "text"], ["text", "id"], ["id", "party", "text"]])
def test_commas_and_line_breaks_in_a_speech_are_no_rows(tmp_path, columns):
    texts = ["Well, yes, no\n2020, a year, ended", "So, we, saw\n1,000 came,and,went", "a,b\nc,d"]
    table = pd.DataFrame({"id": [1, 2, 3], "party": "D", "text": texts})[columns]
    assert list(read(saved(tmp_path, table.to_csv(index=False)))["text"]) == texts


def test_a_row_of_questions_is_named(tmp_path):
    content = "id,date,text\nResponse ID,Recorded Date,Why?\n" + "1,2020-01-31,a\n" * 5
    with pytest.raises(AlcembedError, match=r"extra header row.*'Response ID'"):
        read(saved(tmp_path, content))


def test_a_table_named_txt_is_never_taken_for_prose(tmp_path):
    path = saved(tmp_path, "id,speech\n" + "1,some words\n" * 5, "a.txt")
    with pytest.raises(AlcembedError, match="only: id, speech"):
        read(path)
    assert set(read(path, text="speech")["text"]) == {"some words"}


@pytest.mark.parametrize(
    "line", ["Image, text, sound", "Yes, sir", "7\tA sentence with its number"]
)
def test_prose_is_not_taken_for_a_table(tmp_path, line):
    path = saved(tmp_path, f"{line}\n" + "Well, then\n" * 6, "a.txt")
    assert len(read(path)) == 7


def test_neither_a_closing_tab_nor_a_stray_one_is_taken_for_rs_row_names(tmp_path):
    frame = read(saved(tmp_path, "id\ttext\tparty\n1\ta\tD\t\n2\tb\tR\t\n", "a.tsv"))
    assert list(frame["text"]) == ["a", "b"]
    with pytest.raises(AlcembedError, match="line 2: 3 fields"):
        read(saved(tmp_path, "id\ttext\n1\ta\tb\n2\tc\n", "a.tsv"))
