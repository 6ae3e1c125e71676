from pathlib import Path
from typing import Annotated

import typer

from alcembed.cli.options import STAGES, SettingsJson, Threads, parse_settings
from alcembed.errors import AlcembedError
from alcembed.languages import LANGUAGES
from alcembed.runtime.files import require_apart, write_record
from alcembed.text.settings import TokenizerSettings, require_tokenizer, tokenizer_for

app = typer.Typer()


@app.command()
def languages() -> None:
    """List the languages: code, name, script, tokenizer and min count."""
    row = "{:<5} {:<22} {:<7} {:<11} {:>9}".format
    print(row("code", "name", "script", "tokenizer", "min count"))
    for each in LANGUAGES.values():
        print(row(each.code, each.name, each.script, each.tokenizer, each.min_count))


@app.command()
def tokenize(
    file: Annotated[
        Path | None,
        typer.Argument(
            help="UTF-8 text, plain or compressed.", show_default="stdin", allow_dash=True
        ),
    ] = None,
    *,
    language: Annotated[
        str | None, typer.Option(help="A code from `alcembed languages`, such as de.")
    ] = None,
    tokenizer: Annotated[
        str | None,
        typer.Option(
            help="whitespace, mecab, stanza, icu or pretokenized.",
            show_default="the language's own",
        ),
    ] = None,
    settings: Annotated[
        str | None,
        typer.Option(help="All the tokenizer's settings as JSON, in place of --language."),
    ] = None,
    model: Annotated[
        Path | None,
        typer.Option(help="Stanza's model: a .pt file, or a folder from `fetch_tokenizer`."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option(help="File for the tokens.", show_default="stdout")
    ] = None,
    record: Annotated[
        Path | None, typer.Option(help="JSON file for the settings, probes and counts.")
    ] = None,
    resume: Annotated[
        Path | None, typer.Option(help="Folder from which an interrupted run to --output goes on.")
    ] = None,
    threads: Threads,
) -> None:
    """Write a line of tokens for each line of text, exactly as for training."""
    from alcembed.text import tokenize as stage

    if language and not settings:
        chosen = tokenizer_for(language, tokenizer)
    elif settings and not language and not tokenizer:
        chosen = parse_settings(TokenizerSettings, settings)
    else:
        raise AlcembedError("Give either --language, such as `--language de`, or --settings.")
    if model and chosen.name != "stanza":
        raise AlcembedError(f"--model is for Stanza, and the tokenizer is {chosen.name}.")
    source = None if file == Path("-") else file
    require_apart(record, source, output)
    counts = stage.tokenize(source, chosen, output, resume, model, threads)
    if record:
        write_record(record, counts)


@app.command("fetch_tokenizer", rich_help_panel=STAGES)
def fetch_tokenizer(
    settings: SettingsJson,
    output: Annotated[Path, typer.Option(help="Folder for `tokenize --model`.")],
) -> None:
    """Fetch Stanza's model once, for jobs that have no network."""

    chosen = parse_settings(TokenizerSettings, settings)
    if chosen.name != "stanza":
        raise AlcembedError(f"The {chosen.name} tokenizer has no model to fetch.")
    require_tokenizer(chosen)

    from alcembed.text import stanza_model

    stanza_model.fetch_tokenizer(chosen, output)
