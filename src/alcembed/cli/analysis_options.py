"""The options that the commands for analysis share."""

import csv
from pathlib import Path
from typing import Annotated, Any

import typer

from alcembed.errors import AlcembedError

READING = "Reading the documents"
LOADING = "Choosing the model"
SEARCH = "Finding the contexts"
INFERENCE = "Intervals and tests"
SAVING = "Tables and plots"

ModelPath = Annotated[
    str,  # a Path would lose the second slash of an address
    typer.Argument(
        metavar="MODEL",
        help="A results folder such as results/mt, a pack or its URL, or a file of vectors.",
    ),
]
DocumentPaths = Annotated[
    list[Path],
    typer.Argument(
        metavar="DOCUMENTS...",
        help="Tables (CSV, Excel, R, Stata and others), text, Word, PDF, ParlaMint, or folders.",
    ),
]
Kind = Annotated[
    str | None, typer.Option(help="fasttext (the default) or glove.", rich_help_panel=LOADING)
]
Language = Annotated[
    str | None, typer.Option(help="The language of a file of vectors.", rich_help_panel=LOADING)
]
TokenizerName = Annotated[
    str | None,
    typer.Option(
        help="For a file of vectors, another tokenizer than the language's own, such as icu.",
        rich_help_panel=LOADING,
    ),
]
TextColumn = Annotated[
    str,
    typer.Option(
        "--text-column", "--text", help="A table's column of text.", rich_help_panel=READING
    ),
]
Sheet = Annotated[
    str | None,
    typer.Option(help="A workbook's sheet, or an .RData file's table.", rich_help_panel=READING),
]
Encoding = Annotated[
    str,
    typer.Option(
        help="The files' encoding, such as cp1252.", show_default="UTF-8", rich_help_panel=READING
    ),
]
Top = Annotated[int, typer.Option("--top", "-n", min=1, help="How many to list.")]
By = Annotated[
    list[str] | None,
    typer.Option(
        help="A column to group by, or day, week, month, quarter, half or year. Repeatable."
    ),
]
Candidates = Annotated[
    str | None,
    typer.Option(help="Choose neighbours only among: contexts, corpus, or words joined by commas."),
]
Cluster = Annotated[
    list[str] | None,
    typer.Option(
        help="The independent unit: auto finds it. Or document, a column such as the speaker "
        "(repeatable, for several ways), or none for each hit.",
        show_default="auto",
        rich_help_panel=INFERENCE,
    ),
]
Specific = Annotated[
    bool, typer.Option(help="Take out the style that each group shows in all its text.")
]
Stem = Annotated[
    bool, typer.Option("--stem", help="Let the nearest form of a word stand for all its forms.")
]
Width = Annotated[int, typer.Option(help="Words to quote on each side of the keyword.")]
Rolling = Annotated[int, typer.Option(help="Pool this many periods around each one.")]
Bootstraps = Annotated[
    int, typer.Option(help="Draws for the intervals; 0 for none.", rich_help_panel=INFERENCE)
]
Permutations = Annotated[
    int, typer.Option(help="Draws for the p-values; 0 for none.", rich_help_panel=INFERENCE)
]
Level = Annotated[float, typer.Option(help="The intervals' level.", rich_help_panel=INFERENCE)]
Seed = Annotated[int, typer.Option(help="Seed of all random draws.", rich_help_panel=INFERENCE)]


def in_panel(panel: str, text: str, *names: str) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel)


def pair(text: str, option: str, form: str) -> tuple[str, str]:
    """The two sides of `name=value`."""
    name, equals, value = text.partition("=")
    if not equals or not name.strip():
        raise AlcembedError(f"{option} takes {form}, not {text!r}.")
    return name.strip(), value.strip()


def comma_separated(text: str) -> list[str]:
    """The items of `a,b`. One that holds a comma stands in double quotes."""
    return [item.strip() for item in next(csv.reader([text], skipinitialspace=True), []) if item]


def word_list(text: str) -> list[str]:
    """The words of `a,b`, or of the file that the text names, with its suffix."""
    from alcembed.documents.word_list import read_word_list

    if text.lower().endswith((".txt", ".csv", ".tsv")):
        if not Path(text).is_file():
            raise AlcembedError(f"{text} does not exist.")
        return read_word_list(Path(text))
    return comma_separated(text)
