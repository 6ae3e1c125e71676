import gzip

import pandas as pd
import pytest

from alcembed.documents import formats as sources
from alcembed.documents.formats import ReadOptions
from alcembed.documents.frame import read_documents
from alcembed.errors import AlcembedError

CLEAN = pd.DataFrame(
    {"party": ["PP", "Más"], "score": [1.5, -2.25], "text": ['Sí; "no", NA', "null"]}
)


def read(path, **options):
    return read_documents(path, ReadOptions(**options)).rename(columns=str.lower)


def saved(tmp_path, content, name="speeches.csv"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / name


def assert_clean(frame):
    assert frame[list(CLEAN)].to_dict("list") == CLEAN.to_dict("list")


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
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    assert_clean(read(saved(tmp_path, content)))


def test_other_formats(tmp_path):
    CLEAN.to_parquet(tmp_path / "a.parquet")
    CLEAN.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    CLEAN.to_json(tmp_path / "a.json", orient="records", indent=1)
    CLEAN.to_csv(tmp_path / "a.txt", sep="\t")
    saved(tmp_path, gzip.compress(CLEAN.to_csv().encode()), "a.CSV.gz")
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="xlsxwriter") as book:
        pd.DataFrame({"Notes": ["none"]}).to_excel(book, sheet_name="About")
        CLEAN.to_excel(book, sheet_name="Data", startrow=3, startcol=1, index=False)
    for path in tmp_path.iterdir():
        assert_clean(read(path))


def test_a_quotation_mark_in_an_unquoted_tsv_swallows_no_row(tmp_path):
    frame = read(saved(tmp_path, 'id\ttext\n1\t"Open\n2\tmiddle\n3\tclose"\n', "a.tsv"))
    assert list(frame["text"]) == ['"Open', "middle", 'close"']


def test_a_speech_may_be_long_and_have_line_breaks(tmp_path):
    speech = "word\n" * 100_000
    assert read(saved(tmp_path, f'id\ttext\n1\t"{speech}"\n'))["text"][0] == speech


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
        {"file": "a", "folder": "left", "text": "one\n\ntwo\n"}
    ]
    assert len(read(path)) == 2


def test_parlamint(tmp_path):
    path = saved(tmp_path, 'ParlaMint-X.u2\t"Sì [[applausi]]\nParlaMint-X.u1\tNo\n', "s.txt")
    with pytest.raises(AlcembedError, match="needs its -meta"):
        read(path)
    saved(tmp_path, "ID\tParty\nParlaMint-X.u1\tA\nParlaMint-X.u2\tB\n", "s-meta-en.tsv")
    for source in (path, tmp_path):
        assert read(source)[["party", "text"]].to_numpy().tolist() == [["B", '"Sì'], ["A", "No"]]


def test_real_parlamint(data):
    frame = read(data / "parliament/samples")
    assert set(frame["date"]) == {"2019-01-16", "2022-09-07"}
    assert frame["speaker_minister"].notna().all()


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
        ("a.pdf", "%PDF", "save it as plain text"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_bad_files_name_the_cause(tmp_path, name, content, message):
    with pytest.raises(AlcembedError, match=message):
        read(saved(tmp_path, content, name))


def test_a_named_encoding(tmp_path):
    assert_clean(read(saved(tmp_path, CLEAN.to_csv().encode("cp1252")), encoding="cp1252"))


def test_a_line_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_LINE", 10)
    with pytest.raises(AlcembedError, match="line 2: longer than 10"):
        read(saved(tmp_path, "short\n" + "long " * 9, "a.txt"))
