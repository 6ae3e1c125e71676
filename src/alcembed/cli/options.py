"""Options that several commands share."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from alcembed.errors import AlcembedError
from alcembed.runtime.parallel import available_cores

if TYPE_CHECKING:
    from alcembed.settings import Settings

STAGES = "Stages of the workflow"

AnySettings = TypeVar("AnySettings", bound="Settings")

EndsOutput = Annotated[
    Path | None, typer.Option(help="File that tells `encode` where each article or document ends.")
]
Threads = Annotated[
    int,
    typer.Option(
        min=1, default_factory=available_cores, show_default="all", help="Cores to work on."
    ),
]
SettingsJson = Annotated[
    str, typer.Option("--settings", help="This stage's section of the config, as JSON.")
]


def parse_settings(model: type[AnySettings], text: str) -> AnySettings:
    from alcembed.settings_check import validated

    try:
        return validated(model, json.loads(text), "--settings")
    except json.JSONDecodeError as error:
        raise AlcembedError(f"--settings is not JSON: {error}.") from error
