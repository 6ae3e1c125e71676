"""Write config/config.schema.json and config/README.md again, after a change to the settings."""

import json
from collections.abc import Iterator

from pydantic import BaseModel

from alcembed.installation import workflow_root
from alcembed.settings_check import section_model
from alcembed.workflow.config import Config, CorpusSettings, DumpSettings, WikipediaSettings

_INTRODUCTION = """\
# Config reference

<!-- Generated from src/alcembed/workflow/config.py by scripts/refresh_config_reference.py. -->

These are the keys of `config.yaml`. A dot stands for one level of indentation: `glove.dim` is `dim`
under `glove:`. A key that is left out, or has no value, keeps its default. Paths start from the
folder in which the workflow runs.
"""


def generated_files() -> dict[str, str]:
    """The content of each generated file in config/."""
    return {"config.schema.json": _schema(), "README.md": _reference()}


def _schema() -> str:
    schema = Config.model_json_schema()
    for model in [schema, *schema["$defs"].values()]:
        # An editor should accept a key without a value, as the workflow does.
        for key, field in model["properties"].items():
            field.pop("title", None)
            notes = {note: field.pop(note) for note in ("description", "default") if note in field}
            kinds = field.get("anyOf", [field])
            empty = [] if {"type": "null"} in kinds else [{"type": "null"}]
            model["properties"][key] = notes | {"anyOf": kinds + empty}
    return json.dumps(schema, indent=2) + "\n"


def _reference() -> str:
    inherited = list(DumpSettings.model_fields)
    tables = {
        "Training": (
            "Set these at the top for all, or in an entry of `overrides` or `corpora` for one. "
            "A corpus has no `dump`.",
            _rows(DumpSettings, []),
        ),
        "The run": ("These stand only at the top.", _rows(Config, inherited)),
        "An entry of `overrides`": (
            "Its name is a language's code. With `dump_files` or `tokenizer`, it may be a "
            "Wikipedia outside the table of languages, which then needs a `tokenizer`.",
            _rows(WikipediaSettings, inherited),
        ),
        "An entry of `corpora`": (
            "Its name, of letters, digits, `-` and `_`, is that of its folder in `results/`.",
            _rows(CorpusSettings, inherited),
        ),
    }
    return _INTRODUCTION + "".join(
        f"\n## {title}\n\n{note}\n\n| Key | Default | Meaning |\n|---|---|---|\n{''.join(rows)}"
        for title, (note, rows) in tables.items()
    )


def _rows(model: type[BaseModel], skipped: list[str], prefix: str = "") -> Iterator[str]:
    for key, field in model.model_fields.items():
        if key in skipped:
            continue
        if section := section_model(model, key):
            yield from _rows(section, [], f"{prefix}{key}.")
            continue
        if field.is_required():
            default = "required"
        elif field.default in (None, [], {}):
            default = ""
        else:
            default = "`{}`".format(json.dumps(field.default).replace('"', ""))
        yield f"| `{prefix}{key}` | {default} | {field.description} |\n"


if __name__ == "__main__":
    for name, content in generated_files().items():
        (workflow_root() / "config" / name).write_text(content, "utf-8")
