"""Model folders that released versions wrote. Every later one must open them unedited."""

from pathlib import Path

import pytest

import alcembed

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
