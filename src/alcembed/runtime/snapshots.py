"""Saving a training on a timer, so that a killed job loses only its last minutes."""

import hashlib
import json
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from alcembed.installation import code_fingerprint
from alcembed.runtime.files import Record, atomic, clear_resume_folder, remove, saved_progress
from alcembed.runtime.progress import log

DEFAULT_SECONDS = 600.0


@dataclass
class Position:
    """How far a training is. `losses` has each pass's total loss and its number of terms."""

    step: int = 0
    seconds: float = 0.0
    losses: list[list[float]] = field(default_factory=list)


class Snapshots:
    """The snapshot of one training. `identity` is all that decides its result.

    Without a folder, nothing is saved.
    """

    def __init__(self, folder: Path | None, identity: Record, seconds: float) -> None:
        self._path = folder and saved_progress(folder, "snapshot.npz")
        described = json.dumps([identity, code_fingerprint()], sort_keys=True)
        self._key = hashlib.sha256(described.encode()).hexdigest()
        self._interval = seconds
        self._last_saved = time.monotonic()

    def restore(self, arrays: list[np.ndarray]) -> Position:
        """Fill `arrays` from a whole snapshot of this very training, or else leave them be."""
        if self._path is None or not self._path.exists():
            return Position()
        try:
            # The archive's checksums show any damage before the first array is overwritten.
            with np.load(self._path) as stored:
                if stored["key"].item() != self._key:
                    log("Starting afresh: the snapshot is of another corpus, settings or code.")
                    return Position()
                position = Position(**json.loads(stored["position"].item()))
                saved = [stored[f"arr_{number}"] for number in range(len(arrays))]
            if [array.shape for array in saved] != [array.shape for array in arrays]:
                raise ValueError("its arrays have other shapes")
        except Exception as error:  # damage surfaces as almost any kind of error
            log(f"Starting afresh: the snapshot is damaged ({error}).")
            return Position()
        for array, content in zip(arrays, saved, strict=True):
            array[...] = content
        log(f"Resuming from the snapshot at step {position.step:,}.")
        return position

    def is_due(self) -> bool:
        return self._path is not None and time.monotonic() - self._last_saved >= self._interval

    def save(self, arrays: list[np.ndarray], position: Position) -> None:
        assert self._path is not None
        with atomic(self._path) as scratch:
            np.savez(scratch, *arrays, key=self._key, position=json.dumps(asdict(position)))
        log(f"Saved a snapshot at step {position.step:,}.")
        self._last_saved = time.monotonic()

    def discard(self) -> None:
        if self._path is not None:
            remove(self._path)
            clear_resume_folder(self._path.parent)
