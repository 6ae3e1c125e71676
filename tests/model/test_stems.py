import numpy as np
import pytest

from alcembed import AlcembedError
from alcembed.model.space import WordSpace
from alcembed.model.stems import nearest_by_stem
from alcembed.text.settings import tokenizer_for
from alcembed.text.tokenizer import Tokenizer

WORDS = ["libertad", "Libertades", "derecho", "derechos", "ley", "leyes", "paz"]


def space_of(language, words=WORDS):
    angles = np.linspace(0, 1.5, len(words))
    vectors = np.c_[np.cos(angles), np.sin(angles)].astype(np.float32)
    return WordSpace(words, vectors, Tokenizer(tokenizer_for(language)))


def test_the_nearest_form_stands_for_its_stem():
    found = nearest_by_stem(space_of("es"), np.array([1.0, 0]), 2)
    assert [(word, forms) for word, _, forms in found] == [
        ("libertad", "Libertades"),
        ("derecho", "derechos"),
    ]
    assert found[1][1] == pytest.approx(np.cos(0.5))


def test_a_word_is_not_its_own_neighbour_in_any_form():
    found = nearest_by_stem(space_of("es"), "libertad", 9)
    assert [word for word, *_ in found] == ["derecho", "ley", "paz"]


def test_the_search_goes_on_past_many_forms():
    words = ["habla" + end for end in ("", "r", "mos", "n", "s", "ba", "ban", "do", "ndo", "ron")]
    found = nearest_by_stem(space_of("es", [*words, "paz"]), np.array([1.0, 0]), 2)
    assert [word for word, *_ in found] == ["habla", "paz"]


def test_a_language_without_a_stemmer_is_refused():
    with pytest.raises(AlcembedError, match="no stemmer for `mt`"):
        nearest_by_stem(space_of("mt"), "paz", 1)
