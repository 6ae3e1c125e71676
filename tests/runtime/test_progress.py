import re
import sys

from alcembed.runtime import progress as progress_module
from alcembed.runtime.progress import progress


def test_a_log_gets_lines_with_a_rate_and_a_time_left(monkeypatch, capsys):
    clock = [0]
    monkeypatch.setattr(progress_module.time, "monotonic", lambda: clock[0])
    with progress("train", 100_000, "words", done=20_000) as advance:
        for _ in range(20):
            clock[0] += 1
            advance(2000)
    assert capsys.readouterr().err.splitlines() == [
        "train: 50%, 2,000 words/s, 0:00:25 left",
        "train: 60%, 2,000 words/s, 0:00:20 left",
    ]


def test_a_terminal_gets_a_bar(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with progress("[train]", 10, "words") as advance:
        advance(5)
    assert re.search(r"\[train\].*━.*50%, .* words/s", capsys.readouterr().err)
