import pytest

from alcembed.errors import AlcembedError
from tests.support.documents import read, saved

NAME = "ParlaMint-LV_2019"


def test_speeches_get_their_metadata_and_nothing_else_in_the_folder_is_read(tmp_path):
    path = saved(tmp_path, f'{NAME}-U2\t"Jā [[Aplausi]]\n{NAME}-U1\tNē\n', f"{NAME}.txt")
    with pytest.raises(AlcembedError, match="needs its -meta"):
        read(path)
    rows = f'{NAME}-U1\t-\t-\t\n{NAME}-U2\tNA\t"Visu" un "LNNK"\t\n'
    saved(tmp_path, f"ID\tParty\tName\n{rows}", f"{NAME}-meta-en.tsv")
    for ending in ("-ana-meta.tsv", "-ana-meta-en.tsv", ".conllu", ".ana.xml", ".vert"):
        saved(tmp_path, "ID\tSenti_3\n", NAME + ending)
    saved(tmp_path, f"{NAME}-U1\tNo\n", "ParlaMint-LV-en_2019.txt")
    for source in (path, tmp_path):
        assert read(source)[["party", "name", "text"]].fillna("").to_numpy().tolist() == [
            ["NA", '"Visu" un "LNNK"', '"Jā'],
            ["", "", "Nē"],
        ]


@pytest.mark.parametrize(
    "note",
    ["[[a]]", "[[a [b]: c]]", "[[a [b]]]", "[[[a]]]", "[[a [[b]] c]]", "[[a [b]]", "[[a] b]]"],
)
def test_notes_go_with_the_brackets_in_them(tmp_path, note):
    saved(tmp_path, "ID\tParty\nu1\tA\n", "s-meta.tsv")
    text = read(saved(tmp_path, f"u1\tone {note} two [sic] {note}three", "s.txt"))["text"][0]
    assert text.split() == ["one", "two", "[sic]", "three"]


def test_real_parlamint(data):
    frame = read(data / "parliament/samples")
    assert set(frame["date"]) == {"2019-01-16", "2022-09-07"}
    assert frame["speaker_minister"].notna().all()
