import os
import subprocess
import sys

import pytest

from alcembed.errors import AlcembedError
from alcembed.runtime.workers import process_map


@pytest.mark.parametrize("processes", [1, 2])
def test_results_keep_their_order(processes):
    with process_map(processes) as map_:
        assert list(map_(abs, range(0, -50, -1))) == list(range(50))


def test_items_and_results_of_any_size_arrive_whole_also_after_an_abandoned_map():
    sizes = [0, 5 << 20, 10, 1 << 20] * 3
    items = [bytes([n]) * size for n, size in enumerate(sizes)]
    with process_map(2) as map_:
        assert [*map_(len, items)] == sizes
        assert [*map_(bytes, sizes)] == [*map(bytes, sizes)]
        next(map_(bytes, items))
        assert [*map_(bytes, items)] == items


def test_a_dead_worker_is_an_error():
    with pytest.raises(AlcembedError, match="was killed"), process_map(2) as map_:
        list(map_(os._exit, [1]))


def test_workers_end_when_their_parent_is_killed():
    script = (
        "import os\nfrom alcembed.runtime.workers import process_map\n"
        "with process_map(2) as map_: list(map_(abs, [1])); os.kill(os.getpid(), 9)"
    )
    # The workers share the parent's stdout, so the pipe closes only when all have ended.
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert result.returncode == -9
