"""The same regression of the same hits, over several windows and models."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, Protocol

import pandas as pd

from alcembed.alc.estimators import Estimator
from alcembed.analysis.results.result import Result
from alcembed.analysis.search.background import Background
from alcembed.analysis.search.contexts import Contexts
from alcembed.analysis.search.sample import Sample
from alcembed.analysis.search.surroundings import Surroundings
from alcembed.errors import AlcembedError, require_at_least
from alcembed.model.space import WordSpace
from alcembed.runtime.files import Record

# Of the share of context words that the hits' own model knows.
_DOUBTFUL_COVERAGE = 0.9


class Embedder(Protocol):
    """What this analysis needs of a `Model`, which is built on it."""

    @property
    def space(self) -> WordSpace: ...

    @property
    def facts(self) -> Record: ...

    def estimator(self, name: str) -> Estimator: ...


Models = Mapping[str, Embedder] | Iterable[Embedder] | None
Variants = dict[str, tuple[WordSpace, Estimator]]


def _name(facts: Record) -> str:
    model = facts.get("model", {})
    return " ".join(filter(None, [model.get("source"), model.get("kind")])) or "model"


def variants(models: Models, sample: Sample, facts: Record, estimator: str) -> Variants:
    """By name. Without `models`, there is only the sample's own."""
    if models is None:
        return {_name(facts): (sample.space, sample.estimator)}
    given: list[Any] = list(models.values() if isinstance(models, Mapping) else models)
    if not given or not all(hasattr(model, "estimator") for model in given):
        raise AlcembedError("models is a list of what `load` returns, or a name for each.")
    names = list(models) if isinstance(models, Mapping) else [_name(one.facts) for one in given]
    if len(set(names)) < len(names):
        names = [f"{name} {i}" for i, name in enumerate(names, start=1)]
    for name, model in zip(names, given, strict=True):
        if model.space.language != sample.space.language:
            raise AlcembedError(
                f"{name} is of `{model.space.language}`, not `{sample.space.language}`."
            )
    return {n: (one.space, one.estimator(estimator)) for n, one in zip(names, given, strict=True)}


def robustness(
    sample: Sample,
    models: Variants,
    windows: list[int | None],
    regress: Callable[[Sample], Result],
) -> Result:
    tables, notes, remarks = [], dict[str, list[str]](), list[str]()
    for name, (space, estimator) in models.items():
        corpus = sample.contexts.corpus
        corpus = corpus if space is sample.space else replace(corpus, space=space)
        own, theirs = (c.counts[c.word_ids >= 0].sum() for c in (sample.contexts.corpus, corpus))
        if theirs < _DOUBTFUL_COVERAGE * own:
            notes[f"It knows only {theirs / len(corpus.tokens):.0%} of the documents' words."] = [
                name
            ]
        for window in windows:
            contexts = _again(replace(sample.contexts, corpus=corpus), window)
            if not (usable := contexts.has_known_word()).any():
                raise AlcembedError(f"{name} knows no word in the contexts.")
            varied = replace(sample, contexts=contexts, embeddings=sample.embeddings[:, :0])
            varied = varied.select(usable)
            embeddings = varied.contexts.embed(estimator)
            result = regress(replace(varied, embeddings=embeddings, estimator=estimator))
            key = {"model": name} | ({} if window is None else {"window": window})
            tables.append(pd.concat([pd.DataFrame(key, result.table.index), result.table], axis=1))
            remarks = remarks or result.remarks
            for note in result.notes:
                notes.setdefault(note, []).append(", ".join(map(str, key.values())))
    said = [
        n if len(where) == len(tables) > 1 else f"{'; '.join(where)}: {n}"
        for n, where in notes.items()
    ]
    scale = "Each model and window has its own scale, so compare r_squared and the p-values."
    table, by = pd.concat(tables, ignore_index=True), [*result.by, *key]
    remarks = [*(remark for remark in remarks if " SD of " not in remark), scale]
    return Result("robustness", table, by, said, result.level, remarks=remarks, terms=result.terms)


def _again(contexts: Contexts, window: int | None) -> Contexts:
    if (background := contexts.background) is None or window is None:
        return contexts
    require_at_least(1, window=window)
    around = Surroundings(contexts.corpus, window, background.selection)
    return Contexts.of(
        around, contexts.spans, Background.of(around, background.spans, background.documents)
    )
