import pytest

from alcembed.errors import AlcembedError
from alcembed.validation import score_files
from alcembed.validation.score_files import read_analogies, read_pairs


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "file").write_bytes(text.encode(encoding))
        return tmp_path / "file"

    return save


@pytest.mark.parametrize(
    "text",
    [
        "# Word 1\tWord 2\tHuman\nsun\tnull\t1.5\ncafé\tnan\t2\nx\ty\t-3\n",
        "sun. null 1.5\ncafé  nan 2\nx y -3",
        "\ufeffRatings;;\r\n;;\r\nw1;w2;score\r\nsun;null;1,5\r\n\r\ncafé;nan;2\r\nx;y;−3\r\n",
        ',w1,w2,score\n0,"sun","null","1,5"\n1, café, nan, 2\n2,x,y,-3\n',
        "w1\tw2\tPOS\tSimLex999\tconc\nsun\tnull\tN\t1.5\t9\ncafé\tnan\tN\t2\t9\nx\ty\tV\t-3\t9\n",
        "1.5,sun,null\n２,café,nan\n-3,x,y\n",
    ],
)
def test_pairs_however_they_are_saved(text, saved):
    assert read_pairs(saved(text)) == ([("sun", "null"), ("café", "nan"), ("x", "y")], [1.5, 2, -3])


@pytest.mark.parametrize("header", ["", "w1,w2,score\n"])
@pytest.mark.parametrize("rating", ["", "n/a", "NaN", "#DIV/0!", "about 1.5"])
def test_a_first_pair_without_a_rating_is_not_taken_for_a_header(header, rating, saved):
    with pytest.raises(AlcembedError, match=f"line {1 + bool(header)}: expected two words"):
        read_pairs(saved(f"{header}a,b,{rating}\n" + "c,d,1\n" * 4))


@pytest.mark.parametrize(
    "text",
    [
        ": family\na b c d\n\n: gram1\ne f g h\ni j k l\n",
        "w1\tw2\tw3\tw4\r\n:family\r\na\tb\tc\td\r\n:gram1\r\ne\tf\tg\th\r\ni\tj\tk\tl",
        "Analogies;;;\n: family;;;\na;b;c;d\n;;;\n: gram1;;;\ne;f;g;h\ni;j;k;l\n",
    ],
)
def test_analogies_however_they_are_saved(text, saved):
    questions = [list("abcd"), list("efgh"), list("ijkl")]
    assert read_analogies(saved(text)) == (questions, ["family", "gram1", "gram1"])


@pytest.mark.parametrize(
    ("read", "text", "encoding", "message"),
    [
        (read_pairs, "", "utf-8", "not a similarity file"),
        (read_pairs, "a b c d\n", "utf-8", "not a similarity file"),
        (read_pairs, "café b 1\n", "cp1252", "not UTF-8"),
        (read_pairs, "a b 1\n" * 200, "utf-8", "is over"),
        (read_analogies, "a b 1\n", "utf-8", "no analogies"),
        (read_analogies, "a b c d\na b c\n", "utf-8", "line 2: expected four words"),
    ],
)
def test_bad_files_are_refused_with_the_cause(read, text, encoding, message, saved, monkeypatch):
    monkeypatch.setattr(score_files, "MOST_BYTES", 1000)
    with pytest.raises(AlcembedError, match=message):
        read(saved(text, encoding))
