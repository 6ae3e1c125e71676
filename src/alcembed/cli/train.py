"""The stages from a tokenised corpus to published vectors and transforms."""

from pathlib import Path
from typing import Annotated

import typer

from alcembed.cli.options import STAGES, SettingsJson, Threads, parse_settings
from alcembed.settings import AlcSettings, Kind, UnseenSettings
from alcembed.settings_check import validated
from alcembed.training.engines import FastTextChoice, GloveChoice, train

app = typer.Typer()

Encoded = Annotated[Path, typer.Argument(exists=True, help="The folder that `encode` wrote.")]
Trained = Annotated[Path, typer.Option(exists=True, help="The folder that a trainer wrote.")]
OutputFolder = Annotated[Path, typer.Option(help="The folder to write.")]
OutputFile = Annotated[Path, typer.Option(help="The file to write.")]
Resume = Annotated[
    Path | None, typer.Option(help="A folder that lets a later attempt go on from this one.")
]
SnapshotSeconds = Annotated[float, typer.Option(min=0, help="Time between snapshots in --resume.")]
WeightingOption = Annotated[
    str, typer.Option(help="The config's alc.weighting, to refuse a corpus too small for A early.")
]


def _job(threads: int, resume: Path | None, snapshot_seconds: float, weighting: str) -> object:
    from alcembed.training.loop import TrainingJob

    alc = validated(AlcSettings, {"weighting": weighting}, "--weighting")
    return TrainingJob(threads, resume, snapshot_seconds, alc.weighting)


@app.command("encode", rich_help_panel=STAGES)
def encode(
    tokens: Annotated[Path, typer.Argument(exists=True, help="The output of `tokenize`.")],
    min_count: Annotated[int, typer.Option(min=1, help="Rarer words get no vector.")],
    output: OutputFolder,
    threads: Threads,
    unseen: Annotated[
        str, typer.Option(help="The config's `unseen` as JSON: the text to keep out of training.")
    ] = '{"share": 0}',
    ends: Annotated[
        Path | None,
        typer.Option(
            help="The --ends of `extract` or `collect`. Without it, passages are kept out."
        ),
    ] = None,
) -> None:
    """Turn a tokenised corpus into a vocabulary and an array of word ids."""
    from alcembed.corpus.encode import encode

    encode(tokens, output, min_count, threads, parse_settings(UnseenSettings, unseen), ends)


@app.command("count_cooccurrences", rich_help_panel=STAGES)
def count_cooccurrences(
    encoded: Encoded,
    output: OutputFolder,
    threads: Threads,
    window: Annotated[int, typer.Option(min=1, max=100, help="Words on each side.")] = 5,
    memory_mb: Annotated[
        int, typer.Option(min=1, help="Memory for counting. Beyond it, counts spill to disk.")
    ] = 2000,
    resume: Resume = None,
) -> None:
    """Count how often words occur near each other, for GloVe."""
    from alcembed.training.glove.count import count_cooccurrences

    count_cooccurrences(encoded, output, window, memory_mb, resume, threads)


@app.command("train_fasttext", rich_help_panel=STAGES)
def train_fasttext(
    encoded: Encoded,
    output: OutputFolder,
    threads: Threads,
    settings: SettingsJson = "{}",
    tokens: Annotated[
        Path | None, typer.Option(help="The tokenised corpus, which the reference engine reads.")
    ] = None,
    resume: Resume = None,
    snapshot_seconds: SnapshotSeconds = 600,
    weighting: WeightingOption = "log",
) -> None:
    """Train skip-gram vectors with subwords."""
    job = _job(threads, resume, snapshot_seconds, weighting)
    train(parse_settings(FastTextChoice, settings), job, encoded, output, tokens=tokens)


@app.command("train_glove", rich_help_panel=STAGES)
def train_glove(
    encoded: Encoded,
    cooccurrences: Annotated[
        Path, typer.Option(exists=True, help="The folder that `count_cooccurrences` wrote.")
    ],
    output: OutputFolder,
    threads: Threads,
    settings: SettingsJson = "{}",
    resume: Resume = None,
    snapshot_seconds: SnapshotSeconds = 600,
    weighting: WeightingOption = "log",
) -> None:
    """Train GloVe vectors."""
    job = _job(threads, resume, snapshot_seconds, weighting)
    train(parse_settings(GloveChoice, settings), job, encoded, output, cooccurrences=cooccurrences)


@app.command("fit_transform", rich_help_panel=STAGES)
def fit_transform(
    encoded: Encoded,
    trained: Trained,
    output: OutputFile,
    threads: Threads,
    settings: SettingsJson = "{}",
) -> None:
    """Fit the à la carte matrix A for trained vectors."""
    from alcembed.alc.fit import fit_transform

    fit_transform(encoded, trained, output, parse_settings(AlcSettings, settings), threads)


@app.command("export", rich_help_panel=STAGES)
def export(
    kind: Annotated[Kind, typer.Option(help="Which model this is.")],
    database: Annotated[str, typer.Option(help="The name within the file names, as `mtwiki`.")],
    encoded: Annotated[Path, typer.Option(exists=True, help="The folder that `encode` wrote.")],
    trained: Trained,
    transform: Annotated[Path, typer.Option(exists=True, help="The output of `fit_transform`.")],
    text_record: Annotated[Path, typer.Option(help="The record of `extract` or `collect`.")],
    tokens_record: Annotated[Path, typer.Option(help="The record of `tokenize`.")],
    results: Annotated[Path, typer.Option(help="The folder to publish in.")],
    threads: Threads,
    manifest: Annotated[Path | None, typer.Option(help="The output of `resolve_dump`.")] = None,
) -> None:
    """Publish vectors and their A together, and move the former ones aside."""
    from alcembed.model.export import ExportInputs, export

    sources = ExportInputs(encoded, trained, transform, text_record, tokens_record, manifest)
    export(kind, database, sources, results, threads)


@app.command("export_bin", rich_help_panel=STAGES)
def export_bin(
    model: Annotated[Path, typer.Option(exists=True, help="A published fastText model folder.")],
    trained: Trained,
    output: OutputFile,
) -> None:
    """Write the .bin that fastText and gensim open, subwords included."""
    from alcembed.model.fasttext_bin import export_bin

    export_bin(model, trained, output)


@app.command("release", rich_help_panel=STAGES)
def release(
    name: Annotated[str, typer.Argument(help="The language or corpus.")],
    threads: Threads,
    tokens_only: Annotated[bool, typer.Option("--tokens-only", help="Leave the models.")] = False,
) -> None:
    """Put into results/, all at once, what the run in this folder has made for one source."""
    from alcembed.workflow.release import release

    release(name, tokens_only, threads)


@app.command("unpack", rich_help_panel=STAGES)
def unpack(
    tokens: Annotated[Path, typer.Argument(exists=True, help="A compressed file of tokens.")],
    output: OutputFile,
) -> None:
    """Write a plain copy of tokens that were compressed, for `encode` to read."""
    from alcembed.runtime.compressed import unpack

    unpack(tokens, output)
