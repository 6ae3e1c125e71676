"""`alcembed analyze`: each analysis, from files to a table and a plot."""

from pathlib import Path
from typing import Annotated

import typer

from alcembed.analysis import defaults
from alcembed.cli import analysis_options as options
from alcembed.cli import analysis_regressions
from alcembed.cli.analysis_inputs import (
    InferenceOptions,
    Inputs,
    Search,
    WordChoice,
    with_option_groups,
)
from alcembed.cli.analysis_options import comma_separated, pair, word_list
from alcembed.cli.analysis_outputs import Outputs
from alcembed.errors import AlcembedError
from alcembed.runtime.progress import log
from alcembed.settings import AlcSettings
from alcembed.settings_check import validated

app = typer.Typer(no_args_is_help=True)
app.add_typer(analysis_regressions.app)


def _candidates(text: str | None) -> str | list[str] | None:
    return text if text is None or text in ("contexts", "corpus") else comma_separated(text)


@app.command()
@with_option_groups
def contexts(
    inputs: Inputs,
    search: Search,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="Save all hits, as .csv, .xlsx or another table."),
    ] = None,
    top: options.Top = defaults.NEIGHBORS,
    width: options.Width = defaults.QUOTED_WORDS,
) -> None:
    """Show what a pattern matches and misses, and quote its first hits."""
    from alcembed.analysis.search.quotes import QUOTE
    from alcembed.documents.tables_out import FOR_PRINT, write_table

    hits = search.hits(inputs)
    print(hits.quotes(n=top, width=width))
    if output and output.suffix.lower() in FOR_PRINT:
        hits.quotes(width=width).save(output)
    elif output:
        table = hits.table.rename(columns={name: f"{name}_covariate" for name in QUOTE})
        write_table(table.join(hits.quotes(width=width)[QUOTE]), output)


@app.command()
@with_option_groups
def neighbors(
    inputs: Inputs,
    search: Search,
    inference: InferenceOptions,
    outputs: Outputs,
    by: options.By = None,
    top: options.Top = defaults.NEIGHBORS,
    candidates: options.Candidates = None,
    stem: options.Stem = False,
    specific: options.Specific = False,
    rolling: options.Rolling = defaults.ROLLING,
    bootstraps: options.Bootstraps = defaults.BOOTSTRAPS,
) -> None:
    """List the words nearest to what a pattern means in each group."""
    hits = search.hits(inputs, *(by or []), *inference.columns)
    arguments = inference.arguments(candidates=_candidates(candidates), bootstraps=bootstraps)
    outputs.show(
        hits.neighbors(by, top, stem=stem, specific=specific, rolling=rolling, **arguments)
    )


@app.command()
@with_option_groups
def similarity(
    inputs: Inputs,
    search: Search,
    inference: InferenceOptions,
    outputs: Outputs,
    words: Annotated[str, typer.Option(help="The words to compare with, joined by commas.")] = "",
    lists: Annotated[
        list[str] | None,
        typer.Option(
            "--list", help="Named words, as in threat=risk,danger or threat=FILE. Repeatable."
        ),
    ] = None,
    embed: Annotated[
        str, typer.Option(help="More words or phrases, each embedded from its own contexts.")
    ] = "",
    by: options.By = None,
    specific: options.Specific = False,
    rolling: options.Rolling = defaults.ROLLING,
    bootstraps: options.Bootstraps = defaults.BOOTSTRAPS,
) -> None:
    """Measure how near a pattern is to chosen words, in each group or period."""
    from alcembed.analysis.search.chosen_words import word_vectors

    if not (words or lists or embed):
        raise AlcembedError("Name the words to compare with, as in --words reform,enforcement.")
    model, notes = inputs.loaded, list[str]()
    vectors = word_vectors(model.space, comma_separated(words), notes) if words else {}
    for name, listed in (pair(text, "--list", "NAME=WORD,WORD") for text in lists or []):
        vectors |= word_vectors(model.space, {name: word_list(listed)}, notes)
    for phrase in comma_separated(embed):
        vectors[phrase] = model.embed(inputs.corpus, phrase, **search.context_options())
    hits = search.hits(inputs, *(by or []), *inference.columns)
    arguments = inference.arguments(specific=specific, rolling=rolling, bootstraps=bootstraps)
    result = hits.similarity(vectors, by, **arguments)
    result.notes.extend(notes)
    outputs.show(result)


