"""Which Python a rule's command runs on, with and without conda."""

import os
import shlex
import sys
from importlib import metadata
from pathlib import Path

import alcembed
from alcembed.errors import AlcembedError
from alcembed.files import atomic_folder

GLOVE_PYTHON_VARIABLE = "ALCEMBED_GLOVE_PYTHON"
_LENT_PACKAGE = Path(".snakemake/alcembed/package")


def shell_prefix(with_conda: bool) -> str:
    """Defines `job LOG COMMAND...`, under which `alcembed` is this very install.

    Snakemake does not track the prefix, so moving the install re-runs nothing.
    """
    own_python = shlex.quote(sys.executable)
    stage_python = f"env PYTHONPATH={_LENT_PACKAGE} python" if with_conda else own_python
    prefix = (
        'set -euo pipefail; job() { log=$1; shift; if [ "$1" = alcembed ]; then '
        f'set -- {stage_python} -P -m "$@"; fi; '
        f'exec {own_python} -P -m alcembed.workflow.job "$log" "$@"; }}; '
    )
    return prefix.replace("{", "{{").replace("}", "}}")


def lend_package() -> None:
    """Let the conda environments import alcembed, but none of the packages installed beside it."""
    with atomic_folder(_LENT_PACKAGE) as folder:
        (folder / "alcembed").symlink_to(Path(alcembed.__file__).parent)
        (folder / "alcembed.dist-info").mkdir()
        description = metadata.distribution("alcembed").read_text("METADATA")
        (folder / "alcembed.dist-info" / "METADATA").write_text(description or "", "utf-8")


def glove_python() -> str:
    return os.environ.get(GLOVE_PYTHON_VARIABLE, "python")


def require_reference_glove(with_conda: bool) -> None:
    if not with_conda and GLOVE_PYTHON_VARIABLE not in os.environ:
        raise AlcembedError(
            "GloVe's `reference` engine runs only on Python 3.8, in an environment of its own. Add "
            f"`--sdm conda`, or set {GLOVE_PYTHON_VARIABLE} to a Python with glove-python-binary."
        )
