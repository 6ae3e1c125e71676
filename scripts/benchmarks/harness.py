"""What the benchmarks share: their input, the peers' environments, and measuring."""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from platformdirs import user_cache_path

from alcembed.runtime.parallel import available_cores
from alcembed.workflow.demo import sample_dump

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
ALCEMBED = [sys.executable, "-m", "alcembed"]
CORPUS = "corpora/en-wikipedia-12m.txt.xz"
MIN_COUNT = 10

_ENVIRONMENTS = {
    "ALCEMBED_GLOVE_PYTHON": (ROOT / "envs/glove_reference.yaml", "python"),
    "ALCEMBED_RSCRIPT": (HERE / "peers/rsparse.yaml", "Rscript"),
}
# A process inherits the peak memory of the one that starts it, so a small one does the starting.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[2:], stdout=open(sys.argv[1], "wb"))
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss)
sys.exit(status)
"""


@dataclass(frozen=True)
class Usage:
    """Of a whole process. The memory is that of its largest member."""

    seconds: float
    cpu_seconds: float
    peak_mb: float = 0

    def __str__(self) -> str:
        return f"{self.seconds:.2f} ({self.cpu_seconds:.2f})"


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, help=f"has {CORPUS}; without it, the demo's sample")
    parser.add_argument("--threads", type=int, default=available_cores())
    return parser


def measure(*command: object, folder: Path | None = None, output: object = os.devnull) -> Usage:
    arguments = [*map(str, command)]
    launcher = [sys.executable, "-S", "-c", _LAUNCHER, str(output), *arguments]
    result = subprocess.run(launcher, capture_output=True, text=True, cwd=folder)
    if result.returncode:
        sys.exit(f"{' '.join(arguments)} failed:\n{result.stderr[-3000:]}")
    seconds, cpu_seconds, peak = map(float, result.stdout.split())
    return Usage(seconds, cpu_seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6)


def measure_call(work: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, Usage]:
    """A function's result and its time, within this process."""
    wall, cpu = time.perf_counter(), time.process_time()
    result = work(*arguments, **options)
    return result, Usage(time.perf_counter() - wall, time.process_time() - cpu)


def family_peak_mb(command: list[str]) -> float:
    """Summed over the workers, with shared pages counted once. Sampling slows the run."""
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        try:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_full_info().pss for member in family))
        except psutil.Error:  # one has just ended
            continue
        time.sleep(0.02)
    return peak / 1e6


def write_text(data: Path | None, output: Path, share: float = 1) -> None:
    """The benchmark's English text, or that share of it from the start."""
    if data:
        measure(*ALCEMBED, "collect", data / CORPUS, "--output", output)
    else:
        measure(*ALCEMBED, "extract", sample_dump(), "--language=en", "--output", output)
    with output.open("r+b") as file:
        file.seek(int(share * output.stat().st_size))
        file.readline()
        file.truncate()


def prepare(data: Path | None, folder: Path, share: float = 1) -> Path:
    """Make the tokens, the encoded corpus and the co-occurrences, which all trainers read."""
    text, tokens, encoded = folder / "text.txt", folder / "tokens.txt", folder / "encoded"
    write_text(data, text, share)
    measure(*ALCEMBED, "tokenize", text, "--language=en", "--output", tokens)
    measure(*ALCEMBED, "encode", tokens, f"--min-count={MIN_COUNT}", "--output", encoded)
    measure(*ALCEMBED, "count_cooccurrences", encoded, "--output", folder / "cooccurrences")
    return folder


def find_program(variable: str) -> str | None:
    """The program that `variable` names, or else one installed from conda-forge, if that can be."""
    if variable not in os.environ:
        description, name = _ENVIRONMENTS[variable]
        prefix = user_cache_path("alcembed") / "peers" / description.stem
        program, conda = prefix / "bin" / name, shutil.which("micromamba") or shutil.which("conda")
        if not program.exists():
            if conda is None:
                return None
            measure(conda, "env", "create", "--yes", "--prefix", prefix, "--file", description)
        os.environ[variable] = str(program)
    return os.environ[variable]


def print_row(cells: Iterable[object], heading: bool = False) -> None:
    cells = [*map(str, cells)]
    print("| " + " | ".join(cells) + " |" + ("\n|" + "---|" * len(cells)) * heading, flush=True)


def print_table(heading: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    print_row(heading, heading=True)
    for row in rows:
        print_row(row)
    print(flush=True)
