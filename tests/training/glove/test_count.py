import runpy
import subprocess
import sys

import numpy as np
import pytest

from alcembed.errors import AlcembedError
from alcembed.installation import workflow_root
from alcembed.runtime import shards
from alcembed.training.glove import cells, count, tiling
from alcembed.training.glove.cells import LEVEL_TOPS, Cooccurrences, count_groups
from alcembed.training.glove.count import count_cooccurrences
from alcembed.training.glove.pairs import PairCounts, merge_counts
from tests.support.corpora import encoded, plain_cooccurrences, tile_cells, topic_lines

LINES = topic_lines(words=1200)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return encoded(tmp_path_factory.mktemp("count"), LINES)


def content(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(("window", "band_words"), [(1, 400), (5, 400), (19, 400), (5, 70)])
def test_counts_equal_a_plain_count(corpus, tmp_path, monkeypatch, window, band_words):
    monkeypatch.setattr(tiling, "BAND_WORDS", band_words)
    count_cooccurrences(corpus, tmp_path / "out", window, threads=2)
    counts = Cooccurrences.open(tmp_path / "out")
    found = [
        cell for pair in np.ndindex(*[len(counts.tiles)] * 2) for cell in tile_cells(counts, *pair)
    ]

    expected = plain_cooccurrences(LINES, corpus, window)
    assert sorted(cell[:2] for cell in found) == sorted(expected)
    np.testing.assert_allclose(
        np.exp([cell[2] for cell in found]), [expected[cell[:2]] for cell in found], rtol=2e-5
    )


def test_each_cell_is_in_the_level_of_its_count(corpus, tmp_path):
    count_cooccurrences(corpus, tmp_path / "out", 70)
    counts = Cooccurrences.open(tmp_path / "out")
    sizes = np.diff(counts.tiles)
    levels = np.repeat(np.indices(sizes.shape)[2].ravel(), sizes.ravel())
    values = np.exp(counts.map_cells()["log_count"]) / 1.0001
    assert (values <= LEVEL_TOPS[levels]).all()
    assert (values > 0.999 * np.r_[LEVEL_TOPS[1:], 0][levels]).all()
    assert len(set(levels)) > 12


@pytest.mark.parametrize("words", [1, 400, 342_326, 64 * 2**16, 64 * 2**16 + 1])
def test_bands_hold_each_word_once_and_places_fit_a_cell(words):
    bands, groups = tiling.band_words(words), count_groups(words)
    assert np.array_equal(np.sort(np.concatenate(bands)), np.arange(words))
    assert all((band % groups == n * groups // len(bands)).all() for n, band in enumerate(bands))
    assert (words - 1) // groups < 2**16


def test_counts_in_the_former_layout_are_refused(corpus, tmp_path):
    count_cooccurrences(corpus, tmp_path / "out", 5)
    np.save(tmp_path / "out/tiles.npy", np.zeros((3, 4), np.int64))
    with pytest.raises(AlcembedError, match="another release"):
        Cooccurrences.open(tmp_path / "out")


def test_spilling_gives_the_same_bytes_with_few_open_files(corpus, tmp_path):
    count_cooccurrences(corpus, tmp_path / "whole", 5)
    program = (
        "import resource, sys; from pathlib import Path; "
        "resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)); "
        "from alcembed.training.glove.count import count_cooccurrences; "
        "count_cooccurrences(Path(sys.argv[1]), Path(sys.argv[2]), 5, memory_mb=0.004, threads=3)"
    )
    subprocess.run([sys.executable, "-c", program, corpus, tmp_path / "spilled"], check=True)
    assert content(tmp_path / "spilled") == content(tmp_path / "whole")


def test_a_second_attempt_counts_only_what_is_missing(corpus, tmp_path, monkeypatch):
    count_cooccurrences(corpus, tmp_path / "whole", 5)
    monkeypatch.setattr(shards, "SECONDS_BETWEEN_COMMITS", 0)
    count_pairs, calls, fail_at = count.count_pairs, [], None

    def counted(*arguments):
        calls.append(1)
        if len(calls) == fail_at:
            raise OSError("No space left on device")
        return count_pairs(*arguments)

    monkeypatch.setattr(count, "count_pairs", counted)
    count_cooccurrences(corpus, tmp_path / "spilled", 5, 0.07)
    all_calls, fail_at = len(calls), 11
    calls.clear()
    with pytest.raises(OSError, match="No space"):
        count_cooccurrences(corpus, tmp_path / "out", 5, 0.07, tmp_path / "resume")
    assert not (tmp_path / "out").exists()

    fail_at = None
    calls.clear()
    count_cooccurrences(corpus, tmp_path / "out", 5, 0.14, tmp_path / "resume")
    assert len(calls) == all_calls - 10
    assert content(tmp_path / "out") == content(tmp_path / "whole")
    assert not (tmp_path / "resume").exists()


@pytest.mark.parametrize("memory_mb", [0.2, 100])
def test_the_users_files_in_the_resume_folder_survive(corpus, tmp_path, memory_mb):
    (mine := tmp_path / "mine/runs/first.csv").parent.mkdir(parents=True)
    mine.touch()
    count_cooccurrences(corpus, tmp_path / "out", 5, memory_mb, tmp_path / "mine")
    assert sorted((tmp_path / "mine").rglob("*")) == [mine.parent, mine]


def test_cells_that_are_cut_short_are_refused(corpus, tmp_path):
    count_cooccurrences(corpus, tmp_path / "out", 5)
    path = tmp_path / "out" / cells.CELLS_FILE
    path.write_bytes(path.read_bytes()[:-8])
    with pytest.raises(AlcembedError, match="cut short"):
        Cooccurrences.open(tmp_path / "out")


def test_sums_stay_exact_far_past_two_to_the_31():
    huge = 2**33 * count.UNIT + 1
    part = PairCounts(np.array([0, 1]), np.array([3], dtype=np.int32), np.array([huge]))
    assert merge_counts([part, part], words=4).sums.tolist() == [2 * huge]


def test_the_reference_script_reads_the_same_counts(corpus, tmp_path):
    count_cooccurrences(corpus, tmp_path / "out", 2)
    script = runpy.run_path(workflow_root() / "scripts/train_glove_reference.py")
    matrix = script["read_matrix"](tmp_path / "out", upper_triangle=False)
    found = dict(zip(zip(matrix.row, matrix.col, strict=True), matrix.data, strict=True))
    assert found == pytest.approx(plain_cooccurrences(LINES, corpus, 2), rel=2e-5)
