import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import alcembed
from alcembed import AlcembedError
from alcembed.model.folder import write_transform
from alcembed.model.rds import read_matrix, write_matrix
from alcembed.settings import AlcSettings
from tests.support.analysis import DIM, RIVER, WORDS, make_speeches, make_vectors, write_model

RELEASED = Path(__file__).parents[1] / "model/released/version_1"


def test_importing_the_package_is_light():
    code = "import sys, alcembed; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_neighbours_of_a_word_leave_it_out(model):
    assert set(model.neighbors("River", 5)["word"]) == set(RIVER) - {"river"}
    assert model.neighbors(model.vector("river"), 1)["word"][0] == "river"
    with pytest.raises(AlcembedError, match=r"no word 'rivver'\. Did you mean river"):
        model.neighbors("rivver")


def test_a_word_never_seen_is_embedded_from_its_contexts(model, hits):
    vector = model.embed(["the fish Zander boat", "mud zander water"], "zander")
    assert model.neighbors(vector, 1)["word"][0] in RIVER
    blue, green = hits.similarity({"zander": vector}, "party")["similarity"]
    assert green > blue


def test_choosing_the_kind(tmp_path):
    write_model(tmp_path, "glove")
    assert alcembed.load(tmp_path, kind="glove").words == WORDS
    assert not alcembed.load(tmp_path / "glove").vectors.flags.writeable
    with pytest.raises(AlcembedError, match="Choose the kind glove"):
        alcembed.load(tmp_path)
    with pytest.raises(AlcembedError, match="is a model of `en`"):
        alcembed.load(tmp_path, "glove", language="it")


def test_a_changed_tokenizer_is_noticed(tmp_path):
    path = write_model(tmp_path) / "fasttext/model.json"
    record = json.loads(path.read_text())
    record["tokenizer"]["probes"][0]["tokens"].append("extra")
    path.write_text(json.dumps(record))
    with pytest.raises(AlcembedError, match="tokenizer differs"):
        alcembed.load(tmp_path)


def test_published_files(tmp_path):
    rows = zip(WORDS, make_vectors(), strict=True)
    text = "".join(f"{word} {' '.join(map(str, row))} \n" for word, row in rows)
    (tmp_path / "v.vec").write_text(f"{len(WORDS)} {DIM}\n{text}".replace("'", "’"), "utf-8")
    write_matrix(tmp_path / "a.rds", np.eye(DIM))
    write_matrix(tmp_path / "b.rds", np.eye(3))
    files = {"vectors": tmp_path / "v.vec", "language": "fr"}
    model = alcembed.load(transform=tmp_path / "a.rds", **files)
    assert np.array_equal(model.embed(["l’eau bank"], "bank"), make_vectors()[WORDS.index("l'eau")])
    with pytest.raises(AlcembedError, match="3 × 3, but the vectors have 8"):
        alcembed.load(transform=tmp_path / "b.rds", **files)


@pytest.mark.filterwarnings("ignore:The local A")
def test_refit_takes_forms_that_share_a_row_for_one_word(tmp_path):
    french, texts = alcembed.load(write_model(tmp_path, language="fr")), make_speeches().text
    plain, elided = (
        french.refit(each, check_language=False).transform
        for each in (texts, texts.str.replace("river", "l'river", n=1))
    )
    assert np.allclose(elided, plain)


@pytest.mark.filterwarnings("ignore:The local A")
def test_refit_keeps_the_vectors_and_reports_both_transforms(model, tmp_path):
    local = model.refit(make_speeches())
    assert local.vectors is model.vectors
    assert not np.allclose(local.transform, model.transform)
    assert list(local.quality["transform"]) == ["shipped", "local"]
    local.quality.plot(tmp_path / "quality.svg")
    for name in ("a.npz", "a.rds"):
        local.save_transform(tmp_path / name)
        again = alcembed.load(model.space.folder.path, transform=tmp_path / name)
        assert np.array_equal(again.transform, local.transform)
    with pytest.raises(AlcembedError, match="cannot determine an A"):
        model.refit(["river bank fish river bank fish"])


