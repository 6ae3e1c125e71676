"""What every `analyze` command starts from, as groups of options."""

import functools
import inspect
import warnings
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from alcembed.analysis import defaults
from alcembed.cli import analysis_options as options
from alcembed.cli.analysis_options import LOADING, READING, SEARCH, comma_separated, in_panel, pair
from alcembed.documents.formats import ReadOptions
from alcembed.errors import AlcembedError
from alcembed.runtime.files import require_apart
from alcembed.runtime.progress import log

if TYPE_CHECKING:
    from alcembed.analysis.hits import Hits
    from alcembed.analysis.model import Model
    from alcembed.analysis.search.corpus import Corpus


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass parameter as options of their own."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: each.annotation for name, each in own.items() if is_dataclass(each.annotation)
    }

    @functools.wraps(command)
    def flat(**given: Any) -> None:
        from alcembed.analysis.results.table import AnalysisWarning

        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in fields(group)})
        tables = [given["outputs"].output if "outputs" in given else given.get("output")]
        others = [given["outputs"].record, given["outputs"].plot] if "outputs" in given else []
        _check_outputs(
            given["inputs"], [*tables, given.get("instances"), given.get("vectors")], others
        )
        with warnings.catch_warnings():
            # The commands print these as notes.
            warnings.simplefilter("ignore", AnalysisWarning)
            command(**given)

    parameters = [
        each.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name in own
        for each in (
            inspect.signature(groups[name]).parameters.values() if name in groups else [own[name]]
        )
    ]
    flat.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    flat.__annotations__ = {each.name: each.annotation for each in parameters}
    return flat


@dataclass
class Inputs:
    model: options.ModelPath
    documents: options.DocumentPaths
    kind: options.Kind = None
    transform: Annotated[
        Path | None, in_panel(LOADING, "The .rds of a file of vectors, or an A from `refit`.")
    ] = None
    language: options.Language = None
    tokenizer: options.TokenizerName = None
    check_language: Annotated[bool, in_panel(LOADING, "Refuse documents of another one.")] = True
    check_transform: Annotated[bool, in_panel(LOADING, "Refuse an A of other vectors.")] = True
    text_column: options.TextColumn = ReadOptions.text
    tokenized: Annotated[bool, in_panel(READING, "Split on spaces only.", "--tokenized")] = False
    date: Annotated[str | None, in_panel(READING, "The column that periods come from.")] = None
    date_format: Annotated[str | None, in_panel(READING, "Such as %d/%m/%Y.")] = None
    sheet: options.Sheet = None
    encoding: options.Encoding = ReadOptions.encoding
    missing: Annotated[
        str, in_panel(READING, "What stands for a missing label in CSV or Excel, joined by commas.")
    ] = ",".join(ReadOptions.missing)
    join: Annotated[
        Path | None, in_panel(READING, "A table of more covariates, with a row a speaker, say.")
    ] = None
    on: Annotated[
        list[str] | None, in_panel(READING, "The column that --join matches by. Repeatable.")
    ] = None
    assign: Annotated[
        list[str] | None,
        in_panel(READING, "A new covariate, such as \"post=date >= '2020-03-14'\". Repeatable."),
    ] = None

    @functools.cached_property
    def loaded(self) -> "Model":
        from alcembed.analysis.opening import load

        names = ("transform", "language", "tokenizer", "check_transform")
        return load(self.model, self.kind, **{name: getattr(self, name) for name in names})

    @functools.cached_property
    def corpus(self) -> "Corpus":
        names = ("tokenized", "date", "date_format", "sheet", "encoding", "check_language")
        reading = {name: getattr(self, name) for name in names}
        missing = comma_separated(self.missing)
        corpus = self.loaded.read(self.documents, text=self.text_column, missing=missing, **reading)
        if self.join:
            corpus = corpus.join(self.join, self.on, encoding=self.encoding)
        return corpus.assign(
            **dict(pair(t, "--assign", "NAME=EXPRESSION") for t in self.assign or [])
        )


