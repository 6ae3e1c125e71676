import numpy as np
import pyarrow as pa

from alcembed.corpus.vocabulary import Vocabulary
from alcembed.validation.word_lists import POLITICAL_WORDS, default_words, speller


def test_default_words_are_political_only_in_english():
    letters = "abcdefghijklmnopqrstuvwxyz"
    words = [word for a in letters for b in letters for word in (f"xy{a}{b}", f"19{a}{b}", a + b)]
    vocabulary = Vocabulary(pa.array([*words, *POLITICAL_WORDS]), np.ones(len(words) + 8, int))
    assert default_words(vocabulary, "en") == list(POLITICAL_WORDS)
    maltese = default_words(vocabulary, "mt")
    assert len(set(maltese)) == 8 and all(word.startswith("xy") for word in maltese)


def test_words_are_spelt_by_the_languages_rules_without_its_segmenter():
    assert speller({"settings": {"language": "tr", "name": "whitespace"}})("IRAK’ta") == "ırak'ta"
    assert speller({"settings": {"language": "zh", "name": "stanza"}})("经济") == "經濟"
