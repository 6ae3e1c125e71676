"""What both trainers do around their kernels: the checks, the timed loop and the output."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from alcembed.alc.equations import require_enough_words, word_weights
from alcembed.corpus.encoded import EncodedCorpus
from alcembed.errors import AlcembedError
from alcembed.model.folder import TRAINING_FILE
from alcembed.runtime.files import (
    atomic_folder,
    require_apart,
    require_replaceable_folder,
    write_record,
)
from alcembed.runtime.progress import Advance, progress
from alcembed.runtime.snapshots import DEFAULT_SECONDS, Position, Snapshots
from alcembed.settings import FastTextSettings, GloveSettings, Weighting

# Far above any trained vector, and low enough for the text formats to write exactly.
LARGEST_VALUE = 1e6
NO_CONTEXTS = (
    "No word of the corpus has another beside it, so there is nothing to learn from. "
    "A line should be a paragraph; check the input files and the tokenizer."
)


@dataclass(frozen=True)
class TrainingJob:
    """How a training is run, as opposed to what it computes. `weighting` is that of A's fit."""

    threads: int = 1
    resume: Path | None = None
    snapshot_seconds: float = DEFAULT_SECONDS
    weighting: Weighting = "log"


def open_for_training(encoded: Path, output: Path, dim: int, job: TrainingJob) -> EncodedCorpus:
    """Open the corpus, and refuse now what would otherwise fail after hours of training."""
    require_apart(output, encoded, job.resume)
    require_replaceable_folder(output)
    corpus = EncodedCorpus.open(encoded)
    weights = word_weights(corpus.vocabulary.counts, job.weighting)
    require_enough_words(weights, dim, job.weighting)
    if corpus.record["tokens"] == corpus.record["lines"]:
        raise AlcembedError(NO_CONTEXTS)
    return corpus


def run_steps(
    take_steps: Callable[[Position, Advance], None],
    steps: int,
    work: tuple[str, float, str],
    parameters: list[np.ndarray],
    snapshots: Snapshots,
) -> Position:
    """Call `take_steps`, which moves the position on, until `steps` are done.

    `work` is the task, its amount and its unit, for the progress shown.
    """
    position = snapshots.restore(parameters)
    task, amount, unit = work
    with progress(task, amount, unit, done=amount * position.step / steps) as advance:
        while position.step < steps:
            started = time.perf_counter()
            take_steps(position, lambda taken: advance(taken * amount / steps))
            position.seconds += time.perf_counter() - started
            if not np.isfinite(position.losses).all():
                snapshots.discard()
                raise _diverged()
            if position.step < steps and snapshots.is_due():
                snapshots.save(parameters, position)
    return position


def write_trained(
    output: Path,
    corpus: EncodedCorpus,
    arrays: dict[str, np.ndarray],
    settings: FastTextSettings | GloveSettings,
    job: TrainingJob,
    position: Position,
    method: str,
) -> None:
    """Write a trained folder. `arrays` maps file names to their contents."""
    for array in arrays.values():
        largest = np.abs([array.min(initial=0), array.max(initial=0)]).max()
        if array.dtype.kind == "f" and not largest < LARGEST_VALUE:
            raise _diverged()
    record = {
        "corpus": corpus.record["fingerprint"],
        "settings": settings.model_dump(),
        "seconds": position.seconds,
        "threads": job.threads,
        "loss": [loss / max(count, 1) for loss, count in position.losses],
        "method": method,
    }
    with atomic_folder(output) as folder:
        for name, array in arrays.items():
            np.save(folder / name, array)
        write_record(folder / TRAINING_FILE, record)


def _diverged() -> AlcembedError:
    return AlcembedError("The training diverged, so no vectors were written. Lower learning_rate.")
