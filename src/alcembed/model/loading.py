"""Opening our own results, or vectors and a transform from elsewhere."""

from pathlib import Path
from typing import get_args
from zipfile import BadZipFile

from alcembed.errors import AlcembedError
from alcembed.model.folder import RECORD_FILE, Matrix, ModelFolder, read_transform
from alcembed.model.space import WordSpace
from alcembed.settings import Kind
from alcembed.text.probes import check_probes
from alcembed.text.tokenizer import Tokenizer, TokenizerSettings, tokenizer_for


def open_space(
    path: Path, kind: str | None, language: str | None, tokenizer: str | None
) -> tuple[WordSpace, Matrix | None]:
    """The vectors in a results folder, a model folder or a text file, and a folder's A."""
    if not path.exists():
        raise AlcembedError(f"{path} does not exist. Give a folder such as results/mt.")
    if not path.is_dir():
        return _open_text_file(path, language, tokenizer), None
    folder = ModelFolder.open(_model_folder(path, kind))
    stored = folder.record["tokenizer"]
    own = Tokenizer(TokenizerSettings.model_validate(stored["settings"]))
    asked = tokenizer_for(language or own.settings.language, tokenizer or own.settings.name)
    if (asked.language, asked.name) != (own.settings.language, own.settings.name):
        raise AlcembedError(
            f"{path} is a model of `{own.settings.language}` with the {own.settings.name} "
            "tokenizer. Name a language or a tokenizer only with a file of vectors."
        )
    check_probes(own, stored["probes"])
    return WordSpace(folder.vocabulary.words, folder.vectors, own, folder.path), folder.transform


def _model_folder(path: Path, kind: str | None) -> Path:
    kinds = get_args(Kind)
    wanted = (kind or "fasttext").lower()
    if wanted not in kinds:
        raise AlcembedError(f"Unknown kind {kind!r}: choose {' or '.join(kinds)}.")
    if (path / RECORD_FILE).exists():
        if kind and path.name in kinds and path.name != wanted:
            raise AlcembedError(f"{path} is not the {wanted} model. Give {path.parent} instead.")
        return path
    present = [name for name in kinds if (path / name / RECORD_FILE).exists()]
    if wanted in present:
        return path / wanted
    if present:
        raise AlcembedError(f"{path} has no {wanted} model. Choose the kind {present[0]}.")
    raise AlcembedError(f"{path} holds no model. Give a folder such as results/mt.")


def _open_text_file(path: Path, language: str | None, tokenizer: str | None) -> WordSpace:
    from alcembed.model.vector_text import read_vectors

    if language is None:
        raise AlcembedError(f"Name the language of {path} (--language or language=).")
    chosen = Tokenizer(tokenizer_for(language, tokenizer))
    return WordSpace(*read_vectors(path), chosen)


def open_transform(path: Path, space: WordSpace) -> Matrix:
    """An `.rds` matrix, or our `.npz`, which also knows the vectors that it belongs to."""
    if path.suffix.lower() == ".npz":
        try:
            return read_transform(path, space.vectors)
        except (ValueError, KeyError, EOFError, BadZipFile) as error:
            raise AlcembedError(f"{path} is not a transform that alcembed wrote.") from error
    from alcembed.model.rds import read_matrix

    matrix, dim = read_matrix(path), space.vectors.shape[1]
    if matrix.shape != (dim, dim):
        raise AlcembedError(
            f"{path} is {matrix.shape[0]} × {matrix.shape[1]}, but the vectors have {dim} "
            "dimensions. Use the transform that was published with them."
        )
    return matrix
