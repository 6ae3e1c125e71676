"""A file for each submission, which tells the job its config and lets it run while it exists.

SLURM cannot end a job on a node that it has lost, or one whose submission seemed to fail. Without
its ticket such a job ends itself, so it never runs beside its successor.
"""

import json
import os
import time
import uuid
from pathlib import Path
from typing import Any

from alcembed.errors import AlcembedError

VARIABLE = "ALCEMBED_TICKET"
SECONDS_BETWEEN_CHECKS = 1
SECONDS_TO_TAKE_EFFECT = 5
_FOLDER = Path(".snakemake/alcembed/tickets")


def issue(content: dict[str, Any]) -> Path:
    _FOLDER.mkdir(parents=True, exist_ok=True)
    ticket = _FOLDER.absolute() / f"{uuid.uuid4()}.json"
    ticket.write_text(json.dumps(content), "utf-8")
    return ticket


def own() -> dict[str, Any] | None:
    """What this process's ticket says, if it is part of a cluster job."""
    if VARIABLE not in os.environ:
        return None
    try:
        return json.loads(Path(os.environ[VARIABLE]).read_bytes())
    except FileNotFoundError:
        raise AlcembedError("The run has withdrawn this job.") from None


def is_withdrawn() -> bool:
    try:
        if VARIABLE in os.environ:
            Path(os.environ[VARIABLE]).open().close()  # unlike stat, this gets past NFS's cache
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False


def withdraw_all() -> None:
    """Returns when no job that had a ticket can write any more."""
    if issued := list(_FOLDER.glob("*.json")):
        for ticket in issued:
            ticket.unlink(missing_ok=True)
        time.sleep(SECONDS_TO_TAKE_EFFECT)
