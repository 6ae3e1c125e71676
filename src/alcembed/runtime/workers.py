"""Worker processes for work in pure Python, which threads would not speed up."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from alcembed.errors import AlcembedError
from alcembed.runtime.parallel import map_ordered


def _serve_parent() -> None:
    """Leave Ctrl-C to the parent, and die with it: idle workers would otherwise wait for ever."""
    from multiprocessing import parent_process

    def exit_with_parent() -> None:
        if parent := parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()


@contextmanager
def process_map(processes: int) -> Iterator[Callable[..., Iterator]]:
    """Yield a lazy, ordered `map` over that many processes. Enter it before starting any thread."""
    if processes == 1:
        yield map
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    # Forked workers need not import anything again, which takes longer than a small job.
    context = get_context("fork" if sys.platform == "linux" else None)
    pool = ProcessPoolExecutor(processes, context, _serve_parent)
    try:
        pool.submit(int)  # the first task starts the workers
        yield partial(map_ordered, pool, ahead=4 * processes)
    except BrokenProcessPool as error:
        raise AlcembedError(
            "A worker process was killed, perhaps for lack of memory. Run the command again."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)
