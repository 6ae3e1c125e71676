"""Opening our own results, or vectors and a transform from elsewhere."""

from pathlib import Path
from typing import get_args

import numpy as np

from alcembed.errors import AlcembedError
from alcembed.model.folder import (
    RECORD_FILE,
    TRANSFORM_FILE,
    UNREADABLE,
    Matrix,
    ModelFolder,
    Vectors,
    read_transform,
    read_transform_settings,
)
from alcembed.model.pack_cache import local_model
from alcembed.model.space import WordSpace
from alcembed.model.vector_text import read_vectors
from alcembed.runtime.files import read_record
from alcembed.settings import Kind
from alcembed.text.probes import check_probes
from alcembed.text.settings import TokenizerSettings, tokenizer_for
from alcembed.text.tokenizer import Tokenizer

# Relative to its usual stretch, A stretched its own vectors' common direction by 0.3 at most and
# that of other vectors by 0.7 at least, among ten matrices in three languages.
_FOREIGN_STRETCH = 0.55
_COMMONEST = 50_000
# In fewer dimensions, no direction stands out.
_FEWEST_DIMENSIONS = 20


def open_space(
    source: str | Path, kind: str | None, language: str | None, tokenizer: str | None
) -> WordSpace:
    """The vectors in a results folder, a model folder, a pack or a text file."""
    path = local_model(source, kind)
    if not path.exists():
        raise AlcembedError(f"{path} does not exist. Give a folder such as results/mt.")
    if not path.is_dir():
        if language is None:
            raise AlcembedError(f"Name the language of {path} (--language or language=).")
        chosen = Tokenizer(tokenizer_for(language, tokenizer))
        return WordSpace(*read_vectors(path), chosen)
    folder = ModelFolder.open(path, kind)
    stored = folder.record["tokenizer"]
    own = Tokenizer(TokenizerSettings.model_validate(stored["settings"], extra="ignore"))
    asked = tokenizer_for(language or own.settings.language, tokenizer or own.settings.name)
    if (asked.language, asked.name) != (own.settings.language, own.settings.name):
        raise AlcembedError(
            f"{path} is a model of `{own.settings.language}` with the {own.settings.name} "
            "tokenizer. Name a language or a tokenizer only with a file of vectors."
        )
    check_probes(own, stored["probes"])
    return WordSpace(folder.vocabulary.words, folder.vectors, own, folder)


def open_transform(path: Path | None, space: WordSpace, check: bool) -> tuple[Matrix, int | None]:
    """The folder's own A, our `.npz` or an `.rds`, and the window of its fit if that is known."""
    if path is None:
        assert space.folder is not None
        matrix = space.folder.transform
        return matrix, read_transform_settings(space.folder.path / TRANSFORM_FILE).window
    if path.suffix.lower() == ".npz":
        try:
            return read_transform(path, space.vectors), read_transform_settings(path).window
        except UNREADABLE as error:
            raise AlcembedError(f"{path} is not a transform that alcembed wrote.") from error
    # The reader of R's files brings pandas and xarray, which are slow to import.
    from alcembed.model.rds import read_matrix, read_window

    matrix, dim = read_matrix(path), space.vectors.shape[1]
    if matrix.shape != (dim, dim):
        raise AlcembedError(
            f"{path} is {matrix.shape[0]} × {matrix.shape[1]}, but the vectors have {dim} "
            "dimensions. Use the transform that was published with them."
        )
    if check and not suits(matrix, space.vectors):
        raise AlcembedError(
            f"{path} was not fitted on these vectors: it belongs to another model, language or "
            "training run. Use the transform that was published with them "
            "(or pass --no-check-transform or check_transform=False)."
        )
    return matrix, read_window(path) or _exported_window(path)


def suits(transform: Matrix, vectors: Vectors) -> bool:
    """Whether A may have been fitted on the vectors, which are in falling order of frequency.

    All contexts share the mean vector of running text, so a fit learns to shrink that direction.
    It is sought among the means under several laws of frequency. A plain rescaling suits any.
    """
    dim, common = len(transform), vectors[:_COMMONEST]
    if dim < _FEWEST_DIMENSIONS or np.allclose(transform, transform[0, 0] * np.eye(dim)):
        return bool(transform.any())
    frequencies = np.arange(1.0, len(common) + 1) ** -np.array([[0.5], [1]])
    directions = np.linalg.qr((frequencies.astype(np.float32) @ common).T)[0]
    least = np.linalg.svd(transform @ directions, compute_uv=False)[-1]
    return bool(least < _FOREIGN_STRETCH * np.linalg.norm(transform) / np.sqrt(dim))


def _exported_window(path: Path) -> int | None:
    """In a results folder, the model that an `.rds` was exported from records its window."""
    for kind in get_args(Kind):
        if (beside := path.parent / kind / RECORD_FILE).exists():
            record = read_record(beside)
            if path.name in record.get("checksums", {}):
                return int(record["alc"]["window"])
    return None
