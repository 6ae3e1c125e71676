from collections import Counter
from itertools import accumulate

import numpy as np
import pytest

from alcembed.corpus import encode as encode_module
from alcembed.corpus import keep_out
from alcembed.corpus.encode import encode
from alcembed.corpus.encoded import LINE_END, EncodedCorpus
from alcembed.settings import FastTextSettings, UnseenSettings
from alcembed.text.document_ends import marking_ends
from alcembed.training.fasttext.reference import train_with_fasttext
from alcembed.training.loop import TrainingJob


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(keep_out, "FEWEST_TOKENS", 100)
    for module in (keep_out, encode_module):
        monkeypatch.setattr(module, "BLOCK_BYTES", 5000)


def documents(number=400, lines=3):
    """Each line is told from all others by its words, and each document has a word of its own."""
    rng = np.random.default_rng(0)
    return [
        [
            " ".join([f"d{document}", *(f"é{word}" for word in rng.integers(50, size=19))])
            for _ in range(rng.integers(1, 2 * lines))
        ]
        for document in range(number)
    ]


def hold_out(folder, texts, min_count=1, marked=True, **settings):
    tokens, ends = folder / "tokens.txt", folder / "ends"
    tokens.write_text("".join(line + "\n" for text in texts for line in text), "utf-8")
    if marked:
        with marking_ends(ends) as mark:
            mark(accumulate(map(len, texts)))
    unseen = UnseenSettings(**{"share": 0.1} | settings)
    encode(tokens, folder / "encoded", min_count, 2, unseen, ends)
    return EncodedCorpus.open(folder / "encoded")


def spelt(corpus, ids):
    words = [*corpus.vocabulary.words, "\n", "?"]
    return [line.strip() for line in " ".join(words[i] for i in ids).split("\n")[:-1]]


def test_whole_documents_count_for_nothing_in_the_training(tmp_path):
    texts = documents()
    corpus = hold_out(tmp_path, texts)
    kept = [text for n, text in enumerate(texts) if f"d{n}" in corpus.vocabulary.ids]
    out = [text for text in texts if text not in kept]
    lines = [line for text in kept for line in text]
    assert spelt(corpus, corpus.ids[:]) == lines
    counts = dict(zip(corpus.vocabulary.words, corpus.vocabulary.counts, strict=True))
    assert counts == Counter(" ".join(lines).split())

    unseen, record = corpus.unseen(), corpus.record["unseen"]
    found = [spelt(corpus, ids) for ids in np.split(unseen.ids, unseen.ends[:-1])]
    assert found == [["? " + line.partition(" ")[2] for line in text] for text in out]
    assert (record["unit"], record["units"]) == ("documents", len(out))
    assert record["tokens"] + corpus.record["tokens"] == 20 * sum(map(len, texts))
    assert record["tokens"] / corpus.record["tokens"] == pytest.approx(1 / 9, rel=0.05)


def test_the_seed_decides_and_the_min_count_does_not(tmp_path):
    def spans(**options):
        return hold_out(tmp_path, documents(), **options).unseen().spans.tolist()

    assert spans() == spans(min_count=5) != spans(seed=2)


def test_the_cap_and_the_ways_to_keep_nothing_out(tmp_path):
    texts = documents()
    assert 400 < hold_out(tmp_path, texts, max_tokens=500).record["unseen"]["tokens"] < 600
    for share in (0, 0.001):
        corpus = hold_out(tmp_path, texts, share=share)
        assert corpus.unseen() is None
        assert corpus.record["tokens"] == 20 * sum(map(len, texts))


@pytest.mark.parametrize("layout", ["unmarked", "long documents", "one line", "stale marks"])
def test_without_short_documents_passages_are_kept_out(tmp_path, layout):
    texts = documents(3, lines=400)
    words = [word for text in texts for line in text for word in line.split()]
    if layout == "stale marks":
        hold_out(tmp_path, documents())
    texts = [[" ".join(words)]] if layout == "one line" else texts
    corpus = hold_out(tmp_path, texts, marked=layout in ("long documents", "one line"))
    record, unseen = corpus.record["unseen"], corpus.unseen()
    assert record["unit"] == "passages"
    assert record["tokens"] / len(words) == pytest.approx(0.1, rel=0.15)
    ids = np.r_[corpus.ids[:], unseen.ids]
    assert Counter(corpus.vocabulary.words[i] for i in ids[ids != LINE_END]) == Counter(words)
    if layout == "one line":
        assert corpus.record["lines"] > 15  # no window joins the two sides of a passage
    else:
        assert {len(line.split()) for line in spelt(corpus, ids)} == {20}


def test_copies_leave_the_training_too_but_boilerplate_stays(tmp_path):
    footer = "this is the line that ends every one of the documents"
    texts = [[*text, footer] for text in documents(200)] * 2
    corpus = hold_out(tmp_path, texts)
    trained, unseen = (spelt(corpus, ids) for ids in (corpus.ids[:], corpus.unseen().ids))
    assert unseen.count(footer) == 1
    assert trained.count(footer) > 340
    assert {line.split()[0] for line in unseen} == {"?", "this"}
    assert corpus.record["unseen"]["copied_lines"] > 50


def test_fasttext_itself_reads_only_the_training_text(tmp_path, monkeypatch):
    fasttext = pytest.importorskip("fasttext")
    corpus, read, train = hold_out(tmp_path, documents()), [], fasttext.train_unsupervised

    def watched(path, **options):
        read.extend((tmp_path / path).read_text("utf-8").splitlines())
        return train(path, **options)

    monkeypatch.setattr(fasttext, "train_unsupervised", watched)
    settings = FastTextSettings(dim=4, epochs=1, buckets=100)
    paths = (tmp_path / name for name in ("encoded", "tokens.txt", "trained"))
    # Each of fastText's threads initialises a tenth of its matrix, and the rest is left as it is.
    train_with_fasttext(*paths, settings, TrainingJob(threads=11))
    assert read == spelt(corpus, corpus.ids[:])
    assert not list(tmp_path.glob(".partial*"))
