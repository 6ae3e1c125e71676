"""The folder for temporary files. Rules know it by one fixed path, so moving it re-runs nothing."""

import hashlib
import os
import shutil
from pathlib import Path

from alcembed.errors import AlcembedError
from alcembed.workflow import layout

SCRATCH = Path(layout.SCRATCH)


def place_scratch(setting: str | None) -> None:
    """Make SCRATCH a link into the configured folder, or a plain folder, with what it held."""
    target = _own_folder_in(setting) if setting else None
    former = SCRATCH.readlink() if SCRATCH.is_symlink() else None
    if target:
        target.mkdir(parents=True, exist_ok=True)  # clusters purge their scratch disks
    if target == former:
        return
    if former:
        SCRATCH.unlink()
    destination, origin = target or SCRATCH, former or SCRATCH
    destination.mkdir(parents=True, exist_ok=True)
    # In a copy of a project, the link leads to the original's files.
    if origin.is_dir() and (not former or former.name == _folder_name()):
        for entry in origin.iterdir():
            shutil.rmtree(destination / entry.name, ignore_errors=True)
            shutil.move(entry, destination)
        origin.rmdir()
    if target:
        SCRATCH.parent.mkdir(exist_ok=True)
        SCRATCH.symlink_to(target)


def _own_folder_in(setting: str) -> Path:
    expanded = os.path.expandvars(setting)
    if "$" in expanded:
        raise AlcembedError(f"config: `scratch` is `{setting}`, and that variable is not set.")
    return Path(expanded).expanduser().absolute() / _folder_name()


def _folder_name() -> str:
    """Projects may share a scratch disk, so each gets a folder named after its path."""
    return f"alcembed-{hashlib.sha256(os.fsencode(Path.cwd())).hexdigest()[:10]}"