@app.command()
@with_option_groups
def ratio(
    inputs: Inputs,
    search: Search,
    inference: InferenceOptions,
    outputs: Outputs,
    by: Annotated[str, typer.Option(help="A column or period with two values.")],
    numerator: Annotated[
        str | None, typer.Option(help="The group on top.", show_default="the later in order")
    ] = None,
    over: Annotated[
        list[str] | None, typer.Option(help="Repeat it in each period, such as year. Repeatable.")
    ] = None,
    rolling: options.Rolling = defaults.ROLLING,
    top: options.Top = defaults.NEIGHBORS,
    words: Annotated[
        str | None, typer.Option(help="Words to test instead of the neighbours, joined by commas.")
    ] = None,
    candidates: options.Candidates = None,
    stem: options.Stem = False,
    specific: options.Specific = False,
    bootstraps: options.Bootstraps = defaults.BOOTSTRAPS,
    permutations: options.Permutations = defaults.PERMUTATIONS,
) -> None:
    """Find the words that are nearer to one group's use of a pattern than to the other's."""
    hits = search.hits(inputs, by, *(over or []), *inference.columns)
    chosen, among = comma_separated(words) if words else None, _candidates(candidates)
    arguments = inference.arguments(
        over=over,
        stem=stem,
        rolling=rolling,
        specific=specific,
        bootstraps=bootstraps,
        permutations=permutations,
    )
    outputs.show(hits.ratio(by, numerator, top, words=chosen, candidates=among, **arguments))


@app.command("nearest-contexts")
@with_option_groups
def nearest_contexts(
    inputs: Inputs,
    search: Search,
    outputs: Outputs,
    by: options.By = None,
    top: options.Top = defaults.CONTEXTS,
    within_group: Annotated[
        bool, typer.Option(help="Choose among each group's own contexts, not among all.")
    ] = True,
    width: options.Width = defaults.QUOTED_WORDS,
) -> None:
    """List the contexts that are most typical of each group."""
    hits = search.hits(inputs, *(by or []))
    outputs.show(hits.nearest_contexts(by, top, within_group=within_group, width=width))


@app.command()
@with_option_groups
def senses(
    inputs: Inputs,
    search: Search,
    outputs: Outputs,
    k: Annotated[
        int, typer.Option("--senses", "-k", help="How many senses to form.")
    ] = defaults.SENSES,
    top: options.Top = defaults.NEIGHBORS,
    candidates: options.Candidates = None,
    instances: Annotated[Path | None, typer.Option(help="Save each hit with its sense.")] = None,
    seed: options.Seed = defaults.SEED,
) -> None:
    """Cluster a pattern's hits into senses, and list each one's neighbours."""
    from alcembed.documents.tables_out import write_table

    result = search.hits(inputs).senses(k, top, candidates=_candidates(candidates), seed=seed)
    outputs.show(result)
    if instances:
        write_table(result.instances, instances)


@app.command()
@with_option_groups
def refit(
    inputs: Inputs,
    words: WordChoice,
    outputs: Outputs,
    save_transform: Annotated[
        Path | None, typer.Option(help="Save the local A: .npz for --transform, or .rds for R.")
    ] = None,
    window: Annotated[
        int | None, typer.Option(help="Words on each side of a word.", show_default="the model's")
    ] = None,
    weighting: Annotated[
        str, typer.Option(help="log, or the count from which words are used, at equal weight.")
    ] = "log",
    seed: options.Seed = defaults.SEED,
) -> None:
    """Fit A on your own documents, and compare its held-out quality with the model's own."""
    alc = validated(AlcSettings, {"weighting": weighting}, "--weighting")
    model = inputs.loaded.refit(
        inputs.corpus, window=window, weighting=alc.weighting, seed=seed, **words.selection()
    )
    assert model.quality is not None
    outputs.show(model.quality)
    if save_transform:
        model.save_transform(save_transform)
        log(f"Saved the local A as {save_transform}.")
