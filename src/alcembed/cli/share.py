"""The commands that hand finished models to others."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from alcembed.cli.options import Threads
from alcembed.runtime.files import sha256_of
from alcembed.runtime.progress import log
from alcembed.workflow.layout import RESULTS_ROOT

if TYPE_CHECKING:
    from alcembed.sharing.resource import Resource

app = typer.Typer()

PANEL = "Sharing"

Licence = Annotated[
    str | None,
    typer.Option(
        "--licence",
        "--license",
        help="The terms for models of your own corpus: words such as 'CC BY 4.0', or a file.",
    ),
]
Subwords = Annotated[
    bool,
    typer.Option(
        "--subwords",
        help="Include fastText's n-gram vectors, which spell out words outside the vocabulary. "
        "They make its pack about five times as large.",
    ),
]


@app.command(rich_help_panel=PANEL)
def pack(
    results: Annotated[Path, typer.Argument(exists=True, help="A folder such as results/it.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The file to write.", show_default="NAME.zip"),
    ] = None,
    kind: Annotated[
        str | None, typer.Option(help="Only fasttext, or only glove.", show_default="both")
    ] = None,
    subwords: Subwords = False,
    licence: Licence = None,
) -> None:
    """Write one file with all that an analyst needs, and nothing of the corpus's text."""
    from alcembed.model.pack import MEGABYTE, SUFFIX
    from alcembed.model.pack_address import pinned
    from alcembed.sharing import packing, papers
    from alcembed.sharing.resource import Resource

    resource = Resource.open(results, kind, subwords)
    output = output or Path(resource.name + SUFFIX)
    packing.pack(resource, output, papers.own_terms(licence, [resource]))
    for note in [*papers.limits(resource), *_cautions([resource], licence)]:
        log(f"note: {note}")
    print(f"Wrote {output} ({output.stat().st_size / MEGABYTE:,.1f} MB), for `alcembed.load`.")
    print(f"On the web, its address may end in {pinned(output.name, sha256_of(output))}")


@app.command(rich_help_panel=PANEL)
def publish(
    threads: Threads,
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]...", help="Languages or corpora.", show_default="all"),
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", help="The site's folder.")] = Path(
        "site"
    ),
    results: Annotated[Path, typer.Option(help="The project's results.")] = Path(RESULTS_ROOT),
    subwords: Subwords = False,
    licence: Licence = None,
) -> None:
    """Write a static site with each finished resource's report, packs and files for R.

    Nothing is uploaded: copy the folder to any web server.
    """
    from alcembed.sharing import papers, site

    finished = site.finished_resources(results, names or [], subwords)
    resources = list(finished.values())
    listed = site.publish(finished, output, papers.own_terms(licence, resources), threads)
    for note in _cautions(resources, licence):
        log(f"note: {note}")
    if earlier := [name for name in listed if name not in finished]:
        log(
            f"note: The site still has {', '.join(earlier)} from before. To withdraw one, delete "
            f"its folder in {output} and publish again."
        )
    print(f"Wrote {output / site.PAGE_FILE}, which lists {', '.join(listed)}.")


def _cautions(resources: list["Resource"], licence: str | None) -> list[str]:
    if not (own := ", ".join(each.name for each in resources if not each.is_wikipedia)):
        return []
    words = f"The vocabulary of {own} is included: each frequent word or name, with its count."
    return [words] if licence else [words, f"No licence is named for {own}. Give --licence."]
