from pathlib import Path
from typing import Annotated

import typer

from alcembed.cli.options import EndsOutput, Threads

app = typer.Typer()


@app.command()
def extract(
    dumps: Annotated[
        list[Path],
        typer.Argument(
            metavar="DUMP...", help="Wikipedia dumps (.xml, .bz2 or .gz), or folders of them."
        ),
    ],
    language: Annotated[str, typer.Option(help="The Wikipedia's code, such as `de`.")],
    threads: Threads,
    output: Annotated[Path | None, typer.Option(help="File to write instead of stdout.")] = None,
    record: Annotated[
        Path | None, typer.Option(help="JSON file for the page counts and the dumps' checksums.")
    ] = None,
    resume: Annotated[
        Path | None,
        typer.Option(help="Folder that lets an interrupted run with --output go on from there."),
    ] = None,
    ends: EndsOutput = None,
) -> None:
    """Turn Wikipedia dumps into plain text: the prose of the articles, a paragraph a line."""
    from alcembed.dumps.extract import extract

    extract(dumps, language, output, record, resume, threads, ends)
