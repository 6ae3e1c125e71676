import hashlib
import lzma
import textwrap

import pytest

from alcembed.corpus.collect import collect
from alcembed.documents.formats import ReadOptions
from alcembed.errors import AlcembedError
from alcembed.text.document_ends import read_document_ends
from tests.support.documents import PARAGRAPHS


def test_tables_and_text_become_a_paragraph_a_line(tmp_path):
    folder, output = tmp_path / "corpus", tmp_path / "text.txt"
    folder.mkdir()
    (folder / "a.csv").write_text('id;Speech\n1;"one\r\ntwo"\n2;\n3;NA\n')
    (folder / "b.txt.xz").write_bytes(lzma.compress("\ufeff três \r\n\r\nfour".encode()))
    record = collect([folder, folder / "a.csv"], output, ReadOptions("speech"), tmp_path / "ends")
    assert list(read_document_ends(tmp_path / "ends")) == [2, 3, 5]
    assert output.read_bytes().decode() == "one\ntwo\nNA\ntrês\nfour\n"
    assert (record["documents"], record["paragraphs"]) == (3, 5)
    assert record["dropped"] == {"empty document": 1}
    digest = hashlib.sha256((folder / "a.csv").read_bytes()).hexdigest()
    assert [file["name"] for file in record["files"]] == ["a.csv", "b.txt.xz"]
    assert record["files"][0]["sha256"] == digest


@pytest.mark.parametrize(("content", "message"), [(b" \n", "no text"), (b"a\n\xe9", "not UTF-8")])
def test_a_failure_leaves_no_output(tmp_path, content, message):
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(AlcembedError, match=message):
        collect([tmp_path / "a.txt"], tmp_path / "text.txt", ReadOptions())
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def test_an_input_is_never_replaced(tmp_path):
    (tmp_path / "a.txt").write_text("mine\n\n")
    with pytest.raises(AlcembedError, match="one of the inputs"):
        collect([tmp_path], tmp_path / "a.txt", ReadOptions())


@pytest.mark.parametrize(
    ("name", "form"), [("a.txt", "{}"), ("a.csv", 'id,text\n1,"{}"'), ("a.txt", 'id,text\n1,"{}"')]
)
def test_wrapped_text_is_trained_on_by_paragraph_and_a_header_never(tmp_path, name, form):
    wrapped = "\n\n".join(textwrap.fill(paragraph, 70) for paragraph in PARAGRAPHS)
    (tmp_path / name).write_text(form.format(wrapped.replace("harbour", "har-\nbour")))
    (tmp_path / "b.doc").touch()
    record = collect([tmp_path], tmp_path / "text.out", ReadOptions())
    assert (tmp_path / "text.out").read_text().splitlines() == PARAGRAPHS
    assert record["dropped"] == {"file: of another kind": 1}
