"""This install of alcembed: where its workflow's files are, and which code it is."""

import hashlib
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def workflow_root() -> Path:
    """The folder that holds the Snakefile, `config/`, `rules/` and the rest."""
    bundled = _PACKAGE / "_workflow"
    return bundled if bundled.is_dir() else _PACKAGE.parents[1]


@cache
def code_fingerprint() -> str:
    """Progress that other code saved may mean something else, even with the same settings."""
    digest = hashlib.sha256()
    for path in sorted([*_PACKAGE.rglob("*.py"), *_PACKAGE.rglob("*.tsv")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
