import gzip
from datetime import date

import pandas as pd
import pyreadstat
import pytest

from alcembed.documents import formats
from alcembed.errors import AlcembedError
from tests.support.documents import CLEAN, assert_clean, read, saved


def test_other_formats(tmp_path):
    CLEAN.to_parquet(tmp_path / "a.parquet")
    CLEAN.to_feather(tmp_path / "a.feather")
    CLEAN.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    CLEAN.to_json(tmp_path / "a.json", orient="records", indent=1)
    CLEAN.to_csv(tmp_path / "a.txt", sep="\t")
    saved(tmp_path, gzip.compress(CLEAN.to_csv().encode()), "a.CSV.gz")
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="xlsxwriter") as book:
        pd.DataFrame({"Notes": ["none"]}).to_excel(book, sheet_name="About")
        CLEAN.to_excel(book, sheet_name="Data", startrow=3, startcol=1, index=False)
    for path in tmp_path.iterdir():
        assert_clean(read(path))


def test_codes_and_doubtful_numbers_stay_text(tmp_path):
    frame = read(saved(tmp_path, "code;year;party;text\n007;1.964;-;a\n7;1.970;NA;b\n"))
    assert list(frame["code"]) == ["007", "7"]
    assert list(frame["year"]) == ["1.964", "1.970"]
    assert frame["party"].isna().all()


def test_a_folder_has_a_document_a_file_and_one_file_a_document_a_line(tmp_path):
    (tmp_path / "left").mkdir()
    path = saved(tmp_path, "one\n\ntwo\n", "left/a.txt")
    saved(tmp_path, "junk", ".hidden.txt")
    assert read(tmp_path).to_dict("records") == [
        {"file": "a", "folder": "left", "text": "one\ntwo"}
    ]
    assert len(read(path)) == 2


@pytest.mark.parametrize("suffix", ["parquet", "feather", "jsonl"])
def test_na_is_a_party_where_the_format_has_its_own_missing_value(tmp_path, suffix):
    table = pd.DataFrame({"party": ["NA", "-", None], "text": list("abc")})
    table.to_parquet(tmp_path / "a.parquet")
    table.to_feather(tmp_path / "a.feather")
    table.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    assert list(read(tmp_path / f"a.{suffix}")["party"].fillna("none")) == ["NA", "-", "none"]


def test_na_is_a_party_in_a_csv_on_request_but_never_a_number(tmp_path):
    frame = read(saved(tmp_path, "party,age,text\nNA,NA,a\n-,30,b\n"), missing=("-",))
    assert list(frame["party"].fillna("none")) == ["NA", "none"]
    assert list(frame["age"].fillna(0)) == [0, 30]


def test_sections_stay_as_typed_and_measures_stay_numbers(tmp_path):
    frame = read(saved(tmp_path, "section,score,text\n1.1,2,a\n1.10,2.0,b\n1.2,1.50,c\n"))
    assert list(frame["section"]) == ["1.1", "1.10", "1.2"]
    assert list(frame["score"]) == [2, 2, 1.5]


def test_parquet_keeps_its_types_and_its_partitions(tmp_path):
    table = pd.DataFrame(
        {
            "year": [2019, 2020, 2020],
            "party": ["Más País/Equo", "NA", None],
            "code": ["1.1", "100", "200"],
            "id": pd.array([2**60 + 1, None, 3]),
            "text": list("abc"),
        }
    )
    table.to_parquet(tmp_path / "set.parquet", partition_cols=["year", "party"])
    frame = read(tmp_path / "set.parquet").sort_values("text")[list(table)]
    assert frame.to_csv(index=False) == table.to_csv(index=False)
    assert frame["year"].dtype.kind == "i"


