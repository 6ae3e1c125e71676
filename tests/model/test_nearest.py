import numpy as np

from alcembed.model import nearest


def test_blocks_give_what_one_product_gives(monkeypatch):
    monkeypatch.setattr(nearest, "COSINES_A_BLOCK", 7)
    rng = np.random.default_rng(0)
    vectors = (rng.normal(size=(500, 6)) * rng.uniform(0.1, 9, (500, 1))).astype(np.float32)
    queries = rng.normal(size=(20, 6))
    order = np.argsort(-queries @ (vectors / np.linalg.norm(vectors, axis=1)[:, None]).T)
    for count in (1, 10, 999):
        ids, cosines = nearest.nearest(queries, vectors, count)
        assert ids.tolist() == order[:, :count].tolist()
        assert np.allclose(cosines, nearest.cosines(queries[:, None], vectors[ids]), atol=1e-6)


def test_a_query_without_a_direction_is_near_to_nothing():
    vectors, queries = np.eye(2, dtype=np.float32), np.array([[0, 0], [np.nan, 1], [np.inf, 1]])
    assert nearest.nearest(queries, vectors, 2)[0].tolist() == [[-1, -1]] * 3
    assert nearest.cosines(queries, vectors[0]).tolist() == [0, 0, 0]
