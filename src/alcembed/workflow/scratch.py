"""The folder for temporary files. Rules know it by one fixed path, so moving it re-runs nothing."""

import hashlib
import os
import re
import shutil
from pathlib import Path

from alcembed.errors import AlcembedError
from alcembed.workflow import layout

SCRATCH = Path(layout.SCRATCH)
# The dumps that await extraction may take this much beside the largest, and so may the counts.
ROOM_BESIDE_LARGEST_MB = 10_000
_PREFIX = "alcembed-"


def most_at_once(megabytes: list[float]) -> float:
    return min(sum(megabytes), max(megabytes, default=0) + ROOM_BESIDE_LARGEST_MB)


def scratch_home(setting: str | None) -> Path:
    """Where temporary files will be. A variable may be set only where the run starts."""
    is_known = setting and "$" not in os.path.expandvars(setting)
    return _own_folder_in(setting).parent if setting and is_known else SCRATCH


def is_own_scratch() -> bool:
    """In a copy of a project, the link leads to the original's files."""
    return not SCRATCH.is_symlink() or SCRATCH.readlink().name == _folder_name()


def place_scratch(setting: str | None) -> None:
    """Make SCRATCH a link into the configured folder, or a plain folder, with what it held."""
    target = _own_folder_in(setting) if setting else None
    former = SCRATCH.readlink() if SCRATCH.is_symlink() else None
    if former and not re.fullmatch(f"{_PREFIX}[0-9a-f]{{10}}", former.name):
        if target:
            raise AlcembedError(
                f"{SCRATCH} is a link of yours, to {former}, and the config sets `scratch` too. "
                "Remove one of the two."
            )
        SCRATCH.resolve().mkdir(parents=True, exist_ok=True)
        return
    is_own = is_own_scratch()
    if target:
        target.mkdir(parents=True, exist_ok=True)  # clusters purge their scratch disks
    if target == former:
        return
    if former:
        SCRATCH.unlink()
    destination, origin = target or SCRATCH, former or SCRATCH
    destination.mkdir(parents=True, exist_ok=True)
    if origin.is_dir() and is_own:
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
    return f"{_PREFIX}{hashlib.sha256(os.fsencode(Path.cwd())).hexdigest()[:10]}"
