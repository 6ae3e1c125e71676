"""The CPU time and memory that each stage needs, from the size of its input.

docs/cluster.md says how the coefficients were measured. They hold no margin: sizing.py adds that.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from alcembed.runtime.files import read_record
from alcembed.workflow import layout
from alcembed.workflow.roster import Roster, input_files

MILLION = 1e6
BYTES_PER_COMPRESSED_BYTE = 5
_COMPRESSED = {".bz2", ".gz", ".xz", ".zst", ".xlsx", ".parquet"}
# CPU-seconds for a megabyte of text, and megabytes for a worker. Stanza's are a guess.
_TOKENIZERS = {
    "whitespace": (0.02, 80),
    "pretokenized": (0.02, 80),
    "icu": (0.03, 80),
    "mecab": (0.15, 100),
    "stanza": (40, 900),
}


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    memory_mb: float
    useful_threads: int = 1
    memory_mb_per_thread: float = 30
    # Files that are mapped or read again and again. Outside memory, each pass reads the disk.
    reread_mb: float = 0
    # If threads share this many tasks and then wait for each other, some numbers leave one idle.
    equal_tasks: int | None = None
    waiting_minutes: float = 0
    # Whether a later attempt goes on where an interrupted one stopped.
    resumes: bool = False

    def seconds_on(self, threads: int) -> float:
        """By Amdahl's law. Threads stop being useful where the serial part is half of the time."""
        serial = 1 / max(self.useful_threads, 1)
        return self.cpu_seconds * (serial + (1 - serial) / threads)


class Workload:
    """Sizes of one source's files. Each raises FileNotFoundError until its stage has run."""

    def __init__(self, roster: Roster, name: str, counting_mb: int) -> None:
        self._roster = roster
        self.source = roster[name]
        self.settings = self.source.settings
        self.counting_mb = counting_mb

    @property
    def input_mb(self) -> float:
        """Of the dump or the corpus's files, once unpacked."""
        return sum(
            _mb(path) * (BYTES_PER_COMPRESSED_BYTE if path.suffix in _COMPRESSED else 1)
            for path in input_files(self._roster.dump(self.source.base))
        )

    @property
    def text_mb(self) -> float:
        return _mb(Path(layout.TEXT.format(name=self.source.base)))

    @property
    def tokens_mb(self) -> float:
        return _mb(Path(self._roster.tokens(self.source.name)))

    def _of_corpus(self, key: str) -> int:
        return read_record(Path(layout.ENCODED.format(name=self.source.name), "corpus.json"))[key]

    @property
    def million_tokens(self) -> float:
        return self._of_corpus("tokens") / MILLION

    @property
    def words(self) -> int:
        return self._of_corpus("words")

    @property
    def million_cells(self) -> float:
        folder = Path(layout.COOCCURRENCES.format(name=self.source.name))
        return read_record(folder / "cooccurrences.json")["cells"] / MILLION

    @property
    def dim(self) -> int:
        return max(getattr(self.settings, kind).dim for kind in self.settings.models)

    @property
    def vectors_mb(self) -> float:
        return matrix_mb(self.words, self.dim)

    @property
    def fasttext_mb(self) -> float:
        """Our trainer keeps only the buckets that the vocabulary's n-grams fall into."""
        settings = self.settings.fasttext
        share = (
            -math.expm1(-6 * self.words / settings.buckets) if settings.engine == "native" else 1
        )
        return matrix_mb(round(share * settings.buckets) + 2 * self.words, settings.dim)

    def largest_of_sweep(self) -> "Workload":
        lowest = min(self.settings.validation.sweep_min_counts)
        return type(self)(
            self._roster, f"{self.source.base}{layout.SWEEP}{lowest}", self.counting_mb
        )


def _mb(path: Path) -> float:
    return path.stat().st_size / MILLION


def matrix_mb(rows: int, dim: int) -> float:
    return rows * dim * 4 / MILLION


def _extract(load: Workload) -> Cost:
    return Cost(0.02 * load.input_mb, 100, useful_threads=16, memory_mb_per_thread=60, resumes=True)


def _collect(load: Workload) -> Cost:
    return Cost(0.02 * load.input_mb, 400)


def _tokenize(load: Workload) -> Cost:
    seconds, worker_mb = _TOKENIZERS[load.source.tokenizer.name]
    return Cost(seconds * load.text_mb, 100, 32, worker_mb, resumes=True)


def _encode(load: Workload) -> Cost:
    # Memory goes with the number of distinct words, which grows more slowly than the text.
    return Cost(0.013 * load.tokens_mb, 300 + 8 * load.tokens_mb**0.7, useful_threads=5)