@pytest.mark.filterwarnings("ignore:The local A")
@pytest.mark.parametrize("name", ["a.npz", "a.rds"])
def test_an_analysis_takes_the_window_that_a_was_fitted_with(model, tmp_path, name):
    model.refit(make_speeches(), window=2).save_transform(tmp_path / name)
    again = alcembed.load(model.space.folder.path, transform=tmp_path / name)
    text = ["the of and mud fish bank cash loan here today"]
    assert again.contexts(text, "bank").table["context"][0] == "mud fish cash loan"
    assert again.contexts(text, "bank", window=1).table["context"][0] == "fish cash"


def test_the_window_of_a_folder_and_of_its_export(tmp_path):
    folder = write_model(tmp_path) / "fasttext"
    write_transform(folder / "transform.npz", np.eye(DIM), make_vectors(), AlcSettings(window=3))
    record = json.loads((folder / "model.json").read_text())
    record |= {"alc": {"window": 3}, "checksums": {"a.rds": ""}}
    (folder / "model.json").write_text(json.dumps(record))
    write_matrix(tmp_path / "a.rds", np.eye(DIM))
    assert alcembed.load(tmp_path).window == 3
    assert alcembed.load(tmp_path, transform=tmp_path / "a.rds").window == 3


def test_the_transform_of_other_vectors_is_refused(data, tmp_path):
    files = {"vectors": data / "context/glove_vectors.txt", "language": "en"}
    own = read_matrix(data / "context/transform.rds")
    # Another training run gives the same space, turned.
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=own.shape))[0]
    write_matrix(tmp_path / "other.rds", turn @ own @ turn.T)
    with pytest.raises(AlcembedError, match="not fitted on these vectors"):
        alcembed.load(transform=tmp_path / "other.rds", **files)
    assert alcembed.load(transform=tmp_path / "other.rds", check_transform=False, **files).words


def test_a_loaded_model_keeps_its_subwords_through_a_new_export(tmp_path):
    folder = shutil.copytree(RELEASED / "fasttext", tmp_path / "fasttext")
    untouched, loaded = alcembed.load(RELEASED), alcembed.load(tmp_path)
    rows = np.load(folder / "subwords.npy")
    shutil.rmtree(folder)
    shutil.copytree(RELEASED / "fasttext", folder)
    np.save(folder / "subwords.npy", -rows)
    unseen = max(loaded.words, key=len) + "ish"
    assert np.array_equal(loaded.vector(unseen), untouched.vector(unseen))
    assert np.array_equal(alcembed.load(tmp_path).vector(unseen), -untouched.vector(unseen))


@pytest.mark.parametrize("holder", [pd.Series, list, tuple, np.atleast_2d])
def test_numbers_are_a_vector_whatever_holds_them(model, hits, holder):
    vector = holder(model.vector("river"))
    assert list(model.neighbors(vector, 1)["word"]) == ["river"]
    assert hits.similarity(vector)["similarity"][0] == hits.similarity("river")["similarity"][0]
    with pytest.raises(AlcembedError, match="8 numbers"):
        model.neighbors(holder(model.vector("river")[:5]))


def test_the_rows_of_group_embeddings_are_vectors(model, hits):
    table = hits.group_embeddings("party")
    assert list(model.neighbors(table, 1)["target"]) == ["Blue", "Green"]
    assert model.neighbors(table.iloc[1], 1)["word"][0] in RIVER
    assert list(model.neighbors(pd.Series(["mud", "loan"]), 1)["target"]) == ["mud", "loan"]


def test_the_summary_counts_the_hits_that_are_left(model):
    table = pd.DataFrame({"side": ["a", "b"], "text": ["mud bank fish", "zz boat cash"]})
    summary = model.contexts(table, "b*").where(side="a").summary
    assert (summary.forms, summary.coverage, summary.unknown_words) == ({"bank": 1}, 1, {})
