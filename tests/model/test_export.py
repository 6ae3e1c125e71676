import hashlib
import shutil
from dataclasses import replace

import numpy as np
import pytest
import rdata
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors

from alcembed.alc.fit import fit_transform
from alcembed.errors import AlcembedError
from alcembed.model import export as export_module
from alcembed.model.export import ExportInputs, export
from alcembed.model.fasttext_bin import export_bin
from alcembed.model.folder import ModelFolder
from alcembed.model.vector_export import write_text_vectors
from alcembed.runtime.files import read_record, write_record
from alcembed.settings import AlcSettings, FastTextSettings
from alcembed.training.fasttext.reference import train_with_fasttext
from alcembed.training.fasttext.train import train_fasttext
from alcembed.training.loop import TrainingJob
from tests.support.corpora import encoded, share_of_neighbors_in_topic, topic_lines

UNSEEN = ["kelbna", "ħobżiet", "водопад", "水道", "𐌰𐌱𐌲"]


def trained(folder, min_count, engine="native"):
    corpus = encoded(folder, topic_lines(), min_count)
    settings = FastTextSettings(engine=engine, dim=12, buckets=40_000, subsample=0.01, epochs=8)
    if engine == "native":
        train_fasttext(corpus, folder / "trained", settings, TrainingJob())
    else:
        train_with_fasttext(
            corpus, folder / "tokens.txt", folder / "trained", settings, TrainingJob()
        )
    fit_transform(corpus, folder / "trained", folder / "a.npz", AlcSettings(window=4))
    write_record(folder / "text.json", {"documents": 1})
    write_record(folder / "tokens.json", {"settings": {"language": "mt"}})
    names = "trained", "a.npz", "text.json", "tokens.json"
    return ExportInputs(corpus, *(folder / name for name in names))


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("first"), 2)


@pytest.fixture(scope="module")
def later_sources(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("later"), 20)


