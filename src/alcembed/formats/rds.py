"""Matrices in R's own file format."""

from pathlib import Path

import numpy as np
import rdata
from numpy.typing import NDArray


def write_matrix(path: Path, matrix: NDArray[np.floating]) -> None:
    # rdata leaves a broken file when it is given float32.
    rdata.write_rds(path, np.asarray(matrix, dtype=np.float64))
