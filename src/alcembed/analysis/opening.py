"""Opening a model for analysis, from our results or from files of vectors."""

import json
import os
from pathlib import Path

import numpy as np

from alcembed.alc.positional import PositionalEstimator
from alcembed.analysis import defaults
from alcembed.analysis.model import SELECTION_KEY, AnyPath, Model
from alcembed.analysis.search.selection import Selection
from alcembed.errors import AlcembedError
from alcembed.model.folder import TRANSFORM_FILE
from alcembed.model.loading import open_space, open_transform
from alcembed.model.pack_cache import local_model


def load(
    path: AnyPath | None = None,
    kind: str | None = None,
    *,
    vectors: AnyPath | None = None,
    transform: AnyPath | None = None,
    language: str | None = None,
    tokenizer: str | None = None,
    check_transform: bool = True,
) -> Model:
    """Open a results folder, a pack or a pack's URL. `kind` is "fasttext" (default) or "glove".

    Or open a `.vec` or `.txt` of `vectors` with its `transform` and `language`. Beside a folder,
    `transform` replaces the folder's own. With `check_transform`, it must suit the vectors.
    Vectors without a transform get one from `refit`.
    """
    source = path or vectors
    if source is None or (path and vectors):
        raise AlcembedError("Give either a results folder, or vectors=, transform= and language=.")
    # A record is for publishing, so it has no folders, and no query of a URL.
    name, source = Path(os.fspath(source).partition("?")[0]).name, local_model(source, kind)
    if transform is not None and not Path(transform).expanduser().is_file():
        raise AlcembedError(f"{transform} does not exist.")
    space = open_space(source, kind, language, tokenizer)
    if transform is None and space.folder is None:
        return Model(space, None, source=name)
    chosen = None if transform is None else Path(transform).expanduser()
    matrix, window = open_transform(chosen, space, check_transform)
    # An A without a positional estimator beside it leaves the folder's own in place.
    files = (chosen, space.folder and space.folder.path / TRANSFORM_FILE)
    stored = (PositionalEstimator.stored_in(f) for f in files if f and f.suffix.lower() == ".npz")
    positional, window = next(filter(None, stored), None), window or defaults.WINDOW
    return Model(
        space,
        matrix,
        None,
        window,
        positional,
        _selection_in(chosen),
        name,
        chosen.name if chosen else "",
    )


def _selection_in(transform: Path | None) -> Selection:
    if transform is None or transform.suffix.lower() != ".npz":
        return Selection()
    with np.load(transform) as stored:
        return Selection(**json.loads(str(stored.get(SELECTION_KEY, "{}"))))
