"""Recipes for what 0.1.0 made. It stored none, but its stages' own records say nearly as much."""

import base64
import hashlib
import json
import shlex
from contextlib import suppress
from pathlib import Path

from alcembed.runtime.files import Record, read_record
from alcembed.workflow import layout
from alcembed.workflow.reruns.recipes import Recipe, flattened
from alcembed.workflow.reruns.stages import BEFORE, fitting, training
from alcembed.workflow.sources import Source

_SUFFIXES = ".txt .md .csv .tsv .tab .xlsx .xlsm .xls .ods .parquet .jsonl .ndjson .json"


def _recipe(step: str, parents: list[Recipe], content: object, settings: Record) -> Recipe:
    """The id comes from the content, so a model and its files under work/ get the same."""
    ids, flat = [parent.id for parent in parents], flattened(settings)
    named = json.dumps([step, ids, content], sort_keys=True).encode()
    return Recipe(
        step=step,
        id=hashlib.sha256(named).hexdigest()[:16],
        parents=ids,
        revision=1,
        settings=flat,
        defaults=[key for key, value in flat.items() if (key, value) in BEFORE.items()],
    )


def of_text(source: Source, record: Record) -> Recipe:
    is_dump = "articles" in record
    settings = {} if is_dump else {"text_column": _text_column(source)}
    hashes = [file["sha256"] for file in record["files"]]
    recipe = _recipe("extract" if is_dump else "collect", [], hashes, settings)
    origin = {"dump": "latest"} if is_dump else {"suffixes": _SUFFIXES.split()}
    return recipe.model_copy(update={"inputs": record["files"], "origin": origin})


def _text_column(source: Source) -> str | None:
    """Only Snakemake's notes have it. Without them, it is taken to be what the config says."""
    note = base64.urlsafe_b64encode(layout.TEXT.format(name=source.base).encode()).decode()
    with suppress(OSError, ValueError, KeyError, TypeError):
        words = shlex.split(read_record(Path(".snakemake/metadata", note))["shellcmd"])
        if "stamp" not in words[:1]:
            options = dict(word.partition("=")[::2] for word in words)
            return options.get("--text-column")
    return None if source.is_wikipedia else source.reading["--text-column"]


def of_tokens(text: Recipe, record: Record) -> Recipe:
    content = [record["settings"], record["tokens"]]
    return _recipe("tokenize", [text], content, {"tokenizer": record["settings"]})


def of_encoded(tokens: Recipe, record: Record) -> Recipe:
    settings = {"min_count": record["min_count"], "unseen": record.get("unseen", {})}
    return _recipe("encode", [tokens], [record["fingerprint"], record["min_count"]], settings)


def of_trained(encoded: Recipe, kind: str, record: Record) -> Recipe:
    content = [record["settings"], record["seconds"]]
    return _recipe(training(kind), [encoded], content, {kind: record["settings"]})


def of_model(source: Source, record: Record) -> list[Recipe]:
    """The recipes of all the steps behind a model.json."""
    text = of_text(source, record["text"])
    tokens = of_tokens(text, record["tokenizer"])
    encoded = of_encoded(tokens, record["corpus"])
    trained = of_trained(encoded, record["kind"], record["training"])
    fitted = _recipe(fitting(record["kind"]), [trained], record["alc"], {"alc": record["alc"]})
    return [text, tokens, encoded, trained, fitted]


def of_validation(fitted: list[Recipe], record: Record) -> Recipe:
    return _recipe("validate", fitted, record["settings"], {"validation": record["settings"]})


def of_page(step: str, parents: list[Recipe], settings: Record | None = None) -> Recipe:
    return _recipe(step, parents, settings, settings or {})
