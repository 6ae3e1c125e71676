"""Where the workflow's own files are, in a clone and in an installed wheel."""

from pathlib import Path


def workflow_root() -> Path:
    """The folder that holds the Snakefile, `config/`, `rules/` and the rest."""
    package = Path(__file__).resolve().parent
    bundled = package / "_workflow"
    return bundled if bundled.is_dir() else package.parents[1]
