import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from alcembed.cli.options import STAGES
from alcembed.dumps.settings import ORIGIN_VARIABLE, DownloadSettings, dump_choice
from alcembed.errors import AlcembedError, import_extra
from alcembed.runtime.files import write_record
from alcembed.runtime.progress import log
from alcembed.settings_check import validated

app = typer.Typer()

Origin = Annotated[
    str | None,
    typer.Option(
        help="URL of a dump's folder, with {db} and {date}. ALCEMBED_DUMP_ORIGIN overrides it.",
        show_default="Wikimedia",
    ),
]


def _sources(origin: str | None, mirror: str | None = None) -> DownloadSettings:
    import_extra("httpx", "workflow", "Downloading")
    urls = {"origin": os.environ.get(ORIGIN_VARIABLE) or origin, "mirror": mirror}
    return validated(DownloadSettings, {key: url for key, url in urls.items() if url}, "download")


@app.command("resolve_dump", rich_help_panel=STAGES)
def resolve_dump(
    database: Annotated[str, typer.Option(help="A Wikipedia's database, such as mtwiki.")],
    output: Annotated[Path, typer.Option(help="JSON file for the manifest.")],
    dump: Annotated[str, typer.Option(help="`latest`, or a date such as 2026-12-01.")] = "latest",
    origin: Origin = None,
) -> None:
    """Find a Wikipedia's dump, and record its date, parts and hashes in a manifest."""
    settings = _sources(origin)

    from alcembed.dumps import manifest

    try:
        choice = dump_choice(dump)
    except ValueError as error:
        raise AlcembedError(f"--dump: {error}.") from error
    found = manifest.resolve_dump(database, choice, settings)
    log(f"{database}: the export of {found['date']}, in {len(found['parts'])} part(s)")
    # A manifest that stays untouched re-runs nothing.
    with suppress(AlcembedError, FileNotFoundError):
        if manifest.read_manifest(output) == found:
            return
    write_record(output, found)


@app.command(rich_help_panel=STAGES)
def download(
    manifest: Annotated[Path, typer.Option(help="The file that `resolve_dump` wrote.")],
    output: Annotated[Path, typer.Option(help="Folder that appears once it has every part.")],
    origin: Origin = None,
    mirror: Annotated[
        str | None, typer.Option(help="URL like the origin's, tried before it.")
    ] = None,
    resume: Annotated[
        Path | None,
        typer.Option(help="Folder for unfinished parts.", show_default="beside the output"),
    ] = None,
) -> None:
    """Download the parts of a dump, resuming partial files and checking every hash."""
    settings = _sources(origin, mirror)

    from alcembed.dumps import download as stage
    from alcembed.dumps.manifest import read_manifest

    stage.download(read_manifest(manifest), settings, output, resume)
