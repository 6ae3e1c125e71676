import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from alcembed.errors import AlcembedError
from alcembed.model import vector_text
from alcembed.model.vector_text import read_vectors

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)
any_word = st.text(st.characters(codec="utf-8", exclude_characters=" \t\r\n\0\ufeff"), min_size=1)
awkward = st.sampled_from(["null", "nan", "NA", '"x', "#", "1", "a\xa0b", "a\u2028b", "</s>"])


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "words.vec"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_vectors(path)

    return read


@seeded
@given(
    st.lists(awkward | any_word, min_size=1, max_size=8, unique=True),
    st.sampled_from(["\n", " \n", "\r\n", " \r\n\n", "\r"]),
    st.sampled_from([" ", "\t", "  "]),
    st.booleans(),
    st.data(),
)
def test_what_is_written_is_read(read, words, end, gap, header, data):
    finite = st.floats(width=32, allow_nan=False, allow_infinity=False)
    vectors = data.draw(arrays(np.float32, (len(words), 3), elements=finite))
    lines = [gap.join([word, *map(str, row)]) for word, row in zip(words, vectors, strict=True)]
    found = read(end.join([f"\ufeff{len(words)} 3"] * header + lines))
    assert found[0] == words
    assert np.array_equal(found[1], vectors)


@seeded
@given(st.integers(0, 30), st.integers(0, 3), st.binary(max_size=3))
def test_damage_gives_a_message_or_finite_vectors(read, place, cut, junk):
    whole = b"3 2\na 0.5 1\nb -1 2e-3\nc 3 4\n"
    try:
        words, vectors = read(whole[:place] + junk + whole[place + cut :])
    except AlcembedError as error:
        assert "words.vec" in str(error)
    else:
        assert len(words) == len(vectors) and np.isfinite(vectors).all()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a 1 2\nb 1 2\n\nc 1\n", "line 4: 1 numbers, where 2"),
        ("a 1 2\nb 1 2\nc 1 2 3\n", "line 3: 3 numbers, where 2"),
        ("1 3\na 1 2\n", "line 2: 2 numbers, where 3"),
        ("a 1 2\nb 1 nan\n", "line 2: not 2 finite numbers"),
        ("a 1 2\nb 1,5 2\n", "line 2: not 2 finite numbers"),
        ("3 2\na 1 2\n", "1 words, but line 1 announces 3"),
        ("1 99999999\na 1\n", "1 to 10,000 numbers"),
        (b"a 1 2\n\xe9 1 2\n", "line 2: not UTF-8"),
        ("\n", "is empty"),
    ],
)
@pytest.mark.parametrize("block", [4, 1 << 20])
def test_errors_give_the_line(read, monkeypatch, block, content, message):
    monkeypatch.setattr(vector_text, "BLOCK_BYTES", block)
    with pytest.raises(AlcembedError, match=message):
        read(content)


@pytest.mark.parametrize("block", [4, 1 << 20])
def test_a_repeated_word_keeps_its_first_vector(read, monkeypatch, block):
    monkeypatch.setattr(vector_text, "BLOCK_BYTES", block)
    words, vectors = read("4 2\na 1 2\nb 3 4\na 5 6\nc 7 8\n")
    assert (words, vectors.tolist()) == (["a", "b", "c"], [[1, 2], [3, 4], [7, 8]])


def test_an_endless_line_is_refused(read):
    with pytest.raises(AlcembedError, match="passes 1 MB"):
        read(b"a" * 6_000_000)
