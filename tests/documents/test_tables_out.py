import csv
from zipfile import ZipFile

import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from alcembed.documents.tables_out import write_table
from alcembed.errors import AlcembedError

TEXTS = ["=1+1", "+a", "-a", "@a", "\t=a", "{=1+1}", "a\r=b", "007", "é"]
FRAME = pd.DataFrame({"=word": TEXTS, "value": -1.5})


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.TSV", "\t")])
def test_text_never_starts_a_formula(tmp_path, name, separator):
    write_table(FRAME, tmp_path / name)
    with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file, delimiter=separator)
    assert header == ["'=word", "value"]
    assert rows == [["'" * (i < 5) + text, "-1.5"] for i, text in enumerate(TEXTS)]


def test_a_workbook_holds_text_as_it_is(tmp_path):
    write_table(FRAME, tmp_path / "a.xlsx")
    book = CalamineWorkbook.from_path(tmp_path / "a.xlsx")
    rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert rows == [["=word", "value"], *([text, -1.5] for text in TEXTS)]
    assert b"<f" not in ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml")


def test_a_time_keeps_its_zone_in_a_workbook(tmp_path):
    write_table(pd.DataFrame({"at": [pd.Timestamp("2020-03-01 10:00Z")]}), tmp_path / "a.xlsx")
    assert b"2020-03-01 10:00:00+00:00" in ZipFile(tmp_path / "a.xlsx").read("xl/sharedStrings.xml")


def test_nothing_is_cut_to_fit_a_workbook(tmp_path):
    with pytest.raises(AlcembedError, match="32,767 characters"):
        write_table(pd.DataFrame({"text": ["a" * 40_000]}), tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())
