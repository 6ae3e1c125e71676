"""A result's caption and its methods paragraph, both written from its provenance."""

import re
from collections.abc import Callable, Iterable
from importlib.metadata import version
from typing import Any

import pandas as pd

from alcembed.analysis.provenance import Provenance
from alcembed.analysis.search.selection import Selection
from alcembed.runtime.files import Record

_KINDS = {"fasttext": "fastText", "glove": "GloVe"}
_CODING = re.compile(r"\bC\(([^,()]+)(?:,(?:[^()]|\([^()]*\))*)?\)")
_SOURCES = "(Khodak et al. 2018; Rodriguez, Spirling and Stewart 2023)"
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
    "scan": "Embedding regressions, word by word",
    "refit": "Quality of the transformation on held-out words",
}


def caption(analysis: str, provenance: Provenance) -> str:
    pattern = _CAPTIONS.get(analysis, analysis.capitalize() + " for {target}")
    return pattern.format(target=_target(provenance))


def methods(provenance: Provenance, table: pd.DataFrame, level: float, remarks: list[str]) -> str:
    steps = [step for step in provenance.steps if step["call"] in _ANALYSES]
    settings = {name: value for step in steps for name, value in step.items()}
    sentences = [_embedding(provenance), _vectors(provenance)]
    sentences += [f"We {_ANALYSES[step['call']](step)}{_grouping(step)}." for step in steps]
    sentences += [*_inference(settings, table, f"{100 * level:g}%"), *remarks]
    seed = f" and the seed {settings['seed']}" if "seed" in settings else ""
    return " ".join(filter(None, [*sentences, f"We used alcembed {version('alcembed')}{seed}."]))


def _listed(items: Any, joiner: str = "and") -> str:
    is_many = isinstance(items, Iterable) and not isinstance(items, str)
    *others, last = list(map(str, items)) or [""] if is_many else [str(items)]
    return f"{', '.join(others)} {joiner} {last}" if others else last


def _target(provenance: Provenance) -> str:
    if provenance.step("documents"):
        return "whole documents"
    patterns = provenance.facts.get("hits", {}).get("patterns")
    patterns = patterns or provenance.step("robustness").get("pattern") or []
    patterns = [patterns] if isinstance(patterns, str) else patterns
    return _listed([f"“{pattern}”" for pattern in patterns]) or "each word"


def _embedding(provenance: Provenance) -> str:
    search = provenance.step("contexts", "documents", "scan", "robustness")
    if not search:
        return ""
    model, hits = provenance.facts["model"], provenance.facts.get("hits")
    # An option that is not given is the model's own.
    given = search | search.get("options", {})
    given = model | {name: value for name, value in given.items() if value is not None}
    window = _listed(given.get("windows") or (hits or given)["window"], "or")
    source = f" from the {window} words on either side"
    if search["call"] == "documents" and hits:
        subject, source = f"each of {hits['hits']:,} documents", " from all its words"
    elif hits:
        subject = (
            f"{hits['hits']:,} uses of {_target(provenance)} in {hits['documents']:,} documents"
        )
    else:
        subject = f"every use of {_target(provenance)}"
    without = str(
        Selection(*(given[name] for name in ("stop_words", "min_length", "min_frequency")))
    )
    method = f"with the à la carte method {_SOURCES}"
    if given.get("estimator") == "positional":
        method = f"with alcembed's positional variant of the à la carte method {_SOURCES}"
    source += f", without {without}" * bool(without)
    return f"We embedded {subject}{_chosen(provenance)}{source}, {method}."


def _chosen(provenance: Provenance) -> str:
    conditions = []
    for step in provenance.steps:
        if step["call"] == "where":
            conditions += [f"{k} is {_listed(v, 'or')}" for k, v in step["allowed"].items()]
            conditions += ["a condition of our own holds"] * (step["mask"] is not None)
        elif step["call"] == "dropna":
            conditions += [f"{name} is known" for name in step["names"]]
    return f" (where {' and '.join(conditions)})" if conditions else ""


def _vectors(provenance: Provenance) -> str:
    if not (model := provenance.facts.get("model")):
        return ""
    kind = _KINDS.get(model["kind"], "word")
    sentence = f"The {kind} vectors have {model['dimensions']} dimensions"
    if corpus := model["trained_on"]:
        date, size = corpus["dump_date"], f"{corpus['tokens']:,} tokens"
        source = f"Wikipedia ({corpus['name']}, {date})" if date else f"the corpus {corpus['name']}"
        sentence += f" and were trained on {size} of {source}"
    elif model["source"]:
        sentence += f" and come from {model['source']}"
    is_local = provenance.step("refit") and provenance.steps[-1]["call"] != "refit"
    return sentence + "; we fitted the transformation on our own documents" * bool(is_local) + "."


def _grouping(step: Record) -> str:
    groups = step.get("by") if step["call"] != "ratio" else step.get("over")
    return f", separately by {_listed(groups)}" if groups else ""


def _regression(step: Record) -> str:
    outcome = (
        "the embeddings' positions on a semantic axis" if step.get("onto") else "the embeddings"
    )
    formula = _CODING.sub(r"\1", step["formula"].rpartition("~")[2].strip())
    text = f"regressed {outcome} on {formula}"
    text += f", with fixed effects for {_listed(step['absorb'])}" if step.get("absorb") else ""
    return text + ", giving each cluster the same weight" * (step.get("weights") == "cluster")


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
    "scan": lambda step: f"{_regression(step)}, for each word with {step['min_hits']} hits or more",
    "robustness": lambda step: f"{_regression(step)}, once for each model and window",
    "test": lambda _: "tested the terms of each factor jointly",
}


def _inference(settings: Record, table: pd.DataFrame, level: str) -> list[str]:
    def has(column: str) -> bool:
        return column in table and table[column].notna().any()

    is_jackknife = (
        "formula" in settings
        and (settings.get("correction") or ("design" if settings.get("cluster") else "stata"))
        == "stata"
    )
    if "similarity_debiased" in table:
        intervals = f"a wild cluster bootstrap of {settings.get('bootstraps', 0):,} draws"
    else:
        intervals = "a jackknife" if is_jackknife else "inverting the sign-flip test"
    sentences = {
        "squared_norm_debiased": "We report each coefficient's squared norm, debiased for sampling "
        "noise (Green et al., doi:10.1017/pan.2024.22).",
        "specific_norm": "The specific norm is what is left once the difference that the groups "
        "show in their other text is taken out.",
        "similarity_debiased": "Cosines are corrected for the noise in each group's mean.",
        "ratio_debiased": "Cosines are corrected for the noise in each group's mean.",
        "p_value": f"The p-values come from {settings.get('permutations', 0):,} random sign flips "
        "by cluster.",
        "q_value": "The q-values control the false discovery rate.",
        "ci_low": "seed" in settings and f"The {level} intervals come from {intervals}.",
    }
    return [sentence for column, sentence in sentences.items() if sentence and has(column)]
