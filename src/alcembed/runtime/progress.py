"""Progress with a rate and a time left: a bar on a terminal, periodic lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

SECONDS_BETWEEN_LINES = 15.0

Advance = Callable[[float], None]


def log(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


class _Meter:
    def __init__(self, total: float, unit: str, done: float) -> None:
        self.total, self.unit, self.done = total, unit, done
        self._done_before = done
        self._started = time.monotonic()

    def describe(self) -> str:
        rate = (self.done - self._done_before) / max(time.monotonic() - self._started, 1e-9)
        share = min(self.done / self.total, 1) if self.total else 1
        left = timedelta(seconds=round(max(self.total - self.done, 0) / rate)) if rate else "?"
        return f"{share:.0%}, {rate:,.{0 if rate >= 100 else 1}f} {self.unit}/s, {left} left"


@contextmanager
def progress(
    task: str, total: float, unit: str, done: float = 0, visible: bool = True
) -> Iterator[Advance]:
    """Yield a function that one thread calls with each further amount of work.

    `done` is the work of an earlier attempt, which does not count towards the rate.
    """
    if not visible:
        yield lambda amount: None
        return
    show = _bar if sys.stderr.isatty() else _lines
    with show(task, _Meter(total, unit, done)) as advance:
        yield advance


@contextmanager
def _lines(task: str, meter: _Meter) -> Iterator[Advance]:
    last_line = time.monotonic()

    def advance(amount: float) -> None:
        nonlocal last_line
        meter.done += amount
        if time.monotonic() - last_line >= SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            log(f"{task}: {meter.describe()}")

    yield advance
    log(f"{task}: {meter.describe()}")


@contextmanager
def _bar(task: str, meter: _Meter) -> Iterator[Advance]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[status]}", markup=False),
    )
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        row = bar.add_task(task, total=meter.total, completed=int(meter.done), status="")

        def advance(amount: float) -> None:
            meter.done += amount
            bar.update(row, completed=meter.done, status=meter.describe())

        yield advance
