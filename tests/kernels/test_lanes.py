"""The kernels' tests again, with the narrower registers of Apple's and of older CPUs."""

import os
import subprocess
import sys

import pytest

from alcembed.installation import workflow_root
from alcembed.kernels.simd import LANES

PROGRAM = """
import sys, pytest
from alcembed.kernels.simd import LANES
assert LANES == int(sys.argv[1]), LANES
sys.exit(pytest.main(["-q", "-p", "no:cacheprovider", "-k", "twin or plain", "tests/training"]))
"""
CPUS = {4: ("generic", ""), 8: ("haswell", "+avx,+avx2,+fma,+f16c")}


@pytest.mark.parametrize("lanes", [lanes for lanes in CPUS if lanes < LANES])
def test_kernels_equal_their_twins_with_fewer_lanes(lanes):
    name, features = CPUS[lanes]
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, str(lanes)],
        env=os.environ | {"NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": features},
        cwd=workflow_root(),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