@pytest.mark.parametrize("suffix", ["dta", "sav"])
def test_stata_and_spss_give_their_labels(tmp_path, suffix):
    table = CLEAN.assign(party=[200, 100], age=[30, 40], side=[0, 5])
    labels = {"party": {100: "Más", 200: "PP", 300: "Vox"}, "age": {99: "?"}, "side": {0: "Left"}}
    write = pyreadstat.write_dta if suffix == "dta" else pyreadstat.write_sav
    path = tmp_path / f"a.{suffix}"
    write(table.assign(date=date(1955, 3, 31)), str(path), variable_value_labels=labels)
    assert_clean(frame := read(path))
    assert list(frame["party"].cat.categories) == ["Más", "PP"]
    assert (list(frame["side"]), list(frame["side_code"])) == (["Left", "5"], [0, 5])
    assert list(frame["age"]) == [30, 40]
    assert str(frame["date"][0]).startswith("1955-03-31")


def test_a_sheet_is_chosen_by_name_and_its_questions_are_noticed(tmp_path):
    answers = pd.DataFrame({"id": range(6), "age": range(6), "text": list("abcdef")})
    questions = pd.DataFrame([{"id": "Response ID", "age": "Your age?", "text": "Why?"}])
    with pd.ExcelWriter(path := tmp_path / "a.xlsx", engine="xlsxwriter") as book:
        CLEAN.to_excel(book, sheet_name="Data", index=False)
        pd.concat([questions, answers]).to_excel(book, sheet_name="Survey", index=False)
    assert_clean(read(path, sheet="Data"))
    for sheet, message in [(None, "sheets Data, Survey"), ("X", "no sheet"), ("Survey", "extra")]:
        with pytest.raises(AlcembedError, match=message):
            read(path, sheet=sheet)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,text\n1,a\n2,b,c\n", "line 3: 3 fields, but the header has 2"),
        ("a.csv", 'id,text\n1,"a\n2,b\n', "line 2: a quoted field"),
        ("a.csv", "id;speech\n1;a\n", "no column 'text', only: id, speech"),
        ("a.csv", "text,a,a\n1,2,3\n", "2 columns named 'a'"),
        ("a.csv", "id,text\n1,Sí\n".encode("cp1252"), "not UTF-8"),
        ("a.csv", "id,text\n1,a\n".encode("utf-16-le"), "UTF-16"),
        ("a.csv", "id,text\n", "no rows"),
        ("a.csv", "", "is empty"),
        ("a.csv.gz", gzip.compress(b"text\n" + b"a\n" * 999)[:-9], "cut short"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "line 2"),
        ("a.jsonl", "[" * 100_000, "too deep"),
        ("a.jsonl", '{"text": ["a"]}', "one string, not list"),
        ("a.xlsx", "id,text\n", "does not open as a workbook"),
        ("a.parquet", "id,text\n", "does not open as Parquet"),
        ("a.feather", "id,text\n", "does not open as Feather"),
        ("a.rds", "id,text\n", "does not open as R data"),
        ("a.dta", "id,text\n", "does not open as Stata data"),
        ("a.sav", "id,text\n", "does not open as SPSS data"),
        ("a.docx", "words", "does not open as a Word document"),
        ("a.pdf", "%PDF", "does not open as a PDF"),
        ("a.conllu", "1\tThe\tthe\n", "is CoNLL-U.*sed -n"),
        ("a.conllu.gz", gzip.compress(b"1\tThe\tthe\n"), "is CoNLL-U"),
        ("a.ana.xml", "<TEI/>", "is TEI.*plain-text edition"),
        ("a.tar.gz", gzip.compress(b"words"), "is an archive. Unpack it"),
        ("a.TGZ", gzip.compress(b"words"), "is an archive"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_files_name_the_cause(tmp_path, name, content, message):
    with pytest.raises(AlcembedError, match=message):
        read(saved(tmp_path, content, name))


def test_a_named_encoding(tmp_path):
    assert_clean(read(saved(tmp_path, CLEAN.to_csv().encode("cp1252")), encoding="cp1252"))


def test_a_line_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "MAX_LINE", 10)
    with pytest.raises(AlcembedError, match="line 2: longer than 10"):
        read(saved(tmp_path, "short\n" + "long " * 9, "a.txt"))
