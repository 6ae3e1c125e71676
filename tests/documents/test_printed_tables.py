import datetime
import shutil
import subprocess

import docx
import numpy as np
import pandas as pd
import pyreadstat
import pytest

from alcembed.documents import printed
from alcembed.documents.latex import escaped
from alcembed.documents.printed import Column, Printed
from alcembed.documents.tables_out import write_printed, write_table
from alcembed.errors import AlcembedError

TEXTS = [
    r"\input{x} 5% & $6 #7",
    "[a]_b^^41 ~",
    "*c --- <d>|",
    "\"e\" ''f'' ?`",
    "(g)\n\nh\x0b\x00é",
]
FRAME = pd.DataFrame(
    {
        "the text": TEXTS,
        "2nd.party": pd.Categorical(["D", "R", None, "R", "D"]),
        "if": [1.5, np.nan, np.inf, -2, 0],
        "day": [datetime.date(2020, 3, 14)] * 4 + [None],
        "at": pd.Timestamp("2020-03-14 10:30Z"),
        "id": 2**62 + np.arange(5),
        "hits": np.arange(5),
        "post": pd.array([True, False, None, True, True]),
        "n" * 40: ["NA", None, "x" * 3000, "自由", "a"],
    }
)


def test_no_text_is_a_command_in_latex():
    assert escaped(TEXTS[0]) == r"\textbackslash{}input\{x\} 5\% \& \$6 \#7"
    assert escaped("a --- ''b''\n\n\x00c") == "a -{}-{}- '{}'b'{}' c"


@pytest.mark.skipif(not all(map(shutil.which, ["pdflatex", "pdftotext"])), reason="needs TeX")
@pytest.mark.parametrize("copies", [1, 12])
def test_latex_prints_the_text_as_it_is(tmp_path, copies):
    cells = [(text.replace("é", "e"),) for text in TEXTS] * copies
    table = Printed([Column("[x] & y", cells), Column("[a] b_c", [("−1",)] * len(cells), True)])
    write_printed(Printed(table.columns, "50% of_it", ["$ & #"]), tmp_path / "a_b.tex")
    preamble = r"\usepackage[T1]{fontenc}\usepackage{array,booktabs,graphicx,longtable}"
    page = rf"\documentclass{{article}}{preamble}\begin{{document}}\input{{a_b}}\end{{document}}"
    (tmp_path / "page.tex").write_text(page)
    for command in ("pdflatex -halt-on-error page.tex", "pdftotext -layout page.pdf"):
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    shown = "".join((tmp_path / "page.txt").read_text().split())
    for text in [*TEXTS[:3], "(g) he", "50% of_it", "$ & #"]:
        assert text.replace(" ", "") in shown


def test_word_holds_text_and_bold_keywords(tmp_path):
    cells = [("a <b> ", "&key", "\x0b\x00 z"), ("{ PAGE }",)]
    write_printed(Printed([Column("=x", cells)], "Title", ["One.", "Two."]), tmp_path / "a.docx")
    document = docx.Document(tmp_path / "a.docx")
    column = document.tables[0].columns[0].cells
    assert [cell.text for cell in column] == ["=x", "a <b> &key z", "{ PAGE }"]
    assert [run.text for run in column[1].paragraphs[0].runs if run.bold] == ["&key"]
    assert [paragraph.text for paragraph in document.paragraphs] == ["Title", "One. Two."]


def test_html_holds_no_markup_or_formula_of_the_text():
    page = Printed([Column("<i>", [("$a <script> b$",)])], "<u>", ["<s>"]).to_html()
    assert not any(part in page for part in ("<i>", "<script>", "<u>", "<s>", "$a"))


def test_too_long_a_table_is_not_printed(tmp_path, monkeypatch):
    monkeypatch.setattr(printed, "MAX_ROWS", 4)
    with pytest.raises(AlcembedError, match="holds 4 rows"):
        write_table(FRAME, tmp_path / "a.tex")


@pytest.mark.filterwarnings("error")
def test_stata_gets_valid_names_with_the_real_ones_as_labels(tmp_path):
    write_table(FRAME, tmp_path / "a.dta", {"hits": "Hits"}, "Título")
    table, about = pyreadstat.read_dta(tmp_path / "a.dta")
    assert list(table) == ["the_text", "_2nd_party", "_if", *FRAME.columns[3:8], "n" * 32]
    assert about.column_labels[:3] == ["the text", "2nd.party", "if"]
    assert (about.column_labels[6], about.file_label) == ("Hits", "Título")
    assert list(table["the_text"]) == [text.replace("\0", "") for text in TEXTS]
    assert list(table["n" * 32]) == ["NA", "", "x" * 3000, "自由", "a"]
    assert list(table["_if"].isna()) == [False, True, True, False, False]
    assert (table["day"][0], table["id"][1]) == (FRAME["day"][0], str(2**62 + 1))


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_r_reads_each_kind_of_column(tmp_path):
    write_table(FRAME, tmp_path / "a.rds", {"hits": "Hits"}, "Title", ["One."])
    checks = [
        "is.data.frame(x), identical(dim(x), c(5L, 9L)), identical(x$hits, 0:4)",
        'identical(x$`2nd.party`, factor(c("D", "R", NA, "R", "D")))',
        "identical(x$`if`, c(1.5, NA, Inf, -2, 0)), identical(x$post, c(1, 0, NA, 1, 1))",
        'x$day[1] == as.Date("2020-03-14"), is.na(x$day[5]), format(x$at[1], "%H:%M") == "10:30"',
        f'x$id[2] == "{2**62 + 1}", identical(x[[9]][c(1, 2, 4)], c("NA", NA, "\\u81ea\\u7531"))',
        'attr(x, "labels")[7] == "Hits", attr(x, "notes") == "One."',
    ]
    (tmp_path / "a.R").write_text(f'x <- readRDS("a.rds"); stopifnot({", ".join(checks)})')
    subprocess.run(["Rscript", "a.R"], cwd=tmp_path, check=True)
