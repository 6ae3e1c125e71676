"""Model folders that released versions wrote. Every later one must open them unedited."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import alcembed
from alcembed.model.folder import read_transform_settings
from alcembed.runtime.files import read_record, write_record

VERSION_1 = Path(__file__).parent / "released" / "version_1"


@pytest.mark.parametrize(
    ("kind", "expected"),
    [("fasttext", [-6.59083, -5.44434, -0.57135]), ("glove", [1.09216, -0.52535, 3.05744])],
)
def test_version_1_embeds_as_it_did(kind, expected):
    model = alcembed.load(VERSION_1, kind)
    assert model.embed(["The dog, a cat and a horse."], "cat") == pytest.approx(expected, abs=1e-4)


def test_version_1_keeps_its_subwords():
    assert alcembed.load(VERSION_1).vector("horses") == pytest.approx(
        [0.31644, -2.412, -1.33899], abs=1e-4
    )


def test_stored_settings_with_unknown_keys_still_open(tmp_path):
    folder = shutil.copytree(VERSION_1 / "fasttext", tmp_path / "fasttext")
    record = read_record(folder / "model.json")
    for settings in (
        record["tokenizer"]["settings"],
        record["training"]["settings"],
        record["alc"],
    ):
        settings["of_a_later_release"] = 1
    write_record(folder / "model.json", record)
    stored = dict(np.load(folder / "transform.npz"))
    np.savez(folder / "transform.npz", **stored | {"settings": '{"window": 3, "later": 1}'})

    text = ["The dog, a cat and horses."]
    embedded = alcembed.load(folder).embed(text, "cat")
    assert np.array_equal(embedded, alcembed.load(VERSION_1).embed(text, "cat"))
    assert read_transform_settings(folder / "transform.npz").window == 3
