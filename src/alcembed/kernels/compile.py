"""Compiling kernels, with a cache that is safe on a disk shared by unlike machines."""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding as llvm
from platformdirs import user_cache_path

# Sums may be reordered, so that loops vectorise. NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}
# Numba notices changes in a kernel's own file only. These hold parts of other files' kernels.
_SHARED = ("kernels/*.py", "training/fasttext/*.py", "training/glove/*.py", "corpus/*.py")
_njit: Any = numba.njit  # its type hints lack the options used here
_config: Any = numba.config  # filled in at run time
_OPTIONS: dict[str, Any] = {"nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy"}


@cache
def target_cpu() -> tuple[str, str, str]:
    """The platform, name and features of the CPU that kernels are compiled for."""
    name, features = _config.CPU_NAME or llvm.get_host_cpu_name(), _config.CPU_FEATURES
    if features is None:
        features = llvm.get_host_cpu_features().flatten() if _config.ENABLE_AVX else ""
    return llvm.get_process_triple(), name, features


@cache
def _cache_folder() -> Path | None:
    # Numba's own cache lets unlike CPUs race for one file name, and misses changes in the
    # shared helpers. A folder for each CPU and each state of the helpers has neither fault.
    key = hashlib.sha256(repr((target_cpu(), numba.__version__)).encode())
    package = Path(__file__).parents[1]
    for source in sorted(path for name in _SHARED for path in package.glob(name)):
        key.update(source.read_bytes())
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("alcembed"))
    folder = root / f"kernels-{key.hexdigest()[:16]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


def _compile_cached(function: Callable[..., Any], **options: Any) -> Any:
    folder = _cache_folder()
    # The setting is global and is read here only, so other users of Numba get theirs back.
    theirs, _config.CACHE_DIR = _config.CACHE_DIR, str(folder)
    try:
        return _njit(function, cache=folder is not None, **_OPTIONS, **options)
    finally:
        _config.CACHE_DIR = theirs


def kernel(function: Callable[..., Any]) -> Any:
    """Compile at first use, free of the GIL, and keep the machine code for later runs."""
    return _compile_cached(function)


def hot_kernel(function: Callable[..., Any]) -> Any:
    """A kernel that allocates nothing, and so needs no reference counts for threads to share."""
    return _compile_cached(function, _nrt=False)


def helper(function: Callable[..., Any]) -> Any:
    """A part of a kernel. It allocates nothing, and only other compiled code can call it."""
    return _njit(
        function,
        **_OPTIONS,
        _nrt=False,
        forceinline=True,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
    )
