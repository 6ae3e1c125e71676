"""Matrices in R's own file format."""

import warnings
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import rdata
from numpy.typing import NDArray
from rdata.conversion import ConverterFromPythonToR, convert_python_to_r_data

from alcembed.errors import AlcembedError

MAX_SIDE = 10_000


def write_matrix(path: Path, matrix: NDArray[np.floating], window: int | None = None) -> None:
    """The window of a fit becomes an attribute, which R's arithmetic passes over."""
    # rdata leaves a broken file when it is given float32.
    stored = convert_python_to_r_data(np.asarray(matrix, dtype=np.float64))
    if window:
        numbers = {"dim": matrix.shape, "window": [window]}
        attributes = {name: np.array(value, np.int32) for name, value in numbers.items()}
        stored.object.attributes = ConverterFromPythonToR().convert_to_r_attributes(attributes)
    rdata.unparser.unparse_file(path, stored, file_type="rds")


def read_window(path: Path) -> int | None:
    """The `window` attribute of a file that `read_matrix` accepts."""
    pair = rdata.parser.parse_file(path).object.attributes
    while pair is not None and pair.tag is not None:
        if (pair.tag.referenced_object or pair.tag).value.value == b"window":
            return int(pair.value[0].value[0])
        pair = pair.value[1]
    return None


def read_matrix(path: Path) -> NDArray[np.float64]:
    """A base matrix, or a dense or sparse one of the Matrix package."""
    try:
        with warnings.catch_warnings():
            # rdata warns that it has no constructor for Matrix's classes, and gives their slots.
            warnings.simplefilter("ignore")
            stored = rdata.read_rds(path)
        is_s4 = isinstance(stored, SimpleNamespace)
        matrix = np.array(_from_slots(stored) if is_s4 else stored, dtype=np.float64)
    except FileNotFoundError as error:
        raise AlcembedError(f"{path} does not exist.") from error
    except Exception as error:  # A damaged file raises whatever the parser happens to meet.
        raise AlcembedError(
            f"{path} is not an .rds file with a matrix of numbers. "
            "In R, write one with saveRDS(as.matrix(A), file)."
        ) from error
    if matrix.ndim != 2 or not np.isfinite(matrix).all() or np.ma.is_masked(stored):
        raise AlcembedError(f"{path} must hold one matrix, without missing or infinite values.")
    return matrix


def _from_slots(slots: SimpleNamespace) -> NDArray[np.float64]:
    """A class name such as `dgCMatrix` gives the type, the symmetry and the storage."""
    name = str(getattr(slots, "class")[0])
    if slots.Dim.max() > MAX_SIDE:
        raise ValueError("too large for a transform")
    matrix = np.zeros(slots.Dim)
    if name == "ddiMatrix":
        np.fill_diagonal(matrix, slots.x if len(slots.x) else 1)
    elif hasattr(slots, "p"):
        spread = np.repeat(np.arange(len(slots.p) - 1), np.diff(slots.p))
        matrix[(slots.i, spread) if hasattr(slots, "i") else (spread, slots.j)] = slots.x
    elif hasattr(slots, "i"):
        np.add.at(matrix, (slots.i, slots.j), slots.x)
    else:
        matrix = slots.x.reshape(slots.Dim, order="F")
    if hasattr(slots, "uplo"):
        matrix = np.triu(matrix) if slots.uplo[0] == "U" else np.tril(matrix)
        if not hasattr(slots, "diag"):
            matrix = matrix + matrix.T - np.diag(matrix.diagonal())
        elif slots.diag[0] == "U":
            np.fill_diagonal(matrix, 1)
    return matrix
