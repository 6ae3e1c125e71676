"""A result's caption and its methods paragraph, both written from its provenance."""

import re
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import pandas as pd

from alcembed.analysis.provenance import DESCRIBED, Provenance
from alcembed.analysis.results.inference_text import inference_sentences
from alcembed.analysis.search.selection import Selection
from alcembed.runtime.files import Record

_KINDS = {"fasttext": "fastText", "glove": "GloVe"}
_CODING = re.compile(r"\bC\(([^,()]+)(?:,(?:[^()]|\([^()]*\))*)?\)")
_SOURCES = "(Khodak et al. 2018; Rodriguez, Spirling and Stewart 2023)"
_REFIT = (
    "We fitted the à la carte transformation on our own documents by weighted least squares, and "
    "judged it on words that a second fit left out."
)
_CAPTIONS = {
    "neighbors": "Nearest words to {target}",
    "similarity": "Cosine similarity of {target} with chosen words",
    "ratio": "Cosine ratios for {target}",
    "nearest_contexts": "Typical contexts of {target}",
    "quotes": "Contexts of {target}",
    "senses": "Senses of {target}",
    "regression": "Embedding regression for {target}",
    "test": "Joint tests for {target}",
    "robustness": "Robustness of the embedding regression for {target}",
    "rank": "Rank of {target} among words of like frequency",
    "scan": "Embedding regressions, word by word",
    "refit": "Quality of the transformation on held-out words",
}


def caption(analysis: str, provenance: Provenance) -> str:
    pattern = _CAPTIONS.get(analysis, analysis.capitalize() + " for {target}")
    return pattern.format(target=_target(provenance))


def methods(provenance: Provenance, table: pd.DataFrame, level: float, remarks: list[str]) -> str:
    steps = [_flat(step) for step in provenance.steps if step["call"] in _ANALYSES]
    settings = {name: value for step in steps for name, value in step.items()}
    sentences = [_embedding(provenance), _vectors(provenance)]
    sentences += [f"We {_ANALYSES[step['call']](step)}{_grouping(step)}." for step in steps]
    if provenance.steps and provenance.steps[-1]["call"] == "refit":
        sentences.append(_REFIT)
    if settings.get("onto") is not None:
        sentences.append(f"The axis runs {axis_words(provenance)}.")
    sentences += [*inference_sentences(settings, table, level), *remarks]
    seed = f" and the seed {settings['seed']}" if "seed" in settings else ""
    return " ".join(filter(None, [*sentences, f"We used alcembed {version('alcembed')}{seed}."]))


def axis_words(provenance: Provenance, most: int | None = None) -> str:
    """Where a regression's axis points, by up to `most` words for each end."""
    onto: Any = _flat(provenance.step("regress", "robustness")).get("onto")
    if isinstance(onto, dict):
        ends = [onto["towards"], onto["away"]]
    else:
        is_pair = isinstance(onto, list) and any(isinstance(end, list) for end in onto)
        ends = onto if is_pair else [onto, None]

    def named(end: Any) -> str:
        words = [end] if isinstance(end, str) else list(end or [])
        if not all(isinstance(word, str) and DESCRIBED not in word for word in words):
            return "a vector of our own"
        return ", ".join(words[:most]) + " …" * (len(words[:most]) < len(words))

    towards, away = map(named, ends)
    return f"from {away} towards {towards}" if away else f"towards {towards}"


def _flat(step: Record) -> Record:
    return step | step.get("options", {})


def _listed(items: Any, joiner: str = "and") -> str:
    *others, last = list(map(str, items)) or [""] if isinstance(items, list) else [str(items)]
    return f"{', '.join(others)} {joiner} {last}" if others else last


def _target(provenance: Provenance) -> str:
    if provenance.step("documents"):
        return "whole documents"
    patterns = provenance.facts.get("hits", {}).get("patterns", [])
    return _listed([f"“{pattern}”" for pattern in patterns]) or "each word"


