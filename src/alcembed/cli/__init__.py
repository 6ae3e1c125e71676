"""The `alcembed` command. Each command imports its own work, so that start-up stays quick."""

import sys

import typer

from alcembed.cli import analyze, download, extract, project, text, train, validate
from alcembed.errors import AlcembedError

app = typer.Typer(
    help="Word vectors and à la carte embeddings for 158 languages.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (project, analyze, text, download, extract, train, validate):
    app.add_typer(commands.app)


def main() -> None:
    try:
        app(prog_name="alcembed")
    except (AlcembedError, OSError) as error:
        sys.exit(f"error: {error}")
