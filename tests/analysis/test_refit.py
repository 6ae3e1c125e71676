import numpy as np
import pytest

import alcembed
from alcembed import AlcembedError
from alcembed.model.vector_export import write_text_vectors
from tests.support.analysis import WORDS, make_vectors

pytestmark = pytest.mark.filterwarnings("ignore:The local A")


@pytest.fixture
def vectors(tmp_path):
    write_text_vectors(tmp_path / "words.vec", WORDS, make_vectors(), header=True)
    return tmp_path / "words.vec"


def test_vectors_without_a_transform_get_one(vectors, model, speeches):
    bare = alcembed.load(vectors=vectors, language="en")
    with pytest.raises(AlcembedError, match=r"words\.vec needs its transform.*refit"):
        bare.contexts(speeches, "bank")
    fitted = bare.refit(speeches)
    np.testing.assert_allclose(fitted.transform, model.refit(speeches).transform, atol=0.01)
    assert list(fitted.quality["transform"]) == ["none", "local"]
    methods = fitted.contexts(speeches, "bank").neighbors().methods
    assert "from words.vec, with the transformation from a fit on our own documents" in methods


@pytest.mark.parametrize(("padding", "stand_in"), [(False, ""), (True, "unknownword")])
def test_words_are_left_out_of_the_fit_as_of_a_search(model, speeches, padding, stand_in):
    edited = speeches["text"].str.replace(r"\b(the|of)\b", stand_in, regex=True)
    fitted = model.refit(speeches, stop_words=["the"], min_length=3, padding=padding)
    np.testing.assert_allclose(fitted.transform, model.refit(list(edited)).transform)


def test_the_options_of_a_fit_stay_with_its_transform(vectors, speeches, tmp_path):
    bare = alcembed.load(vectors=vectors, language="en")
    bare.refit(speeches, window=3, stop_words=iter(["mud"])).save_transform(tmp_path / "a.npz")
    loaded = alcembed.load(vectors=vectors, transform=tmp_path / "a.npz", language="en")
    found = loaded.contexts(["mud fish boat rate mud debt bank"], "bank")
    assert list(found.table["context"]) == ["boat rate debt"]
    assert "Left out of the contexts: stop words" in repr(found)
    assert "mud" in loaded.contexts(["mud bank"], "bank", stop_words=False).table["context"][0]
