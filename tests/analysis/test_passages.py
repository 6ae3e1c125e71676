from alcembed.analysis.search import quotes

TEXTS = ["", "Never! “The river-Bank, (BANK)… l’eau” here, today.", "Large\nmon-\ney bank"]


def passages(result):
    return list(result[quotes.QUOTE].itertuples(index=False, name=None))


def test_hits_are_quoted_as_they_were_written(model):
    assert passages(model.contexts(TEXTS, "bank").quotes(width=1)) == [
        ("river-Bank, (", "BANK", ")… l’eau”"),
        ("mon-\ney ", "bank", ""),
    ]
    found = model.contexts(TEXTS, "l'eau here", stop_words=["today"]).quotes()
    assert passages(found) == [("Never! “The river-Bank, (BANK)… ", "l’eau” here", ", today.")]
    assert repr(found).endswith("(BANK)… [l’eau” here], today.")


def test_whole_documents_and_tokenized_texts(model):
    assert passages(model.documents(TEXTS).quotes(width=1))[0] == ("", "", "Never! “The")
    found = model.contexts(["the , bank . mud"], "bank", tokenized=True)
    assert passages(found.quotes(width=1)) == [(", ", "bank", " .")]


def test_every_passage_is_in_its_document(hits, speeches, monkeypatch):
    monkeypatch.setattr(quotes, "_TOKENS_A_BLOCK", 100)
    for result in (hits.quotes("gender"), hits.nearest_contexts("party", width=3)):
        texts = speeches["text"][result["source_document"] - 1]
        assert all("".join(p) in text for p, text in zip(passages(result), texts, strict=True))
        assert set(result["keyword"]) == {"Bank"}
    assert len(hits.quotes()) == len(hits)
