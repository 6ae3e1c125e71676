import numpy as np
import pytest

from alcembed.corpus.positions import positions_by_word


@pytest.mark.parametrize("threads", [1, 3, 32])
def test_positions_are_in_order_on_any_number_of_threads(threads):
    ids = np.random.default_rng(0).integers(-2, 6, 5000, dtype=np.int32)
    chosen = np.array([1, 0, 1, 1, 1, 1, 1], dtype=bool)
    starts, positions = positions_by_word(ids, chosen, threads)
    assert [each.tolist() for each in np.split(positions, starts[1:-1])] == [
        np.flatnonzero((ids == word) & chosen[word]).tolist() for word in range(7)
    ]
