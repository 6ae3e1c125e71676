"""The `analyze` commands that fit regressions."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from alcembed.analysis import defaults
from alcembed.cli import analysis_options as options
from alcembed.cli.analysis_inputs import InferenceOptions, Inputs, Search, with_option_groups
from alcembed.cli.analysis_options import comma_separated, pair, word_list
from alcembed.cli.analysis_outputs import Outputs
from alcembed.errors import AlcembedError

if TYPE_CHECKING:
    from alcembed.analysis.fitted import Fitted
    from alcembed.analysis.hits import Hits

app = typer.Typer()


@dataclass(kw_only=True)
class Formula(InferenceOptions):
    formula: Annotated[str, typer.Option(help="The covariates, as in 'party + gender'.")]
    absorb: Annotated[
        list[str] | None, typer.Option(help="A column that gets fixed effects. Repeatable.")
    ] = None
    specific: options.Specific = True
    weights: Annotated[
        str, typer.Option(help="hit asks about the typical use; cluster, the typical speaker.")
    ] = defaults.WEIGHTS
    correction: Annotated[
        str | None,
        typer.Option(
            help="The variance's small-sample factor: design, or conText's stata.",
            show_default="design with clusters",
        ),
    ] = None
    permutations: options.Permutations = defaults.PERMUTATIONS

    def settings(self) -> dict[str, Any]:
        names = ("formula", "specific", "weights", "correction", "permutations")
        absorb = [name for given in self.absorb or [] for name in comma_separated(given)]
        return self.arguments(absorb=absorb or None, **{n: getattr(self, n) for n in names})

    def hits(self, inputs: Inputs, search: Search, *others: str) -> "Hits":
        from alcembed.analysis.formula import covariates_in, targets_in

        if not search.whole_documents:
            search.pattern = search.pattern or targets_in(self.formula)
        absorbed = self.settings()["absorb"] or []
        return search.hits(inputs, *covariates_in(self.formula), *others, *absorbed, *self.columns)


@dataclass(kw_only=True)
class Regressing(Formula):
    by: options.By = None
    rolling: options.Rolling = defaults.ROLLING
    onto: Annotated[
        str | None,
        typer.Option(
            help="Regress on the axis towards these words, joined by commas or in a file."
        ),
    ] = None
    away: Annotated[str | None, typer.Option(help="The words at the axis's other end.")] = None

    def settings(self) -> dict[str, Any]:
        if self.away and not self.onto:
            raise AlcembedError("--away is the other end of an axis, and so needs --onto.")
        ends = [word_list(end) for end in (self.onto, self.away) if end]
        onto = ends if self.away else next(iter(ends), None)
        return super().settings() | {"by": self.by, "rolling": self.rolling, "onto": onto}

    def fit(self, inputs: Inputs, search: Search) -> "Fitted":
        return self.hits(inputs, search, *(self.by or [])).regress(**self.settings())


@app.command()
@with_option_groups
def regress(inputs: Inputs, search: Search, regressing: Regressing, outputs: Outputs) -> None:
    """Test whether covariates change what a pattern means, overall or in each group or period."""
    outputs.show(regressing.fit(inputs, search))


@app.command("test")
@with_option_groups
def joint_tests(
    inputs: Inputs,
    search: Search,
    regressing: Regressing,
    outputs: Outputs,
    term: Annotated[
        list[str] | None,
        typer.Option(help="Such as party or party:post. Repeatable.", show_default="each"),
    ] = None,
) -> None:
    """Test all the terms of a factor, or of an interaction, at once."""
    outputs.show(regressing.fit(inputs, search).test(*(term or [])))


@app.command()
@with_option_groups
def predict(
    inputs: Inputs,
    search: Search,
    regressing: Regressing,
    outputs: Outputs,
    at: Annotated[
        list[str], typer.Option(help="A covariate's values, as in party=D,R. Repeatable.")
    ],
    top: options.Top = defaults.NEIGHBORS,
    stem: options.Stem = False,
    vectors: Annotated[Path | None, typer.Option(help="Save the predicted embeddings.")] = None,
) -> None:
    """List the words nearest to the embedding that a regression expects at some covariates."""
    import pandas as pd

    from alcembed.documents.tables_out import write_table

    values = dict(pair(text, "--at", "COLUMN=VALUE,VALUE") for text in at)
    fit = regressing.fit(inputs, search)
    predicted = pd.DataFrame(fit.predict(**{k: comma_separated(v) for k, v in values.items()}))
    outputs.show(inputs.loaded.neighbors(predicted, top, stem=stem))
    if vectors:
        write_table(predicted, vectors)


@app.command()
@with_option_groups
def rank(
    inputs: Inputs,
    search: Search,
    formula: Formula,
    outputs: Outputs,
    peers: Annotated[int, typer.Option(help="How many words to compare with.")] = defaults.PEERS,
) -> None:
    """Rank a pattern's regression among those of words that are about as frequent."""
    outputs.show(formula.hits(inputs, search).regress(**formula.settings()).rank(peers))


@app.command()
@with_option_groups
def robustness(
    inputs: Inputs,
    search: Search,
    regressing: Regressing,
    outputs: Outputs,
    windows: Annotated[str, typer.Option(help="The windows to try, as in 3,6,12.")] = "",
    kinds: Annotated[str, typer.Option(help="The kinds of each model: fasttext,glove.")] = "",
    models: Annotated[
        list[str] | None, typer.Option(help="Another results folder or pack. Repeatable.")
    ] = None,
) -> None:
    """Repeat a regression over windows and models."""
    from alcembed.analysis.opening import load

    if not all(map(str.isdecimal, widths := comma_separated(windows))):
        raise AlcembedError(f"--windows takes whole numbers such as 3,6,12, not {windows!r}.")
    chosen: list[Any] = comma_separated(kinds)
    own = [replace(inputs, kind=kind).loaded for kind in chosen] or [inputs.loaded]
    others = [load(path, kind) for path in models or [] for kind in chosen or [None]]
    hits = regressing.hits(inputs, search, *(regressing.by or []))
    sizes = list(map(int, widths))
    outputs.show(hits.robustness(windows=sizes, models=own + others, **regressing.settings()))


@app.command()
@with_option_groups
def scan(
    inputs: Inputs,
    search: Search,
    formula: Formula,
    outputs: Outputs,
    words: Annotated[
        str | None,
        typer.Option(help="Only these words or globs, joined by commas or in a file."),
    ] = None,
    min_hits: Annotated[int, typer.Option(help="Leave out rarer words.")] = defaults.MIN_HITS,
) -> None:
    """Run a regression for every word, and list those that differ most."""
    if search.whole_documents or search.syntax != defaults.SYNTAX:
        raise AlcembedError(
            "A scan is of words or globs, so it takes no --whole-documents or --syntax."
        )
    chosen = [*(word_list(words) if words else []), *(search.pattern or [])] or None
    settings = formula.settings() | search.context_options()
    settings |= {"where": search.conditions(), "drop_missing": search.drop_missing}
    outputs.show(inputs.loaded.scan(inputs.corpus, words=chosen, min_hits=min_hits, **settings))
