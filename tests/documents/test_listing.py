import pytest

from alcembed.documents.listing import files_read, list_files
from alcembed.errors import AlcembedError


def folder_of(tmp_path, names):
    for name in names.split():
        (tmp_path / name).touch()
    return [tmp_path]


@pytest.mark.parametrize(
    ("names", "read", "reasons"),
    [
        ("a.docx b.PDF c.txt", "a.docx b.PDF c.txt", []),
        ("a.pdf a.txt b.docx b.pdf", "a.txt b.docx", ["a copy in another format"]),
        ("a.csv.gz a.dta a.rds", "a.csv.gz", ["a copy in another format"]),
        ("a.csv codebook.pdf", "a.csv", ["Word or PDF beside tables"]),
        ("a.txt b.doc README.md ~$a.docx", "a.txt", ["of another kind"]),
    ],
)
def test_no_document_is_read_twice_and_what_is_left_out_is_named(tmp_path, names, read, reasons):
    listing = list_files(folder_of(tmp_path, names))
    assert [file.name for file in listing.files] == read.split()
    assert list(listing.left_out) == reasons


def test_a_folder_of_refused_files_gets_the_way_forward(tmp_path):
    with pytest.raises(AlcembedError, match=r"No documents.*a.xml is TEI"):
        list_files(folder_of(tmp_path, "README a.xml b.xml"))


def test_the_files_read_include_parlamints_metadata(tmp_path):
    files = files_read(folder_of(tmp_path, "s.txt s-meta.tsv s-meta-en.tsv s-ana-meta.tsv s.xml"))
    assert [file.name for file in files] == ["s.txt", "s-meta.tsv"]
