"""What must hold before a run submits its first job."""

import re
from operator import attrgetter
from typing import Any

from alcembed.errors import AlcembedError


def require_parts(owner: Any, names: tuple[str, ...]) -> None:
    for name in names:
        try:
            present = attrgetter(name)(owner) is not None
        except AttributeError:
            present = False
        if not present:
            raise AlcembedError(
                f"This Snakemake or its SLURM plugin has no `{name}`, without which jobs cannot be "
                'supervised. Install the versions that fit: pip install "alcembed[workflow]"'
            )


def require_plain_paths(python: str, paths: list[str]) -> None:
    """Snakemake puts `python` into a job's script as it is, and quotes `paths` as Python would."""
    if re.search(r"[^\w@%+=:,./-]", python):
        raise AlcembedError(
            f"Snakemake cannot start cluster jobs from {python}. "
            "Install alcembed in a folder whose path has no spaces or special characters."
        )
    for path in paths:
        if "\\" in repr(path) or ("'" in path and re.search("[$`]", path)):
            raise AlcembedError(
                f"Snakemake cannot pass {path} to a cluster job. Take the quotes out of that name."
            )
