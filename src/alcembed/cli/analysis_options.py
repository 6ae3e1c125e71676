"""The options that the commands for analysis share."""

from pathlib import Path
from typing import Annotated

import typer

READING = "Reading the documents"
LOADING = "Choosing the model"

ModelPath = Annotated[
    Path,
    typer.Argument(
        metavar="MODEL", help="A results folder such as results/mt, or a .vec or .txt of vectors."
    ),
]
DocumentPaths = Annotated[
    list[Path],
    typer.Argument(
        metavar="DOCUMENTS...",
        help="CSV, TSV, Excel, Parquet, JSON Lines, text or ParlaMint files, or folders of them.",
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
Sheet = Annotated[str | None, typer.Option(help="A workbook's sheet.", rich_help_panel=READING)]
Encoding = Annotated[
    str,
    typer.Option(
        help="The files' encoding, such as cp1252.", show_default="UTF-8", rich_help_panel=READING
    ),
]
Top = Annotated[int, typer.Option("--top", "-n", min=1, help="How many to list.")]
