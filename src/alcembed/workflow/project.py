"""A project: a folder with a config, in which the installed workflow runs."""

import importlib.util
import sys
from pathlib import Path

from alcembed.errors import AlcembedError, import_extra
from alcembed.installation import workflow_root
from alcembed.runtime.files import write_file

CONFIG_FILE = Path("config/config.yaml")
_TEMPLATES = ["config/config.schema.json", "config/README.md", "profiles/slurm/config.yaml"]


def init(folder: Path, config: Path = CONFIG_FILE) -> None:
    """Make `folder` a project, with a copy of one of our configs. Nothing is replaced."""
    if (folder / CONFIG_FILE).exists():
        raise AlcembedError(
            f"{folder / CONFIG_FILE} exists already. Edit it, or name a new folder."
        )
    for template in _TEMPLATES:
        if not (folder / template).exists():
            write_file(folder / template, (workflow_root() / template).read_bytes())
    # Snakemake looks for a profile in the working directory, not in profiles/.
    if not (folder / "slurm").exists():
        (folder / "slurm").symlink_to("profiles/slurm")
    write_file(folder / CONFIG_FILE, (workflow_root() / config).read_bytes())


def snakemake_command(flags: list[str]) -> list[str]:
    """The command that runs the workflow in the current folder, by default on all cores."""
    if importlib.util.find_spec("snakemake") is None:
        import_extra("snakemake", "workflow", "The workflow")
    sets_cores = any(
        flag.startswith(("--profile", "--cores", "-c", "--jobs", "-j")) for flag in flags
    )
    return [
        *(sys.executable, "-P", "-m", "snakemake"),
        *([] if sets_cores else ["--cores", "all"]),
        *("--snakefile", str(workflow_root() / "Snakefile")),
        *flags,
    ]
