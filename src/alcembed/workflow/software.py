"""Which Python a rule's command runs on, and whether that has all that the rule needs."""

import os
import shlex
import sys
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

import alcembed
from alcembed.errors import AlcembedError, import_extra
from alcembed.runtime.files import atomic_folder
from alcembed.text.settings import require_tokenizer
from alcembed.workflow.sources import Source

# A source, and the name of a rule that is to run on it.
Need = tuple[Source, str]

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


def all_needs(sources: Iterable[Source]) -> Iterator[Need]:
    """What a run from the start would need, for a dry run's warnings."""
    for source in sources:
        yield source, "tokenize"
        if "fasttext" in source.settings.models:
            yield source, "train_fasttext"
        if "glove" in source.settings.models and source.engine("glove").script:
            yield source, "train_glove_reference"


def problems(needs: Iterable[Need], with_conda: bool) -> list[str]:
    """What is not installed, each with its remedy. Conda brings all that a rule needs."""
    found = []
    for source, rule in [] if with_conda else needs:
        try:
            _require(source, rule)
        except AlcembedError as error:
            found.append(str(error))
    return list(dict.fromkeys(found))


def _require(source: Source, rule: str) -> None:
    if rule == "tokenize":
        require_tokenizer(source.tokenizer)
    elif rule == "train_fasttext" and (engine := source.engine("fasttext")).package:
        import_extra(engine.package, "reference", f"fastText's `{engine.name}` engine")
    elif rule == "train_glove_reference" and GLOVE_PYTHON_VARIABLE not in os.environ:
        raise AlcembedError(
            "GloVe's `reference` engine runs only on Python 3.8, in an environment of its own. Add "
            f"`--sdm conda`, or set {GLOVE_PYTHON_VARIABLE} to a Python with glove-python-binary."
        )
