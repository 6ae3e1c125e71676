"""Worker processes for work in pure Python, which threads would not speed up."""

import mmap
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from functools import partial
from typing import Any

from alcembed.errors import AlcembedError
from alcembed.runtime.parallel import map_ordered

_SLOT_BYTES = 4 << 20  # only what is written takes up memory
# Shared with forked workers. A pipe would copy each batch in many small steps.
_slots: list[mmap.mmap] = []

# A slot's number, if one was free, and the pickle itself unless it lies there.
Parcel = tuple[int | None, bytes | None]


def _pack(value: object, slot: int | None) -> Parcel:
    pickled = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    if slot is None or len(pickled) > _SLOT_BYTES:
        return slot, pickled
    _slots[slot][: len(pickled)] = pickled
    return slot, None


def _unpack(parcel: Parcel) -> Any:
    slot, pickled = parcel
    return pickle.loads(pickled or _slots[slot or 0])


def _work_on(function: Callable[[Any], Any], parcel: Parcel) -> Parcel:
    return _pack(function(_unpack(parcel)), parcel[0])


def _map(
    pool: Executor, ahead: int, free: list[int], function: Callable[[Any], Any], items: Iterable
) -> Iterator:
    parcels = (_pack(item, free.pop() if free else None) for item in items)
    for parcel in map_ordered(pool, partial(_work_on, function), parcels, ahead):
        result = _unpack(parcel)
        if parcel[0] is not None:
            free.append(parcel[0])
        yield result


def _keep_freed_memory() -> None:
    """Once it has freed a block this large, glibc stops giving smaller ones back to the system,
    from which each batch would take them anew, a page fault at a time."""
    bytes(16 << 20)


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
    _keep_freed_memory()
    if processes == 1:
        yield map
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    # Forked workers need not import anything again, which takes longer than a small job.
    forks = sys.platform == "linux"
    context = get_context("fork" if forks else None)
    ahead, first_slot = 4 * processes, len(_slots)
    _slots.extend(mmap.mmap(-1, _SLOT_BYTES) for _ in range(ahead if forks else 0))
    pool = ProcessPoolExecutor(processes, context, _serve_parent)
    try:
        pool.submit(int)  # the first task starts the workers
        yield partial(_map, pool, ahead, list(range(first_slot, len(_slots))))
    except BrokenProcessPool as error:
        raise AlcembedError(
            "A worker process was killed, perhaps for lack of memory. Run the command again."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)
        del _slots[first_slot:]
