"""Token F1 against the reference sets of the test data."""

import json
from collections import Counter, defaultdict

GOLD_FILES = {"ja": "ja_gsd-dev", "zh": "zh_gsd-dev", "th": "th_pud-part"}


def _records(data, name):
    lines = (data / "segmentation" / f"{name}.jsonl").read_bytes().splitlines()
    return [json.loads(line) for line in lines]


def quanteda_records(data):
    by_language = defaultdict(list)
    for record in _records(data, "quanteda"):
        by_language[record["language"]].append(record)
    return by_language


def _f1(pairs):
    shared = total = 0
    for ours, theirs in pairs:
        shared += (Counter(ours) & Counter(theirs)).total()
        total += len(ours) + len(theirs)
    return 2 * shared / total


def quanteda_f1(tokenizer, records):
    """Tokens match by spelling within their paragraph, after the folds that R users apply."""
    return _f1(
        (tokenizer(record["text"]), list(map(tokenizer.normalize, record["tokens"])))
        for record in records
    )


def _spans(tokens):
    """Where each token starts and ends, counting letters and digits only."""
    spans, start = [], 0
    for token in tokens:
        if length := sum(map(str.isalnum, token)):
            spans.append((start, start + length))
            start += length
    return spans


def gold_f1(tokenizer, data):
    """Tokens match if both their ends do. The gold set's punctuation is left out."""
    records = _records(data, GOLD_FILES[tokenizer.settings.language])
    lines = tokenizer.lines([record["text"] for record in records])
    return _f1(
        (_spans(line.split()), _spans(record["tokens"]))
        for line, record in zip(lines, records, strict=True)
    )
