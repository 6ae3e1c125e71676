from collections import Counter

import numpy as np
import pytest

from alcembed.corpus import encode as encode_module
from alcembed.corpus.encode import encode
from alcembed.corpus.encoded import LINE_END, UNKNOWN, EncodedCorpus, IdFile
from alcembed.errors import AlcembedError
from tests.support.corpora import encoded, topic_lines


@pytest.mark.parametrize("block_bytes", [7, 1000, 1 << 20])
def test_ids_spell_the_corpus_at_any_block_size(tmp_path, monkeypatch, block_bytes):
    monkeypatch.setattr(encode_module, "BLOCK_BYTES", block_bytes)
    lines = topic_lines(lines=40)
    corpus = EncodedCorpus.open(encoded(tmp_path, lines))

    counts = Counter(word for line in lines for word in line)
    frequent = sorted((w for w in counts if counts[w] >= 2), key=lambda w: (-counts[w], w))
    assert corpus.vocabulary.words == frequent
    assert corpus.vocabulary.counts.tolist() == [counts[word] for word in frequent]
    ids = corpus.vocabulary.ids
    expected = [n for line in lines for n in [*(ids.get(w, UNKNOWN) for w in line), LINE_END]]
    assert corpus.ids[:].tolist() == expected
    assert (corpus.record["lines"], corpus.record["types"]) == (40, len(counts))
    assert corpus.record["tokens"] == counts.total()


def test_empty_lines_and_a_missing_last_line_end(tmp_path):
    (tmp_path / "tokens").write_bytes(b"a b\n\nb  a")
    encode(tmp_path / "tokens", tmp_path / "encoded", 1)
    corpus = EncodedCorpus.open(tmp_path / "encoded")
    assert corpus.ids[:].tolist() == [0, 1, LINE_END, LINE_END, 1, 0, LINE_END]


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "has no words"), (b"a a b\n", "occurs 2 times. Lower min_count"), (b"\xff\n", "UTF-8")],
)
def test_unusable_corpora_are_named(tmp_path, content, message):
    (tmp_path / "tokens").write_bytes(content)
    with pytest.raises(AlcembedError, match=message):
        encode(tmp_path / "tokens", tmp_path / "encoded", 3)
    assert not (tmp_path / "encoded").exists()


def test_ids_are_read_past_two_to_the_31(tmp_path):
    start = 2**31 + 5
    with (tmp_path / "ids").open("wb") as file:
        file.seek(4 * start)  # a sparse file, which takes no room
        file.write(np.array([7, 8, 9], dtype=np.int32).tobytes())
    ids = IdFile(tmp_path / "ids")
    assert len(ids) == start + 3
    assert ids[start - 1 : start + 100].tolist() == [0, 7, 8, 9]


def test_ids_that_are_cut_short_are_refused(tmp_path):
    (tmp_path / "tokens").write_text("a b c\na b\n")
    encode(tmp_path / "tokens", tmp_path / "out", 1)
    ids = EncodedCorpus.open(tmp_path / "out").ids.path
    ids.write_bytes(ids.read_bytes()[:-4])
    with pytest.raises(AlcembedError, match="24 bytes instead of 28"):
        EncodedCorpus.open(tmp_path / "out")
