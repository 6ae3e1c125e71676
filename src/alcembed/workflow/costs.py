"""The CPU time and memory that each stage needs, from the size of its input.

The coefficients are measured; docs/cluster.md has them with their method.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from alcembed.files import Record, read_record
from alcembed.workflow.plan import Plan, input_files

MILLION = 1e6
_XML_PER_COMPRESSED_BYTE = 5
_COMPRESSED = {".bz2", ".gz", ".xz", ".zst", ".zip", ".xlsx", ".parquet"}
_TOKENIZER_SECONDS_PER_MB = {"whitespace": 0.1, "icu": 0.4, "mecab": 0.6, "stanza": 60}
_TOKENIZER_MB = {"whitespace": 100, "icu": 120, "mecab": 200, "stanza": 900}


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    memory_mb: float
    memory_mb_per_thread: float = 0
    useful_threads: int = 1


class Workload:
    """Sizes of one source's files. Each raises FileNotFoundError until its stage has run."""

    def __init__(self, plan: Plan, name: str, counting_mb: int) -> None:
        self._plan = plan
        self.source = plan[name]
        self.settings = self.source.settings
        self.counting_mb = counting_mb

    @property
    def input_mb(self) -> float:
        """Of the dump or the corpus's files, once unpacked."""
        paths = self._plan.dump(self.source.base)
        Path(paths[0]).stat()
        return sum(
            _mb(path) * (_XML_PER_COMPRESSED_BYTE if path.suffix in _COMPRESSED else 1)
            for path in input_files(paths)
        )

    @property
    def text_mb(self) -> float:
        return _mb(Path("work", self.source.base, "text.txt"))

    @property
    def tokens_mb(self) -> float:
        return _mb(Path(self._plan.tokens(self.source.name)))

    @cached_property
    def _corpus(self) -> Record:
        return read_record(Path("work", self.source.name, "encoded", "corpus.json"))

    @property
    def million_tokens(self) -> float:
        return self._corpus["tokens"] / MILLION

    @property
    def words(self) -> int:
        return self._corpus["words"]

    @property
    def dim(self) -> int:
        return max(self.settings.fasttext.dim, self.settings.glove.dim)

    def matrix_mb(self, rows: float, dim: int) -> float:
        return rows * dim * 4 / MILLION

    @property
    def million_cells(self) -> float:
        """Distinct co-occurring pairs, which grow more slowly than the corpus."""
        cells = 4.5 * (self.million_tokens * self.settings.glove.window / 5) ** 0.72
        return min(cells, self.words**2 / MILLION)

    @property
    def subword_rows(self) -> float:
        return min(self.settings.fasttext.buckets, 10 * self.words)


def _mb(path: Path) -> float:
    return path.stat().st_size / MILLION


def _extract(load: Workload) -> Cost:
    return Cost(0.08 * load.input_mb, 300, 150, useful_threads=16)


def _collect(load: Workload) -> Cost:
    return Cost(0.05 * load.input_mb, 600)


def _tokenize(load: Workload) -> Cost:
    name = load.source.tokenizer.name
    seconds = _TOKENIZER_SECONDS_PER_MB[name] * load.text_mb
    return Cost(seconds, 200, _TOKENIZER_MB[name], useful_threads=32)


def _encode(load: Workload) -> Cost:
    return Cost(0.04 * load.tokens_mb, 400 + 6 * load.tokens_mb**0.7, 100, useful_threads=8)


def _count_cooccurrences(load: Workload) -> Cost:
    pairs = load.million_tokens * load.settings.glove.window
    return Cost(0.06 * pairs, 400 + min(load.counting_mb, 40 * pairs), 30, useful_threads=8)


def _train_fasttext(load: Workload) -> Cost:
    settings = load.settings.fasttext
    work = (
        settings.epochs * settings.dim / 300 * settings.window / 5 * (settings.negatives + 5) / 15
    )
    seconds = 2.0 * work * load.million_tokens
    rows = load.subword_rows + 2 * load.words
    if settings.engine == "reference":
        seconds, rows = 20 * seconds, settings.buckets + 2 * load.words
    # Resuming holds the snapshot beside the weights.
    return Cost(seconds, 500 + 2 * load.matrix_mb(rows, settings.dim), 30, useful_threads=64)


def _train_glove(load: Workload) -> Cost:
    settings = load.settings.glove
    seconds = 0.15 * load.million_cells * settings.iterations * settings.dim / 300
    weights = load.matrix_mb(4 * load.words, settings.dim)
    if settings.engine == "reference":
        return Cost(40 * seconds, 300 + weights + 40 * load.million_cells, useful_threads=32)
    return Cost(seconds, 500 + 2 * weights, 30, useful_threads=64)


def _fit_transform(load: Workload) -> Cost:
    seconds = 0.3 * load.million_tokens * load.settings.alc.window / 5 * load.dim / 300
    return Cost(seconds, 500 + 4 * load.matrix_mb(load.words, load.dim), 30, useful_threads=16)


def _export(load: Workload) -> Cost:
    vectors = load.matrix_mb(load.words, load.dim)
    subwords = load.matrix_mb(load.subword_rows, load.dim)
    return Cost(0.03 * vectors + 0.01 * subwords, 500 + 2 * vectors + subwords, useful_threads=4)


def _export_bin(load: Workload) -> Cost:
    size = load.matrix_mb(load.settings.fasttext.buckets + 2 * load.words, load.dim)
    return Cost(0.01 * size, 500 + load.matrix_mb(load.subword_rows + 2 * load.words, load.dim))


def _validate(load: Workload) -> Cost:
    fit, models = _fit_transform(load), len(load.settings.models)
    seconds = models * (fit.cpu_seconds + 0.1 * load.matrix_mb(load.words, load.dim))
    return Cost(seconds, 1.5 * fit.memory_mb, 30, useful_threads=16)


LIGHT = Cost(cpu_seconds=10, memory_mb=500)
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
    "validate": _validate,
    "report": lambda load: LIGHT,
}
