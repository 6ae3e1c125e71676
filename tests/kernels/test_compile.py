import os
import subprocess
import sys

PROGRAM = """
import numpy as np
from alcembed.training.fasttext.sampling import draw_centers
centers = draw_centers(np.zeros(3, np.int32), np.ones(1, np.float32), 1, np.random.default_rng())
print(centers.lasts.tolist())
"""


def run_kernel(**variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    output = subprocess.check_output([sys.executable, "-c", PROGRAM], env=environment, text=True)
    assert output == "[1, 2, 2]\n"


def test_unlike_cpus_share_no_cache_file(tmp_path):
    run_kernel(NUMBA_CACHE_DIR=tmp_path)
    run_kernel(NUMBA_CACHE_DIR=tmp_path, NUMBA_CPU_NAME="generic")
    assert [len(list(folder.rglob("*.nbc"))) for folder in tmp_path.iterdir()] == [1, 1]


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    run_kernel(NUMBA_CACHE_DIR=tmp_path / "file/cache")