def _embedding(provenance: Provenance) -> str:
    if not (search := provenance.step("contexts", "documents", "scan")):
        return ""
    model, hits = provenance.facts["model"], provenance.facts.get("hits")
    # An option that is not given is the model's own.
    given = model | {name: value for name, value in search.items() if value is not None}
    if given["estimator"] == "positional" and not hits and search["window"] is None:
        given["window"] = "nearest"
    window = _listed(
        provenance.step("robustness").get("windows") or (hits or given)["window"], "or"
    )
    subject, source = "every use of each word", f" from the {window} words on either side"
    if hits and search["call"] == "documents":
        subject, source = f"each of {hits['hits']:,} documents", " from all its words"
    elif hits:
        subject = (
            f"{hits['hits']:,} uses of {_target(provenance)} in {hits['documents']:,} documents"
        )
    if without := str(Selection(given["stop_words"], given["min_length"], given["min_frequency"])):
        source += f", without {without}"
    variant = "alcembed's positional variant of " * (given["estimator"] == "positional")
    method = f"with {variant}the à la carte method {_SOURCES}"
    return f"We embedded {subject}{_chosen(provenance)}{source}, {method}."


def _chosen(provenance: Provenance) -> str:
    conditions = []
    for step in provenance.steps:
        allowed = step.get("allowed") or step.get("where") or {}
        conditions += [f"{name} is {_listed(values, 'or')}" for name, values in allowed.items()]
        conditions += ["a condition of our own holds"] * (step.get("mask") is not None)
        conditions += [f"{name} is known" for name in step.get("names", [])]
        conditions += ["the covariates are known"] * step.get("drop_missing", False)
    return f" (where {' and '.join(conditions)})" if conditions else ""


def _vectors(provenance: Provenance) -> str:
    if models := provenance.step("robustness").get("models"):
        each = models.values() if isinstance(models, dict) else models
        return f"We used {'; and '.join(_model(one['model']) for one in each)}."
    if not (model := provenance.facts.get("model")):
        return ""
    return f"The model has {_model(model)}."


def _model(model: Record) -> str:
    text = f"{_KINDS.get(model['kind'], 'word')} vectors of {model['dimensions']} dimensions"
    if corpus := model["trained_on"]:
        date, size = corpus["dump_date"], f"{corpus['tokens']:,} tokens"
        source = f"Wikipedia ({corpus['name']}, {date})" if date else f"the corpus {corpus['name']}"
        text += f", trained on {size} of {source}"
    elif model["source"]:
        text += f" from {model['source']}"
    origin = model["transform_source"]
    return text + f", with the transformation from {origin}" * bool(origin)


def _grouping(step: Record) -> str:
    groups = step.get("by") if step["call"] != "ratio" else step.get("over")
    return f", separately by {_listed(groups)}" if groups else ""


def _regression(step: Record) -> str:
    outcome = "the embeddings" + "' positions on a semantic axis" * (step.get("onto") is not None)
    formula = _CODING.sub(r"\1", step["formula"].rpartition("~")[2].strip())
    text = f"regressed {outcome} on {formula}"
    text += f", with fixed effects for {_listed(step['absorb'])}" if step.get("absorb") else ""
    return text + ", giving each cluster the same weight" * (step.get("weights") == "cluster")


def _scan(step: Record) -> str:
    words = "each word" if step["words"] is None else "each of our chosen words"
    return f"{_regression(step)}, for {words} with {step['min_hits']} hits or more"


def _neighbors(step: Record) -> str:
    among = step.get("candidates")
    source = f"the {among}" if among in ("contexts", "corpus") else "a list of our own"
    text = f"took the {step['n']} nearest words by cosine similarity"
    text += f" among those of {source}" * bool(among)
    return text + ", keeping the nearest word of each Snowball stem" * bool(step.get("stem"))


_ANALYSES: dict[str, Callable[[Record], str]] = {
    "neighbors": _neighbors,
    "similarity": lambda _: "took the mean embedding's cosine similarity with the chosen words",
    "ratio": lambda step: f"divided the cosine similarities of the two groups of {step['by']}",
    "nearest_contexts": lambda step: f"took the {step['n']} contexts nearest to the mean embedding",
    "senses": lambda step: f"formed {step['k']} senses by k-means on the normalised embeddings",
    "regress": _regression,
    "scan": _scan,
    "robustness": lambda step: f"{_regression(step)}, once for each model and window",
    "test": lambda _: "tested the terms of each factor jointly",
    "rank": lambda step: f"ranked the word among the {step['peers']} words nearest in frequency",
}
