import os
import subprocess
import sys

PROGRAM = """
from alcembed.model.ngrams import ngram_buckets
from alcembed.settings import FastTextSettings
print(ngram_buckets(["a", "ab"], FastTextSettings()).lengths.tolist())
"""


def run_kernel(**variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    output = subprocess.check_output([sys.executable, "-c", PROGRAM], env=environment, text=True)
    assert output == "[1, 3]\n"


def test_unlike_cpus_share_no_cache_file(tmp_path):
    run_kernel(NUMBA_CACHE_DIR=tmp_path)
    run_kernel(NUMBA_CACHE_DIR=tmp_path, NUMBA_CPU_NAME="generic")
    assert [len(list(folder.rglob("*.nbc"))) for folder in tmp_path.iterdir()] == [1, 1]


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    run_kernel(NUMBA_CACHE_DIR=tmp_path / "file/cache")
