from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import alcembed
from alcembed.errors import AlcembedError
from alcembed.runtime.files import read_record, sha256_of, write_record
from tests.support.validation import walk_lines

VERSION_1 = Path(__file__).parents[1] / "model/released/version_1"


def members(path):
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edit(path, **changes):
    write_record(path, read_record(path) | changes)


@pytest.mark.parametrize(("kind", "estimator"), [("fasttext", "paper"), ("glove", "positional")])
def test_a_pack_gives_the_results_of_its_folder(kind, estimator, results, command, undrawn):
    command("pack", "results/en")
    texts = pd.DataFrame({"text": [" ".join(line) for line in walk_lines(400, seed=1)]})
    texts["odd"] = texts.index % 2
    packed, own = (
        alcembed.load(source, kind).contexts(texts, "w1", estimator=estimator, check_language=False)
        for source in ("en.zip", "results/en")
    )
    assert np.array_equal(packed.embeddings, own.embeddings)
    assert packed.regress("odd").table.equals(own.regress("odd").table)
    packed, own = (command("neighbors", s, "law", "--kind", kind) for s in ("en.zip", "results/en"))
    assert packed == own


def test_a_pack_has_its_papers_and_each_file_that_the_model_lists(results, command, undrawn):
    (later := results / "en/glove/later.npz").write_bytes(b"of a later release")
    record = results / "en/glove/model.json"
    edit(record, checksums=read_record(record)["checksums"] | {later.name: sha256_of(later)})
    command("pack", "results/en/glove", "--output", "out/glove.zip")
    found = members("out/glove.zip")
    model = {f"glove/{path.name}" for path in later.parent.glob("[!.]*")}
    papers = {"README.txt", "LICENSE.txt", "CITATION.bib", "report.html", "validation.json"}
    assert set(found) == {*model, *papers, "SHA256SUMS"}
    assert b"CC BY-SA 4.0" in found["LICENSE.txt"] and b"2024-03-01" in found["LICENSE.txt"]
    assert b"@misc{alcembed" in found["CITATION.bib"]
    assert b"Pennington" in found["CITATION.bib"] and b"Bojanowski" not in found["CITATION.bib"]
    assert alcembed.load("out/glove.zip").space.folder.record["kind"] == "glove"
    with pytest.raises(AlcembedError, match=r"glove\.zip has no fasttext model"):
        alcembed.load("out/glove.zip", "fasttext")


def test_nothing_private_leaves_the_project(results, command):
    passages = read_record(results / "memos/validation.json")["repetition"]["examples"]
    assert passages
    said = command("pack", "results/memos")
    command("publish", "memos")
    on_site = [path for path in Path("site").rglob("*") if path.is_file()]
    shared = {str(path): path.read_bytes() for path in on_site}
    for archive in ["memos.zip", *Path("site").rglob("*.zip")]:
        shared |= {f"{archive}/{name}": content for name, content in members(archive).items()}
    for private in ["secret", *(passage["text"] for passage in passages)]:
        assert not [name for name in shared if private.encode() in name.encode() + shared[name]]
    assert "The vocabulary of memos is included" in said and "No licence is named" in said


def test_the_user_names_the_terms_of_their_own_corpus_only(results, command, undrawn):
    Path("terms.md").write_text("For members <only>.\n")
    for given, expected in [("terms.md", "For members <only>."), ("CC BY 4.0. " * 50,) * 2]:
        command("pack", "results/memos", "--licence", given)
        assert expected.encode() in members("memos.zip")["LICENSE.txt"]
    with pytest.raises((AlcembedError, FileNotFoundError), match=r"trems\.md"):
        command("pack", "results/memos", "--license", "trems.md")
    with pytest.raises(AlcembedError, match="for your own corpora"):
        command("pack", "results/en", "--licence", "CC0")


def test_released_models_are_packed_with_or_without_subwords(results, command):
    assert "no report" in command("pack", VERSION_1, "--output", "small.zip")
    command("pack", VERSION_1, "--output", "whole.zip", "--subwords")
    own, small, whole = map(alcembed.load, (VERSION_1, "small.zip", "whole.zip"))
    text = ["The dog, a cat and a horse."]
    assert np.array_equal(small.embed(text, "cat"), own.embed(text, "cat"))
    assert np.array_equal(whole.vector("horses"), own.vector("horses"))
    with pytest.raises(AlcembedError, match=r"no word 'horses'.*--subwords"):
        small.vector("horses")


def test_the_same_results_give_the_same_file(results, command):
    command("pack", "results/en", "--output", "first.zip")
    for path in results.rglob("*"):
        path.touch()
    said = command("pack", "results/en")
    assert f"en.zip#sha256={sha256_of(Path('first.zip'))}" in said


def test_a_report_of_former_models_is_left_out(results, command):
    record = results / "en/glove/model.json"
    edit(record, training=read_record(record)["training"] | {"seconds": 3.0})
    assert "no report" in command("pack", "results/en")
    assert not {"report.html", "validation.json"} & set(members("en.zip"))


def test_a_damaged_model_is_not_packed(results, command):
    vectors = results / "en/glove/vectors.npy"
    vectors.write_bytes(vectors.read_bytes()[:-4] + bytes(4))
    with pytest.raises(AlcembedError, match=r"vectors\.npy has changed"):
        command("pack", "results/en")
    (results / "en/fasttext/transform.npz").unlink()
    with pytest.raises(AlcembedError, match=r"has lost transform\.npz"):
        command("pack", "results/en")
    with pytest.raises(AlcembedError, match=r"Name it en\.zip"):
        command("pack", "results/en", "--output", "en.tar")
    assert not list(Path().glob("*en.*"))
