import json
import subprocess
import sys

import numpy as np
import pytest

import alcembed
from alcembed import AlcembedError
from alcembed.model.rds import write_matrix
from tests.support.analysis import DIM, RIVER, WORDS, make_speeches, make_vectors, write_model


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
