import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

import alcembed
from alcembed import AlcembedError
from alcembed.analysis.search import capacity, corpus, surroundings
from tests.support.analysis import make_transform, write_model


def around(model, texts, pattern, **options):
    return list(model.contexts(texts, pattern, **options).table["context"])


def test_an_embedding_is_a_times_the_mean_of_the_known_words(model):
    hits = model.contexts(["fish river xyzzy bank boat water mud"], "bank", window=2)
    mean = np.mean([model.vector(word) for word in ("river", "boat", "water")], axis=0)
    assert_allclose(hits.embeddings[0], make_transform() @ mean, rtol=1e-5)
    assert hits.summary.coverage == 3 / 4
    assert hits.summary.unknown_words == {"xyzzy": 1}


def test_windows_and_phrases_end_with_the_document(model, monkeypatch):
    monkeypatch.setattr(corpus, "_BATCH_CHARACTERS", 5)
    texts = ["mud river", "", "Bank fish", None, "boat\nriver bank"]
    assert around(model, texts, "bank") == ["fish", "boat river"]
    assert around(model, texts, "river bank") == ["boat"]


@pytest.mark.parametrize(
    ("pattern", "syntax", "forms"),
    [
        ("BANK", "glob", ["bank"]),
        ("Bank*", "glob", ["bank", "banks", "banking"]),
        ("bank?", "glob", ["banks"]),
        ("L’E*", "glob", ["l'eau"]),
        ("Large/Banks!", "glob", ["large banks"]),
        ("large bank*", "glob", ["large banks"]),
        ("bank*", "fixed", ["bank"]),
        (r"^bank\S$", "regex", ["banks"]),
        (r"^l[^ ]+e$ ks$", "regex", ["large banks"]),
        (["bank", "ban?", "banks"], "glob", ["bank", "banks"]),
    ],
)
def test_patterns(model, pattern, syntax, forms):
    text = "The bank, the large banks and banking of l’eau here"
    assert list(model.contexts([text], pattern, syntax=syntax).table["match"]) == forms


def test_the_summary_tells_what_was_missed_and_dropped(model):
    texts = ["mud dell'bank water anti-banking", "river bank here", "xyzzy bank", "fish banks"]
    summary = model.contexts(texts, ["bank*", "river bank", "zebra"]).summary
    assert summary.forms == {"river bank": 1, "bank": 1, "banks": 1}
    assert summary.near_misses == {"dell'bank": 1, "anti-banking": 1}
    assert summary.unmatched == ["zebra"]
    assert summary.hits == 2
    assert summary.dropped == {
        "overlapping another hit": 1,
        "no context word that the model knows": 1,
    }


def test_a_clitic_without_an_apostrophe_is_a_near_miss(tmp_path):
    hebrew = alcembed.load(write_model(tmp_path, language="he"))
    assert hebrew.contexts(["mud הגירה fish וההגירה"], "הגירה").summary.near_misses == {
        "וההגירה": 1
    }


@pytest.mark.parametrize(
    ("options", "context"),
    [
        ({}, "of the boat mud"),
        ({"stop_words": True}, "river fish boat mud"),
        ({"stop_words": ["The", "OF"], "padding": True}, "boat mud"),
        ({"min_length": 4}, "river fish boat river"),
        ({"min_length": 4, "min_frequency": 2}, "river river"),
        ({"min_length": 4, "min_frequency": 2, "padding": "rare"}, "river river"),
        ({"stop_words": "en", "min_frequency": 2, "padding": "rare"}, "river"),
    ],
)
def test_leaving_words_out(model, options, context):
    text = "river fish of the bank boat mud river"
    assert around(model, [text], "bank", window=2, **options) == [context]


def test_a_stop_word_can_be_searched_for_and_listed_in_a_file(model, tmp_path):
    (tmp_path / "stops.txt").write_bytes(b"\xef\xbb\xbfThe\r\nmud, of\r\n")
    found = around(model, ["fish of the mud boat"], "the", stop_words=tmp_path / "stops.txt")
    assert found == ["fish boat"]


def test_tokenized_text_is_only_split(model):
    assert around(model, [" mud  Fish, bank\tboat "], "bank", tokenized=True) == ["mud Fish, boat"]


def test_every_kind_of_input_gives_the_same(model, speeches, hits):
    shuffled_index = speeches.set_axis(speeches.index[::-1])
    tables = (shuffled_index, pa.table(speeches), speeches.to_dict("records"))
    for source in (*tables, list(speeches.text), speeches.text):
        assert np.array_equal(model.contexts(source, "bank").embeddings, hits.embeddings)
    assert model.contexts(shuffled_index, "bank").table.equals(hits.table)


def test_whole_documents(model):
    documents = model.documents(pd.DataFrame({"text": ["fish boat", "xyzzy", "cash"]}))
    assert list(documents.table["document"]) == [1, 3]
    assert_allclose(documents.embeddings[1], make_transform() @ model.vector("cash"), rtol=1e-5)


@pytest.mark.parametrize(
    ("pattern", "options", "message"),
    [
        ("bankk", {}, "No hits.*They do have: bank"),
        ("!", {}, "no word in it"),
        ("(", {"syntax": "regex"}, "not a regular expression"),
        ("bank", {"window": 0}, "window must be"),
        ("bank", {"window": 10**9}, "up to 1,000"),
        ("bank", {"stop_words": "klingon"}, "neither a file"),
        ("bank", {"text": "speech"}, "no column 'speech'"),
        ("bank", {"min_length": 99}, "None of the .* hits is left"),
    ],
)
def test_refusals(model, speeches, pattern, options, message):
    with pytest.raises(AlcembedError, match=message):
        model.contexts(speeches, pattern, **options)


def test_too_many_contexts_are_refused(model, speeches, monkeypatch):
    monkeypatch.setattr(capacity, "MAX_CONTEXTS", 10)
    with pytest.raises(AlcembedError, match="pass the limit"):
        model.contexts(speeches, "bank")


def test_a_model_of_another_language_is_refused(model):
    text = (
        "Hoy hablamos de la inmigración en el bank porque los ciudadanos quieren que el gobierno "
        "haga algo por ellos y para sus familias, pero nadie sabe cómo ni cuándo será, here"
    )
    with pytest.raises(AlcembedError, match="model is for `en`, but the documents look like `es`"):
        model.contexts([text], "nadie")
    assert len(model.contexts([text], "será", check_language=False)) == 1


def test_the_limits_count_what_is_there(model, monkeypatch):
    texts = ["river bank bank bank water"] * 10
    monkeypatch.setattr(capacity, "MAX_CONTEXTS", 10)
    monkeypatch.setattr(capacity, "MAX_CONTEXT_WORDS", 30)
    assert len(model.contexts(texts, "bank bank", window=1000)) == 10
    with pytest.raises(AlcembedError, match="20 contexts or more"):
        model.contexts(texts, ["bank bank", "river"], window=1)
    with pytest.raises(AlcembedError, match="40 words pass the limit"):
        model.contexts(texts, "river")


def test_blocks_do_not_change_the_hits(model, speeches, hits, monkeypatch):
    monkeypatch.setattr(surroundings, "_WORDS_A_BLOCK", 170)
    again = model.contexts(speeches, "bank")
    assert again.table.equals(hits.table)
    assert_allclose(again.embeddings, hits.embeddings, rtol=1e-5, atol=1e-6)
