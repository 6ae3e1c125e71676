from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from alcembed.errors import AlcembedError
from alcembed.runtime.snapshots import Position
from alcembed.settings import GloveSettings
from alcembed.training.glove import cells
from alcembed.training.glove.cells import CELL, Cooccurrences
from alcembed.training.glove.count import count_cooccurrences
from alcembed.training.glove.kernel import BIAS, MAX_REACH
from alcembed.training.glove.train import GloveTrainer, train_glove
from alcembed.training.loop import TrainingJob
from tests.support.corpora import encoded, tile_cells, topic_lines


def counted(folder, lines):
    count_cooccurrences(encoded(folder, lines), folder / "counts", 5)
    return Cooccurrences.open(folder / "counts")


def iterate(trainer, iterations):
    position = Position()
    with ThreadPoolExecutor(2) as pool:
        while position.step < iterations * trainer.groups:
            trainer.take_round(pool, position, lambda amount: None)
    return [cost for cost, _ in position.losses]


def numpy_twin(vectors, biases, cell_list, settings, squares, bias_squares):
    """Index 0 of each array is the words' side and 1 the contexts'."""
    cost = 0
    for word, context, log_count in cell_list:
        rows = [0, 1], [word, context]
        error = np.dot(*vectors[rows]) + biases[rows].sum() - log_count
        slope = min(np.exp(log_count) / settings.x_max, 1) ** settings.alpha * error
        cost += slope * error / 2
        rates, others = settings.learning_rate / np.sqrt(squares[rows]), vectors[rows][::-1]
        reach = slope / error * rates @ (others**2).sum(axis=1)
        vectors[rows] -= min(MAX_REACH / reach, 1) * slope * rates[:, None] * others
        squares[rows] += np.mean((settings.learning_rate * slope * others) ** 2, axis=1)
        biases[rows] -= slope / np.sqrt(bias_squares[rows])
        bias_squares[rows] += slope**2
    return cost


@pytest.mark.parametrize(("dim", "band_words"), [(7, 400), (40, 1)])
def test_kernel_equals_its_numpy_twin(tmp_path, monkeypatch, dim, band_words):
    monkeypatch.setattr(cells, "BAND_WORDS", band_words)
    counts = counted(tmp_path, topic_lines(words=90, lines=80))
    settings = GloveSettings(dim=dim, x_max=5, alpha=0.6, learning_rate=0.3)
    trainer = GloveTrainer(counts, settings, threads=2)
    rows, sides = (
        trainer.rows_of(np.arange(counts.record["words"])),
        (trainer.words, trainer.contexts),
    )
    vectors = np.array([side.vectors[rows, :dim] for side in sides], dtype=float)
    biases = np.array([side.scalars[rows, BIAS] for side in sides], dtype=float)

    size = len(counts.tiles) // trainer.groups
    squares, costs = (np.ones_like(biases), np.ones_like(biases)), []
    for iteration in range(4):
        order = [
            cell
            for step in range(iteration * trainer.groups, (iteration + 1) * trainer.groups)
            for group, context_group in trainer.group_pairs(step)
            for context, word in product(range(size), repeat=2)
            for cell in tile_cells(counts, group * size + word, context_group * size + context)
        ]
        assert len({cell[:2] for cell in order}) == counts.record["cells"]
        costs.append(numpy_twin(vectors, biases, order, settings, *squares))

    np.testing.assert_allclose(iterate(trainer, 4), costs, rtol=1e-3)
    assert np.abs(vectors).max() > 0.1
    np.testing.assert_allclose(trainer.vectors(), vectors.sum(axis=0), atol=1e-3)


def test_any_number_of_threads_gives_the_same_vectors(tmp_path, monkeypatch):
    monkeypatch.setattr(cells, "BAND_WORDS", 10)
    monkeypatch.setattr("alcembed.training.glove.train._CELLS_A_TASK", 1)
    counted(tmp_path, topic_lines())
    results = []
    for threads in (1, 3, 32):
        settings = GloveSettings(dim=20, iterations=2)
        train_glove(
            tmp_path / "encoded",
            tmp_path / "counts",
            tmp_path / "out",
            settings,
            TrainingJob(threads),
        )
        results.append((tmp_path / "out/vectors.npy").read_bytes())
    assert len(set(results)) == 1


def test_cells_past_two_to_the_31_are_trained(tmp_path):
    counts = counted(tmp_path, topic_lines(words=90, lines=80))
    skipped = 2**31 + 3
    with (tmp_path / "far").open("wb") as file:
        file.seek(skipped * CELL.itemsize)  # a sparse file, which takes no room
        file.write(counts.path.read_bytes())
    far = replace(counts, path=tmp_path / "far", tiles=counts.tiles + skipped)
    settings = GloveSettings(dim=10)
    assert iterate(GloveTrainer(far, settings, 1), 2) == iterate(
        GloveTrainer(counts, settings, 1), 2
    )


def test_counts_of_another_window_are_refused(tmp_path):
    counted(tmp_path, topic_lines(words=90, lines=80))
    settings = GloveSettings(dim=10, window=4)
    with pytest.raises(AlcembedError, match="another corpus or window"):
        train_glove(
            tmp_path / "encoded", tmp_path / "counts", tmp_path / "out", settings, TrainingJob()
        )