def listing(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize(("kind", "suffix"), [("fasttext", "vec"), ("glove", "txt")])
def test_the_authors_files_hold_the_model(sources, tmp_path, kind, suffix):
    export(kind, "mtwiki", sources, tmp_path)
    text, matrix = f"{kind}_vectors_mtwiki.{suffix}", f"{kind}_transform_mtwiki_2.rds"
    assert listing(tmp_path) == [kind, matrix, text]
    model = ModelFolder.open(tmp_path / kind)
    read = KeyedVectors.load_word2vec_format(tmp_path / text, no_header=kind == "glove")
    assert read.index_to_key == model.vocabulary.words
    np.testing.assert_allclose(read.vectors, model.vectors, atol=1e-6)
    assert np.array_equal(rdata.read_rds(tmp_path / matrix), model.transform)
    assert model.record["alc"]["window"] == 4
    vectors = (tmp_path / kind / "vectors.npy").read_bytes()
    assert model.record["checksums"]["vectors.npy"] == hashlib.sha256(vectors).hexdigest()


def test_numbers_are_written_as_printf_would(tmp_path):
    vectors = np.array([[0.25, -1e-6, 9.9999999, -10.5, 123456.75, -999999.5, 0]], dtype=np.float32)
    write_text_vectors(tmp_path / "out", ['"x'], vectors, header=False)
    assert (tmp_path / "out").read_text() == '"x' + "".join(f" {x:.6f}" for x in vectors[0]) + "\n"


def test_a_new_run_moves_the_whole_former_set_aside(sources, later_sources, tmp_path):
    export("fasttext", "mtwiki", sources, tmp_path)
    export_bin(tmp_path / "fasttext", sources.trained, tmp_path / "fasttext_model_mtwiki.bin")
    former = listing(tmp_path)
    export("glove", "mtwiki", sources, tmp_path)
    export("fasttext", "mtwiki", later_sources, tmp_path)

    assert [path.name for path in sorted(tmp_path.glob("*.rds"))] == [
        "fasttext_transform_mtwiki_20.rds",
        "glove_transform_mtwiki_2.rds",
    ]
    assert not list(tmp_path.glob("*.bin"))
    [aside] = (tmp_path / "superseded").iterdir()
    assert listing(aside) == former
    assert ModelFolder.open(aside / "fasttext").record["min_count"] == 2


def test_a_full_disk_leaves_the_former_set(sources, later_sources, tmp_path, monkeypatch):
    def full_disk(*arguments):
        raise OSError("No space left on device")

    export("fasttext", "mtwiki", sources, tmp_path)
    former = listing(tmp_path)
    monkeypatch.setattr(export_module.rds, "write_matrix", full_disk)
    with pytest.raises(OSError, match="No space"):
        export("fasttext", "mtwiki", later_sources, tmp_path)
    assert listing(tmp_path) == former
    assert ModelFolder.open(tmp_path / "fasttext").record["min_count"] == 2


def test_an_a_of_other_vectors_is_neither_published_nor_loaded(sources, later_sources, tmp_path):
    with pytest.raises(AlcembedError, match="other vectors"):
        export("glove", "mtwiki", replace(sources, transform=later_sources.transform), tmp_path)
    export("glove", "mtwiki", sources, tmp_path)
    shutil.copyfile(later_sources.transform, tmp_path / "glove/transform.npz")
    with pytest.raises(AlcembedError, match="other vectors"):
        _ = ModelFolder.open(tmp_path / "glove").transform


@pytest.mark.parametrize(
    "name", ["vectors.npy", "transform.npz", "vocabulary.parquet", "model.json"]
)
def test_a_file_cut_short_is_named_as_damage(sources, tmp_path, name):
    export("glove", "mtwiki", sources, tmp_path)
    path = tmp_path / "glove" / name
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(AlcembedError, match="damaged or incomplete"):
        _ = ModelFolder.open(tmp_path / "glove").transform


def test_a_later_format_asks_for_an_upgrade(sources, tmp_path):
    export("glove", "mtwiki", sources, tmp_path)
    record = tmp_path / "glove/model.json"
    write_record(record, read_record(record) | {"format_version": 2})
    with pytest.raises(AlcembedError, match="Upgrade alcembed"):
        ModelFolder.open(tmp_path / "glove")


def open_in_gensim(path):
    return load_facebook_vectors(path).get_vector


def open_in_fasttext(path):
    return pytest.importorskip("fasttext").load_model(str(path)).get_word_vector


@pytest.mark.parametrize("open_bin", [open_in_gensim, open_in_fasttext])
def test_the_bin_gives_our_vectors_elsewhere(sources, tmp_path, open_bin):
    export("fasttext", "mtwiki", sources, tmp_path)
    export_bin(tmp_path / "fasttext", sources.trained, tmp_path / "model.bin")
    vector_of = open_bin(tmp_path / "model.bin")
    model, subwords = (
        ModelFolder.open(tmp_path / "fasttext"),
        ModelFolder.open(tmp_path / "fasttext").subwords,
    )
    np.testing.assert_allclose([*map(vector_of, model.vocabulary.words)], model.vectors, atol=1e-5)
    for word in UNSEEN:
        np.testing.assert_allclose(vector_of(word), subwords.vector(word), atol=1e-6)
    assert all(subwords.vector(word).any() for word in UNSEEN[:3])


def test_the_reference_engine_is_aligned_to_our_vocabulary(tmp_path):
    pytest.importorskip("fasttext")
    export("fasttext", "mtwiki", trained(tmp_path, 2, "reference"), tmp_path / "results")
    model = ModelFolder.open(tmp_path / "results/fasttext")
    assert "</s>" not in model.vocabulary.words
    assert share_of_neighbors_in_topic(model.vocabulary.words, model.vectors) > 0.9
    assert model.subwords.vector("kelbna").any()
