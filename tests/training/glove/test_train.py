from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from alcembed.errors import AlcembedError
from alcembed.runtime.files import read_record
from alcembed.runtime.snapshots import Position
from alcembed.settings import GloveSettings
from alcembed.training.glove import cells
from alcembed.training.glove.cells import CELL, Cooccurrences
from alcembed.training.glove.count import count_cooccurrences
from alcembed.training.glove.kernel import BIAS, MAX_REACH
from alcembed.training.glove.schedule import Schedule, visited_cells
from alcembed.training.glove.train import GloveTrainer, train_glove
from alcembed.training.loop import TrainingJob
from tests.support.corpora import encoded, tile_cells, topic_lines


def counted(folder, lines):
    count_cooccurrences(encoded(folder, lines), folder / "counts", 5)
    return Cooccurrences.open(folder / "counts")


def iterate(trainer):
    position = Position()
    with ThreadPoolExecutor(2) as pool:
        while position.step < len(trainer.schedule):
            trainer.take_round(pool, position, lambda amount: None)
    return [cost for cost, _ in position.losses]


def numpy_twin(vectors, biases, cell_list, settings, squares, bias_squares):
    """Index 0 of each array is the words' side and 1 the contexts'."""
    cost = 0
    for word, context, log_count, boost in cell_list:
        rows = [0, 1], [word, context]
        error = np.dot(*vectors[rows]) + biases[rows].sum() - log_count
        slope = boost * min(np.exp(log_count) / settings.x_max, 1) ** settings.alpha * error
        cost += slope * error / 2
        rates, others = settings.learning_rate / np.sqrt(squares[rows]), vectors[rows][::-1]
        reach = slope / error * rates @ (others**2).sum(axis=1)
        vectors[rows] -= min(MAX_REACH / reach, 1) * slope * rates[:, None] * others
        squares[rows] += np.mean((settings.learning_rate * slope * others) ** 2, axis=1)
        biases[rows] -= slope / np.sqrt(bias_squares[rows])
        bias_squares[rows] += slope**2
    return cost


def visits(counts, schedule, iteration):
    """(word, context, log count, boost) for each step of an iteration, in order."""
    groups, steps = len(counts.tiles), []
    for step in range(iteration * groups, (iteration + 1) * groups):
        for group in range(groups):
            partner = (group + schedule[step].shift) % groups
            tile, starts = tile_cells(counts, group, partner), counts.tiles[group, partner]
            numbers, boosts = visited_cells(schedule[step], starts)
            steps += [(*tile[n - starts[0]], b) for n, b in zip(numbers, boosts, strict=True)]
    return steps


@pytest.mark.parametrize(
    "changes", [{}, {"iterations": 7}, {"iterations": 1}, {"learning_rate": 0.2}, {"x_max": 1e4}]
)
def test_every_cell_gets_its_whole_weight_in_short_steps(tmp_path, monkeypatch, changes):
    monkeypatch.setattr(cells, "GROUP_WORDS", 30)
    counts, settings = counted(tmp_path, topic_lines(words=90, lines=80)), GloveSettings(**changes)
    schedule = Schedule(len(counts.tiles), settings)
    steps = np.concatenate([visits(counts, schedule, n) for n in range(settings.iterations)])
    _, which = np.unique(steps[:, :2], axis=0, return_inverse=True)
    totals = np.bincount(which, steps[:, 3], counts.record["cells"])
    np.testing.assert_allclose(totals, settings.iterations, rtol=1e-5)
    weights = (np.exp(steps[:, 2]) / settings.x_max) ** settings.alpha * steps[:, 3]
    assert settings.learning_rate * weights[steps[:, 3] > 1].max(initial=0) < 0.0251
    if not changes:
        assert len(steps) < 0.5 * totals.sum()


def test_light_and_heavy_cells_take_turns():
    starts = np.r_[0, [2000] * 12, [52_000] * 5]
    numbers, _ = visited_cells(Schedule(1, GloveSettings())[0], starts)
    heavy = [np.sum(part < 2000) for part in np.array_split(numbers, 10)]
    assert 150 < min(heavy) <= max(heavy) < 250


@pytest.mark.parametrize(("thin_below", "said"), [(0, "Every cell was"), (0.5, "fewer iterations")])
def test_the_method_says_which_cells_were_visited(tmp_path, thin_below, said):
    counts = counted(tmp_path, topic_lines(words=90, lines=80))
    settings, output = GloveSettings(dim=10, thin_below=thin_below), tmp_path / "out"
    train_glove(tmp_path / "encoded", tmp_path / "counts", output, settings, TrainingJob())
    assert said in read_record(output / "training.json")["method"]
    steps = visits(counts, Schedule(len(counts.tiles), settings), 0)
    assert (len(set(steps)) == counts.record["cells"]) == (thin_below == 0)


@pytest.mark.parametrize(
    ("dim", "group_words", "changes"),
    [
        (7, 400, {"iterations": 4, "x_max": 5, "learning_rate": 0.3, "thin_below": 0}),
        (40, 9, {"iterations": 40, "x_max": 10, "learning_rate": 0.1, "thin_below": 1}),
    ],
)
def test_kernel_equals_its_numpy_twin(tmp_path, monkeypatch, dim, group_words, changes):
    monkeypatch.setattr(cells, "GROUP_WORDS", group_words)
    counts = counted(tmp_path, topic_lines(words=60, lines=80))
    settings = GloveSettings(dim=dim, alpha=0.6, **changes)
    trainer = GloveTrainer(counts, settings, threads=2)
    rows, sides = (
        trainer.rows_of(np.arange(counts.record["words"])),
        (trainer.words, trainer.contexts),
    )
    vectors = np.array([side.vectors[rows, :dim] for side in sides], dtype=float)
    biases = np.array([side.scalars[rows, BIAS] for side in sides], dtype=float)

    squares = np.ones_like(biases), np.ones_like(biases)
    costs = [
        numpy_twin(vectors, biases, visits(counts, trainer.schedule, number), settings, *squares)
        for number in range(settings.iterations)
    ]
    np.testing.assert_allclose(iterate(trainer), costs, rtol=1e-3)
    assert np.abs(vectors).max() > 0.1
    np.testing.assert_allclose(trainer.vectors(), vectors.sum(axis=0), atol=1e-3)


def test_any_number_of_threads_gives_the_same_vectors(tmp_path, monkeypatch):
    monkeypatch.setattr(cells, "GROUP_WORDS", 10)
    monkeypatch.setattr("alcembed.training.glove.train._CELLS_A_TASK", 1)
    counted(tmp_path, topic_lines())
    results = []
    for threads in (1, 3, 32):
        settings = GloveSettings(dim=20, iterations=30)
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
    assert iterate(GloveTrainer(far, settings, 1)) == iterate(GloveTrainer(counts, settings, 1))


def test_counts_of_another_window_are_refused(tmp_path):
    counted(tmp_path, topic_lines(words=90, lines=80))
    settings = GloveSettings(dim=10, window=4)
    with pytest.raises(AlcembedError, match="another corpus or window"):
        train_glove(
            tmp_path / "encoded", tmp_path / "counts", tmp_path / "out", settings, TrainingJob()
        )
