"""Commands for a model's user: analyses, looking words up, and collecting one's own corpus."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from alcembed.analysis import defaults
from alcembed.cli import analyses
from alcembed.cli import analysis_options as options
from alcembed.cli.options import STAGES, EndsOutput
from alcembed.documents.formats import ReadOptions
from alcembed.runtime.files import require_apart, write_record
from alcembed.runtime.progress import log

app = typer.Typer()
app.add_typer(
    analyses.app, name="analyze", help="Ask what a word means in your own documents, and to whom."
)


@app.command()
def neighbors(
    model: options.ModelPath,
    words: Annotated[list[str], typer.Argument(metavar="WORD...", help="Words to look up.")],
    top: options.Top = defaults.NEIGHBORS,
    stem: options.Stem = False,
    kind: options.Kind = None,
    language: options.Language = None,
    tokenizer: options.TokenizerName = None,
) -> None:
    """List the words nearest to each word, with their cosines."""
    from alcembed.model.loading import open_space
    from alcembed.model.stems import nearest_by_stem

    space = open_space(model, kind, language, tokenizer)
    nearest = partial(nearest_by_stem, space) if stem else space.nearest
    for word, found in [(word, nearest(word, top)) for word in words]:
        if space.spell(word) not in space.ids:
            log(f"note: {word!r} is not in the vocabulary, so it is built from its n-grams.")
        print(word)
        for neighbor, cosine, *forms in found:
            print(f"  {cosine:.3f}  {', '.join(filter(None, [neighbor, *forms]))}")


@app.command(rich_help_panel=STAGES)
def collect(
    documents: options.DocumentPaths,
    output: Annotated[Path, typer.Option(help="The text, a paragraph a line.")],
    record: Annotated[Path | None, typer.Option(help="Counts and checksums, as JSON.")] = None,
    text_column: options.TextColumn = ReadOptions.text,
    sheet: options.Sheet = None,
    encoding: options.Encoding = ReadOptions.encoding,
    ends: EndsOutput = None,
) -> None:
    """Gather your own documents into one text file to train on."""
    from alcembed.corpus.collect import collect

    require_apart(record, output, *documents)
    counts = collect(documents, output, ReadOptions(text_column, sheet, encoding), ends)
    if record:
        write_record(record, counts)
