import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from alcembed.cli.options import STAGES
from alcembed.dumps.settings import (
    CONTACT_VARIABLE,
    NO_CONTACT,
    ORIGIN_VARIABLE,
    DownloadSettings,
    dump_choice,
)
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
Contact = Annotated[
    str | None,
    typer.Option(
        help="Your e-mail address or web page, which Wikimedia asks for. "
        "ALCEMBED_CONTACT overrides it."
    ),
]


def _sources(
    origin: str | None, contact: str | None, mirror: str | None = None
) -> DownloadSettings:
    import_extra("httpx", "workflow", "Downloading")
    given = {
        "origin": os.environ.get(ORIGIN_VARIABLE) or origin,
        "contact": (os.environ.get(CONTACT_VARIABLE) or contact or "").strip(),
        "mirror": mirror,
    }
    if not given["contact"]:
        log(NO_CONTACT)
    return validated(
        DownloadSettings, {key: text for key, text in given.items() if text}, "download"
    )


@app.command("resolve_dump", rich_help_panel=STAGES)
def resolve_dump(
    database: Annotated[str, typer.Option(help="A Wikipedia's database, such as mtwiki.")],
    output: Annotated[Path, typer.Option(help="JSON file for the manifest.")],
    dump: Annotated[str, typer.Option(help="`latest`, or a date such as 2026-12-01.")] = "latest",
    origin: Origin = None,
    contact: Contact = None,
) -> None:
    """Find a Wikipedia's dump, and record its date, parts and hashes in a manifest."""
    settings = _sources(origin, contact)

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
    contact: Contact = None,
    mirror: Annotated[
        str | None, typer.Option(help="URL like the origin's, tried before it.")
    ] = None,
    resume: Annotated[
        Path | None,
        typer.Option(help="Folder for unfinished parts.", show_default="beside the output"),
    ] = None,
) -> None:
    """Download the parts of a dump, resuming partial files and checking every hash."""
    settings = _sources(origin, contact, mirror)

    from alcembed.dumps import download as stage
    from alcembed.dumps.manifest import read_manifest

    stage.download(read_manifest(manifest), settings, output, resume)
