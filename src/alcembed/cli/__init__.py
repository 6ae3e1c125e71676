"""The `alcembed` command. Each command imports its own work, so that start-up stays quick."""

import sys
from importlib import import_module
from typing import Annotated

import typer

from alcembed.errors import AlcembedError

_MODULES = (
    "project",
    "upkeep",
    "submit",
    "share",
    "analyze",
    "validate",
    "text",
    "extract",
    "download",
    "train",
)
_LIGHTEST_FIRST = (
    "extract",
    "text",
    "train",
    "download",
    "validate",
    "analyze",
    "share",
    "project",
    "upkeep",
    "submit",
)


def build_app(command: str | None = None) -> typer.Typer:
    """The application with all commands, or with only the module that has `command`."""
    app = typer.Typer(
        help="Word vectors and à la carte embeddings for 158 languages.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    app.callback()(_options)
    for module in _LIGHTEST_FIRST:
        group = import_module(f"alcembed.cli.{module}").app
        if command in _names_in(group):
            app.add_typer(group)
            return app
    for module in _MODULES:
        app.add_typer(import_module(f"alcembed.cli.{module}").app)
    return app


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"alcembed {version('alcembed')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def _names_in(group: typer.Typer) -> list[str | None]:
    commands = [c.name or c.callback.__name__ for c in group.registered_commands if c.callback]
    return [*commands, *(subgroup.name for subgroup in group.registered_groups if subgroup.name)]


def main() -> None:
    try:
        build_app(sys.argv[1] if len(sys.argv) > 1 else None)(prog_name="alcembed")
    except (AlcembedError, OSError) as error:
        sys.exit(f"error: {error}")