def _count_cooccurrences(load: Workload) -> Cost:
    pairs = load.million_tokens * load.settings.glove.window
    # Half of the budget holds the text, at 8 bytes a token. Beyond that, counts spill to disk.
    seconds = (0.03 if 16 * load.million_tokens < load.counting_mb else 0.06) * pairs
    return Cost(seconds, 300 + min(load.counting_mb, 4 * pairs), useful_threads=8, resumes=True)


def _train_fasttext(load: Workload) -> Cost:
    settings = load.settings.fasttext
    engine = load.source.engine("fasttext")
    if engine.package:
        relative_to_paper = settings.window / 5 * (settings.negatives + 1) / 11
    else:
        # At the paper's settings, half of the time goes with the size of a batch.
        relative_to_paper = (1 + (settings.window + 1 + settings.shared_negatives) / 24) / 2
    seconds = 0.5 * load.million_tokens * settings.epochs * settings.dim / 300 * relative_to_paper
    # The weights, mostly in 16 bits, and one copy: the snapshot read, or the arrays written.
    memory, ids_mb = 400 + 1.6 * load.fasttext_mb, 4 * load.million_tokens
    return Cost(engine.slowdown * seconds, memory, 64, reread_mb=ids_mb, resumes=not engine.package)


def _train_glove(load: Workload) -> Cost:
    # Every job parses the Snakefile, and only this one need wait for NumPy.
    from alcembed.training.glove.cells import CELL, count_groups

    settings = load.settings.glove
    seconds = 0.048 * load.million_cells * settings.iterations * settings.dim / 300
    memory = 400 + 7 * matrix_mb(load.words, settings.dim)
    if (engine := load.source.engine("glove")).script:
        return Cost(engine.slowdown * seconds, memory + 40 * load.million_cells, 32)
    # A typical cell takes the share of that time that one with a count of 2.3 gets of the visits.
    weight = min(2.3 / settings.x_max, 1) ** settings.alpha
    seconds *= weight / max(weight, settings.boost_bound)
    groups = count_groups(load.words)
    cells_mb = CELL.itemsize * load.million_cells
    return Cost(seconds, memory, groups, reread_mb=cells_mb, equal_tasks=groups, resumes=True)


def _fit_transform(load: Workload) -> Cost:
    seconds = 0.28 * load.million_tokens * load.dim / 300 + 0.008 * load.vectors_mb
    # The positional estimator takes a sample, whose cost goes with the square of the dimensions.
    sample = max(load.dim / 300, 1) ** 2
    # Each thread takes at least 32 of the dimensions.
    tasks = -(-load.dim // 32)
    return Cost(
        seconds + 3 * sample, 400 + 200 * sample + 3.6 * load.vectors_mb, tasks, equal_tasks=tasks
    )


def _export(load: Workload) -> Cost:
    return Cost(
        0.05 * len(load.settings.models) * load.vectors_mb,
        350 + 1.3 * load.vectors_mb,
        useful_threads=4,
    )


def _export_bin(load: Workload) -> Cost:
    settings = load.settings.fasttext
    written = matrix_mb(settings.buckets + 2 * load.words, settings.dim)
    return Cost(0.01 * written, 400 + load.fasttext_mb)


def _validate(load: Workload) -> Cost:
    models = len(load.settings.models)
    seconds = (4 + 0.02 * load.million_tokens + 0.03 * load.vectors_mb) * models
    return Cost(seconds, 650 + 1.3 * models * load.vectors_mb, useful_threads=8)


LIGHT = Cost(cpu_seconds=15, memory_mb=400)
# The origin gives as little as 4 MB/s.
DOWNLOAD = Cost(cpu_seconds=15, memory_mb=400, waiting_minutes=6 * 60, resumes=True)
COSTS: dict[str, Callable[[Workload], Cost]] = {
    "extract": _extract,
    "collect": _collect,
    "tokenize": _tokenize,
    "encode": _encode,
    "count_cooccurrences": _count_cooccurrences,
    "train_fasttext": _train_fasttext,
    "train_glove": _train_glove,
    "fit_transform": _fit_transform,
    "export": _export,
    "export_bin": _export_bin,
    "copy": lambda load: Cost(0.03 * load.tokens_mb, LIGHT.memory_mb),
    "validate": _validate,
    "compare_min_counts": lambda load: _validate(load.largest_of_sweep()),
    "report": lambda load: Cost(1, LIGHT.memory_mb),
}
