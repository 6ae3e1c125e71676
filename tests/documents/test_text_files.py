import textwrap

import docx
import pytest
from docx.oxml import parse_xml
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from alcembed.errors import AlcembedError
from tests.support.documents import PARAGRAPHS, read, saved

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def write_pdf(path, *pages):
    with PdfPages(path) as pdf:
        for text in pages:
            figure = Figure(figsize=(8, 11))
            figure.text(0.05, 0.5, text, size=9)
            pdf.savefig(figure)


def test_a_wrapped_file_has_a_document_a_paragraph(tmp_path):
    path = saved(tmp_path, "\r\n\r\n".join(textwrap.fill(p, 60) for p in PARAGRAPHS), "a.txt")
    assert list(read(path)["text"]) == PARAGRAPHS


def test_word_with_tables_and_tracked_changes(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("Im")
    paragraph.add_run("migration").bold = True
    for change in (
        f"<w:del {W}><w:r><w:delText>fell</w:delText></w:r></w:del>",
        f"<w:moveFrom {W}><w:r><w:t>moved</w:t></w:r></w:moveFrom>",
        f"<w:ins {W}><w:r><w:tab/><w:t>rose.</w:t></w:r></w:ins>",
    ):
        paragraph._p.append(parse_xml(change))
    document.add_table(1, 1).cell(0, 0).text = "In a cell"
    document.save(tmp_path / "a.docx")
    assert list(read(tmp_path / "a.docx")["text"]) == ["Immigration rose.", "In a cell"]
    assert read(tmp_path)[["file", "text"]].to_numpy().tolist() == [
        ["a", "Immigration rose.\nIn a cell"]
    ]


def test_a_pdf_is_read_by_paragraph_across_its_pages(tmp_path):
    wrapped = "\n".join(textwrap.fill(paragraph, 70) for paragraph in PARAGRAPHS)
    first, _, second = wrapped.replace("harbour", "har-\nbour").partition("\n")
    write_pdf(tmp_path / "a.pdf", first, second)
    assert list(read(tmp_path / "a.pdf")["text"]) == PARAGRAPHS


def test_a_scan_is_refused(tmp_path):
    write_pdf(tmp_path / "a.pdf", "")
    with pytest.raises(AlcembedError, match="pictures of pages"):
        read(tmp_path)
