import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from alcembed.errors import AlcembedError
from alcembed.model.rds import read_matrix, write_matrix


@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(arrays(np.float32, array_shapes(min_dims=2, max_dims=2), elements=st.integers(-99, 99)))
def test_what_is_written_is_read(tmp_path_factory, matrix):
    path = tmp_path_factory.getbasetemp() / "matrix.rds"
    write_matrix(path, matrix)
    assert np.array_equal(read_matrix(path), matrix)


def test_anything_but_a_whole_matrix_is_refused(tmp_path):
    path = tmp_path / "a.rds"
    for wrong in (np.ones(3), np.full((2, 2), np.nan)):
        write_matrix(path, wrong)
        with pytest.raises(AlcembedError, match="must hold one matrix"):
            read_matrix(path)
    for content in (path.read_bytes()[:30], b"1 2\n3 4\n", b""):
        path.write_bytes(content)
        with pytest.raises(AlcembedError, match="file with a matrix"):
            read_matrix(path)
