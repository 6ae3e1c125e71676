"""The commands that tell how good a set of vectors and its transform are."""

from pathlib import Path
from typing import Annotated

import typer

from alcembed.cli.options import STAGES, SettingsJson, Threads, parse_settings
from alcembed.errors import AlcembedError
from alcembed.runtime.files import write_file, write_record
from alcembed.validation.settings import ValidationSettings
from alcembed.workflow.layout import ENCODED, TRAINED, TRANSFORM, within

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
    """Test how well ALC recognises words in unseen text, and grade each model."""
    from alcembed.validation.validate import validate

    validate(encoded, models, output, parse_settings(ValidationSettings, settings), threads)


@app.command("report", rich_help_panel=STAGES)
def report(
    validation: Annotated[Path, typer.Argument(exists=True, help="The output of `validate`.")],
    output: Page,
    benchmarks: Annotated[
        Path | None, typer.Option(help="The stages' time and memory, as work/mt/benchmarks.")
    ] = None,
    index: Annotated[
        Path | None, typer.Option(help="The index to link back to, as results/index.html.")
    ] = None,
) -> None:
    """Write one corpus's validation as a self-contained page."""
    from alcembed.validation.pages.write import report

    report(validation, output, benchmarks, index)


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
    name: Annotated[str, typer.Option(help="The language or corpus, for the title.")],
    kinds: Annotated[list[str], typer.Option("--kind", help="fasttext or glove; may be repeated.")],
    tokens_record: Annotated[Path, typer.Option(exists=True, help="The record of `tokenize`.")],
    output: Page,
    record: Annotated[Path, typer.Option(help="The JSON file to write, with all the figures.")],
    threads: Threads,
    settings: SettingsJson = "{}",
) -> None:
    """Compare runs of one corpus at several min counts, on the same words."""
    from alcembed.validation.pages.write import sweep_page
    from alcembed.validation.sweep import SweepRun, compare_min_counts

    chosen = parse_settings(ValidationSettings, settings)
    files = [
        SweepRun(
            within(run, ENCODED),
            {kind: (within(run, TRAINED, kind), within(run, TRANSFORM, kind)) for kind in kinds},
        )
        for run in runs
    ]
    sweep = compare_min_counts(files, tokens_record, chosen, threads)
    write_record(record, sweep)
    sweep_page(sweep, name, output)


rating = typer.Typer(
    help="Have people compare two models' neighbours, blind.", no_args_is_help=True
)
app.add_typer(rating, name="rating")


@rating.command("wording")
def wording(
    output: Annotated[Path, typer.Option(help="The file to write.")] = Path("wording.yaml"),
) -> None:
    """Write the English cue words and text of the page, to translate."""
    from alcembed.validation.rating.wording import english_text

    if output.exists():
        raise AlcembedError(f"{output} exists, and may be a translation. Choose another --output.")
    write_file(output, english_text().encode())
    typer.echo(f"Translate {output}, then pass it to `alcembed rating build --wording`.")


@rating.command("build")
def build(
    first: Annotated[
        str,
        typer.Argument(
            help="A results folder (its fastText model), a model folder, a pack or its URL, "
            "or a file of vectors. With `alc:` before a folder, the cues are embedded by ALC."
        ),
    ],
    second: Annotated[str, typer.Argument(help="The model to compare it with, named likewise.")],
    output: Page = Path("rating.html"),
    wording: Annotated[
        Path | None,
        typer.Option(exists=True, help="Cue words and text, if not the English default."),
    ] = None,
    encoded: Annotated[
        Path | None, typer.Option(exists=True, help="The corpus for `alc:`, as work/en/encoded.")
    ] = None,
    rounds: Annotated[int, typer.Option(min=1, max=20, help="Tasks a cue for each rater.")] = 1,
) -> None:
    """Build the page for raters, and the key that scores their answers."""
    from alcembed.validation.rating.build import build_study
    from alcembed.validation.rating.study import key_path
    from alcembed.validation.rating.wording import read_wording

    build_study((first, second), read_wording(wording), output, rounds, encoded)
    typer.echo(f"Give {output} to the raters. Keep {key_path(output)} to yourself.")


@rating.command("score")
def score(
    key: Annotated[Path, typer.Argument(exists=True, help="The .key.json of the page.")],
    answers: Annotated[
        list[Path],
        typer.Argument(exists=True, help="Text or CSV files with answer codes, or their folders."),
    ],
    plot: Annotated[Path, typer.Option(help="The plot: .svg, .png or .pdf.")] = Path("rating.svg"),
    output: Annotated[Path | None, typer.Option(help="A table of the scores, as .csv.")] = None,
    choices: Annotated[Path | None, typer.Option(help="A table of every choice, as .csv.")] = None,
) -> None:
    """Tell how often raters preferred the first model, with 95% intervals and a plot."""
    import pandas as pd

    from alcembed.documents.tables_out import write_table
    from alcembed.validation.rating.answers import read_answers
    from alcembed.validation.rating.preferences import plot_scores, score_choices
    from alcembed.validation.rating.study import read_study

    study = read_study(key)
    found = read_answers(answers, study)
    table = pd.DataFrame(found.choices)
    scores = score_choices(table)
    typer.echo("first: {}\nsecond: {}".format(*study.models))
    typer.echo(f"raters: {found.raters}, and {found.screened_out} more who failed a screener\n")
    typer.echo(scores.to_string(index=False, float_format="{:.3f}".format))
    for frame, path in ((scores, output), (table, choices)):
        if path:
            write_table(frame, path)
    plot_scores(scores, study, plot)
    typer.echo(f"\nplot: {plot}")
