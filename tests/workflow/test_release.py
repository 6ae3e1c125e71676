import shutil
from pathlib import Path

import numpy as np
import pytest
from gensim.models.fasttext import load_facebook_vectors

from alcembed.model.fasttext_bin import export_bin
from alcembed.model.folder import ModelFolder
from alcembed.workflow import release as stage
from alcembed.workflow.release import release
from tests.support.workflow import backlog, jobs_left, results_digest


def release_now(name):
    backlog().write(name)
    release(name)


@pytest.mark.parametrize("moves", range(6))
def test_a_release_that_dies_between_two_files_is_finished_without_training(
    project, monkeypatch, moves
):
    before, move, moved = results_digest(project), stage.move_into_place, []
    for kind in ("fasttext", "glove"):
        Path("results/mt", kind, "vectors.npy").unlink()

    def move_until_dead(*paths):
        if len(moved) == moves:
            raise KeyboardInterrupt
        moved.append(move(*paths))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(stage, "move_into_place", move_until_dead)
        release_now("mt")
    assert jobs_left() == {"mt/release"}
    release_now("mt")
    assert jobs_left() == set() and results_digest(project) == before


def test_a_compressed_export_is_superseded_with_its_vectors(project):
    Path("results/mt/glove_vectors_mtwiki.txt").rename("results/mt/glove_vectors_mtwiki.txt.gz")
    Path("results/mt/glove_vectors_of_mine.txt").touch()
    Path("results/mt/glove/vectors.npy").unlink()
    release_now("mt")
    assert sorted(path.name for path in Path("results/mt").glob("glove_vectors*")) == [
        "glove_vectors_mtwiki.txt",
        "glove_vectors_of_mine.txt",
    ]


def test_the_bin_is_made_from_the_model_folder_alone(old_project):
    shutil.rmtree("work")
    model = ModelFolder.open(Path("results/mt"))
    export_bin(model.path, backlog()["mt"].files.trained["fasttext"], Path("model.bin"))
    theirs = load_facebook_vectors("model.bin")
    np.testing.assert_allclose(theirs[model.vocabulary.words], model.vectors, atol=1e-5)
