import numpy as np
import pytest

from alcembed.corpus.encoded import EncodedCorpus
from alcembed.validation import repetition
from tests.support.corpora import encoded

TEMPLATE = "{} is a village in the north of the land"


def measure(folder, lines):
    return repetition.measure_repetition(EncodedCorpus.open(encoded(folder, lines)), seed=1)


def mixed_lines(times):
    """Of each 1,000 tokens, 300 are a bot's, 200 stand twice, and the rest are new."""
    words = np.random.default_rng(0).integers(50, size=(60 * times, 10)).astype(str).tolist()
    bots = [TEMPLATE.format(f"place{n}").split() for n in range(30 * times)]
    return words + words[: 10 * times] + bots


@pytest.mark.parametrize("chunk", [13, 10**6])
def test_a_small_corpus_is_counted_exactly(chunk, tmp_path, monkeypatch):
    monkeypatch.setattr(repetition, "CHUNK_TOKENS", chunk)
    found = measure(tmp_path, mixed_lines(1))
    assert (found["repeated_share"], found["boilerplate_share"]) == (0.5, 0.3)
    (example,) = found["examples"]
    assert example["text"] in TEMPLATE.format("…") and example["count"] == 30


def test_a_larger_corpus_is_sampled(tmp_path):
    found = measure(tmp_path, mixed_lines(60))
    assert found["sampled_tokens"] < 10_000
    assert found["repeated_share"] == pytest.approx(0.5, abs=0.02)
    assert found["boilerplate_share"] == pytest.approx(0.3, abs=0.02)


def test_short_lines_and_runs_of_rare_words_are_not_repeats(tmp_path):
    rare = [["the", *(f"rare{line}x{n}" for n in range(9))] for line in range(20)]
    assert measure(tmp_path, rare + [list("abcdefg")] * 20)["repeated_share"] == 0
