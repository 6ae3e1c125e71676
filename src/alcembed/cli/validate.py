"""The commands that tell how good a set of vectors and its transform are."""

from pathlib import Path
from typing import Annotated

import typer

from alcembed.cli.options import STAGES, SettingsJson, Threads, parse_settings
from alcembed.validation.settings import ValidationSettings

app = typer.Typer()

Page = Annotated[Path, typer.Option(help="The HTML file to write.")]


@app.command("validate", rich_help_panel=STAGES)
def validate(
    models: Annotated[
        list[Path], typer.Argument(exists=True, help="Model folders, as results/mt/fasttext.")
    ],
    encoded: Annotated[
        Path, typer.Option(exists=True, help="Their encoded corpus, as work/mt/encoded.")
    ],
    output: Annotated[Path, typer.Option(help="The validation.json to write.")],
    threads: Threads,
    settings: SettingsJson = "{}",
) -> None:
    """Test how well ALC rebuilds held-out words, and grade each model."""
    from alcembed.validation.validate import validate

    validate(encoded, models, output, parse_settings(ValidationSettings, settings), threads)


@app.command("report", rich_help_panel=STAGES)
def report(
    validation: Annotated[Path, typer.Argument(exists=True, help="The output of `validate`.")],
    output: Page,
    benchmarks: Annotated[
        Path | None, typer.Option(help="The stages' time and memory, as work/mt/benchmarks.")
    ] = None,
) -> None:
    """Write one corpus's validation as a self-contained page."""
    from alcembed.validation.pages.write import report

    report(validation, output, benchmarks)


@app.command("index", rich_help_panel=STAGES)
def index(
    validations: Annotated[
        list[Path], typer.Argument(exists=True, help="Each language's validation.json.")
    ],
    output: Page,
) -> None:
    """Write a page that compares languages and links to their reports."""
    from alcembed.validation.pages.write import index

    index(validations, output)


@app.command("compare_min_counts", rich_help_panel=STAGES)
def compare_min_counts(
    runs: Annotated[
        list[Path],
        typer.Argument(exists=True, help="A work folder for each min count, as work/mt/sweep/25."),
    ],
    kinds: Annotated[list[str], typer.Option("--kind", help="fasttext or glove; may be repeated.")],
    tokens_record: Annotated[Path, typer.Option(exists=True, help="The record of `tokenize`.")],
    output: Page,
    record: Annotated[Path, typer.Option(help="The JSON file to write, with all the figures.")],
    threads: Threads,
    settings: SettingsJson = "{}",
) -> None:
    """Compare runs of one corpus at several min counts, on the same words."""
    from alcembed.files import write_record
    from alcembed.validation.pages.write import sweep_page
    from alcembed.validation.sweep import compare_min_counts

    chosen = parse_settings(ValidationSettings, settings)
    sweep = compare_min_counts(runs, kinds, tokens_record, chosen, threads)
    write_record(record, sweep)
    sweep_page(sweep, output)