@dataclass
class WordChoice:
    """What is not given is as in the fit of A."""

    stop_words: Annotated[
        str | None,
        in_panel(SEARCH, "Words to leave out: a language code, a file of words, or none."),
    ] = None
    min_length: Annotated[int | None, in_panel(SEARCH, "Leave out shorter words.")] = None
    min_frequency: Annotated[
        int | None, in_panel(SEARCH, "Leave out words rarer in the documents.")
    ] = None
    padding: Annotated[
        str | None, in_panel(SEARCH, "Which left-out words keep their place: none, all or rare.")
    ] = None

    def selection(self) -> dict[str, Any]:
        paddings = {None: None, "none": False, "all": True, "rare": "rare"}
        if self.padding not in paddings:
            raise AlcembedError(f"--padding is none, all or rare, not {self.padding!r}.")
        return {
            "stop_words": self.stop_words != "none" and self.stop_words,
            "min_length": self.min_length,
            "min_frequency": self.min_frequency,
            "padding": paddings[self.padding],
        }


@dataclass
class Search(WordChoice):
    pattern: Annotated[
        list[str] | None,
        in_panel(
            SEARCH, "A word, phrase or glob such as 'immigr*'. Repeatable.", "--pattern", "-p"
        ),
    ] = None
    whole_documents: Annotated[
        bool, in_panel(SEARCH, "Embed each document instead of a pattern.", "--whole-documents")
    ] = False
    syntax: Annotated[str, in_panel(SEARCH, "Of the patterns: glob, regex or fixed.")] = (
        defaults.SYNTAX
    )
    estimator: Annotated[str, in_panel(SEARCH, "paper, or positional, which needs fewer hits.")] = (
        defaults.ESTIMATOR
    )
    window: Annotated[
        int | None,
        in_panel(SEARCH, "Words on each side of a hit. By default, the estimator's own."),
    ] = None
    where: Annotated[
        list[str] | None, in_panel(SEARCH, "Keep only hits such as party=D,R. Repeatable.")
    ] = None
    drop_missing: Annotated[
        bool, in_panel(SEARCH, "Leave out hits that lack a covariate in use.", "--drop-missing")
    ] = False

    def word_options(self) -> dict[str, Any]:
        options = {name: value for name, value in self.selection().items() if name != "padding"}
        return {"estimator": self.estimator, **options}

    def context_options(self) -> dict[str, Any]:
        return {"estimator": self.estimator, "window": self.window, **self.selection()}

    def conditions(self) -> dict[str, list[str]]:
        pairs = [pair(text, "--where", "COLUMN=VALUE,VALUE") for text in self.where or []]
        if len(dict(pairs)) < len(pairs):
            raise AlcembedError("Name a column once in --where, with all its values: party=D,R.")
        return {name: comma_separated(values) for name, values in pairs}

    def hits(self, inputs: Inputs, *covariates: str | None) -> "Hits":
        """The hits, described on standard error. `covariates` are those that will be used."""
        if bool(self.pattern) == self.whole_documents:
            raise AlcembedError("Give either --pattern, such as 'immigr*', or --whole-documents.")
        if self.pattern:
            hits = inputs.loaded.contexts(
                inputs.corpus, self.pattern, syntax=self.syntax, **self.context_options()
            )
        else:
            hits = inputs.loaded.documents(inputs.corpus, **self.word_options())
        if self.where:
            hits = hits.where(**self.conditions())
        if self.drop_missing and any(covariates):
            hits = hits.dropna(*filter(None, covariates))
        log(f"{hits}\n")
        return hits


@dataclass
class InferenceOptions:
    cluster: options.Cluster = None
    level: options.Level = defaults.LEVEL
    seed: options.Seed = defaults.SEED

    @property
    def columns(self) -> list[str]:
        """Those that the user clusters by."""
        names = [name for given in self.cluster or [] for name in comma_separated(given)]
        return [] if [name.lower() for name in names] in (["auto"], ["none"]) else names

    def arguments(self, **others: Any) -> dict[str, Any]:
        is_none = [name.lower() for name in self.cluster or []] == ["none"]
        cluster = self.columns or (None if is_none else defaults.CLUSTER)
        return {"cluster": cluster, "level": self.level, "seed": self.seed, **others}


def _check_outputs(inputs: Inputs, tables: list[Path | None], others: list[Path | None]) -> None:
    """Before any work: a table must be of a known format, and nothing may replace an input."""
    from alcembed.documents.tables_out import check_table_path

    sources = [path.resolve() for path in inputs.documents]
    for table in filter(None, tables):
        check_table_path(table)
        if any(table.resolve().is_relative_to(source) for source in sources):
            raise AlcembedError(f"{table} is among the documents. Write the table elsewhere.")
    for path in [*tables, *others]:
        require_apart(path, *inputs.documents, inputs.join)
