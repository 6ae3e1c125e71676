from itertools import combinations

import numpy as np
import pytest

from alcembed.corpus.encoded import LINE_END, UNKNOWN, IdFile
from alcembed.settings import FastTextSettings
from alcembed.training.fasttext.sampling import (
    EMPTY,
    Layout,
    deal_batches,
    keep_probabilities,
    negative_weights,
)
from alcembed.training.fasttext.stretches import Stretches


def deal(ids, keep, window=5, seed=0):
    layout = Layout.of(FastTextSettings(window=window))
    keep, rng = np.array(keep, np.float32), np.random.default_rng(seed)
    return layout.block, deal_batches(np.array(ids, np.int32), keep, layout, 64, rng)


def pairs_in(block, batches):
    for words, lines in zip(*batches, strict=True):
        for a, b in combinations(np.flatnonzero(lines != EMPTY), 2):
            if a // block == b // block and lines[a] == lines[b]:
                yield words[a], words[b]


def test_words_are_kept_at_fasttexts_rate():
    keep = keep_probabilities(np.array([4000, 1]), tokens=100_000, subsample=1e-4)
    np.testing.assert_allclose(keep, [0.05 + 0.0025, 1], rtol=1e-6)
    _, (words, lines) = deal(np.tile([0, 1, UNKNOWN], 100_000), keep)
    kept = np.bincount(words[lines != EMPTY])
    assert abs(kept[0] - 5250) < 250
    assert kept[1] == 100_000


@pytest.mark.parametrize("window", [1, 4, 12])
def test_weighted_pairs_fall_off_with_distance_as_in_a_random_window(window):
    block, batches = deal(range(5000), np.ones(5000), window)
    met = np.bincount([b - a for a, b in pairs_in(block, batches)]) / 5000
    chances = [0, *((window + 1 - distance) / window for distance in range(1, window + 1))]
    np.testing.assert_allclose(met * block / (block - 1), chances, atol=0.01)


def test_pairs_skip_unknown_words_and_end_with_the_line():
    ids = [0, UNKNOWN, 1, LINE_END, 2, LINE_END, 3, 4]
    met = {pair for seed in range(20) for pair in pairs_in(*deal(ids, np.ones(5), 3, seed))}
    assert met == {(0, 1), (3, 4)}


def test_the_blocks_of_a_batch_come_from_distant_places():
    block, (words, lines) = deal(range(64_000), np.ones(64_000))
    firsts = np.sort(words[(lines != EMPTY).all(axis=1), ::block], axis=1)
    assert np.diff(firsts).min() > 900


def test_negatives_weigh_words_by_the_root_of_their_counts():
    counts, keep = np.array([10**10, 10**8, 10**6, 10**6]), np.array([0.01, 0.5, 1, 1])
    met = counts * keep / (counts @ keep)
    weights = negative_weights(counts, keep, per_pair=10)
    np.testing.assert_allclose(met * weights, 10 * np.array([100, 10, 1, 1]) / 112, rtol=1e-6)


@pytest.mark.parametrize("length", [1, 256, 16_385, 100_001])
def test_an_epoch_reads_every_token_once_and_joins_no_pieces(length, tmp_path):
    np.arange(length, dtype=np.int32).tofile(tmp_path / "ids")
    stretches = Stretches(IdFile(tmp_path / "ids"), np.random.default_rng(0))
    ids = np.concatenate([stretches.read(step) for step in range(len(stretches))])
    assert np.array_equal(np.sort(ids[ids != LINE_END]), np.arange(length))
    in_one_line = (ids[1:] != LINE_END) & (ids[:-1] != LINE_END)
    assert (np.diff(ids)[in_one_line] == 1).all()


@pytest.mark.parametrize(
    ("settings", "size"),
    [({}, 24), ({"window": 10}, 48), ({"epochs": 10}, 42), ({"epochs": 99}, 60)],
)
def test_a_batch_grows_with_the_window_and_the_epochs(settings, size):
    assert Layout.of(FastTextSettings(**settings)).size == size
