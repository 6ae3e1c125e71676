"""Opening our own results, or vectors and a transform from elsewhere."""

from pathlib import Path

from alcembed.errors import AlcembedError
from alcembed.model.folder import UNREADABLE, Matrix, ModelFolder, read_transform
from alcembed.model.space import WordSpace
from alcembed.model.vector_text import read_vectors
from alcembed.text.probes import check_probes
from alcembed.text.settings import TokenizerSettings, tokenizer_for
from alcembed.text.tokenizer import Tokenizer


def open_space(
    path: Path, kind: str | None, language: str | None, tokenizer: str | None
) -> tuple[WordSpace, Matrix | None]:
    """The vectors in a results folder, a model folder or a text file, and a folder's A."""
    if not path.exists():
        raise AlcembedError(f"{path} does not exist. Give a folder such as results/mt.")
    if not path.is_dir():
        if language is None:
            raise AlcembedError(f"Name the language of {path} (--language or language=).")
        chosen = Tokenizer(tokenizer_for(language, tokenizer))
        return WordSpace(*read_vectors(path), chosen), None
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
    return WordSpace(folder.vocabulary.words, folder.vectors, own, folder), folder.transform


def open_transform(path: Path, space: WordSpace) -> Matrix:
    """An `.rds` matrix, or our `.npz`, which also knows the vectors that it belongs to."""
    if path.suffix.lower() == ".npz":
        try:
            return read_transform(path, space.vectors)
        except UNREADABLE as error:
            raise AlcembedError(f"{path} is not a transform that alcembed wrote.") from error
    # The reader of R's files brings pandas and xarray, which are slow to import.
    from alcembed.model.rds import read_matrix

    matrix, dim = read_matrix(path), space.vectors.shape[1]
    if matrix.shape != (dim, dim):
        raise AlcembedError(
            f"{path} is {matrix.shape[0]} × {matrix.shape[1]}, but the vectors have {dim} "
            "dimensions. Use the transform that was published with them."
        )
    return matrix
