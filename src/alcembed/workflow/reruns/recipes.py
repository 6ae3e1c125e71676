"""A recipe says what one step's output was made from. It is stored with that output."""

import secrets
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, Self

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from alcembed.runtime.files import Record
from alcembed.settings import Settings
from alcembed.workflow.reruns.stages import BEFORE, STAGES, stage_of
from alcembed.workflow.sources import Source


class Recipe(BaseModel, frozen=True):
    """`id` names one making, since no two trainings are alike. `parents` are its inputs' ids.

    `settings` has dotted keys, and `defaults` lists those that the user left alone. `inputs`
    describes the files that came from outside the workflow, and `origin` how they were found.
    """

    step: str
    id: str
    parents: list[str]
    revision: int
    settings: Record = {}
    defaults: list[str] = []
    inputs: list[Record] = []
    origin: Record = {}

    @classmethod
    def of_today(cls, step: str, parents: Iterable[Self], source: Source | None = None) -> Self:
        """The recipe by which today's code and config would make the step."""
        stage = STAGES[stage_of(step)]
        values, defaults = _settings_of(source) if source else ({}, set())
        keys = [key for key in values if key.partition(".")[0] in stage.settings]
        if step == "validate":
            keys.remove("validation.sweep_min_counts")
        return cls(
            step=step,
            id=secrets.token_hex(8),
            parents=[parent.id for parent in parents],
            revision=stage.revision,
            settings={key: values[key] for key in keys},
            defaults=[key for key in keys if key in defaults],
        )

    def in_todays_terms(self, source: Source) -> Record:
        """A setting that the recipe does not know had its value in BEFORE, or else its default."""
        today, defaults = self.of_today(self.step, [], source), _defaults(type(source.settings))
        return today.settings | defaults | BEFORE | self.settings

    def differences(self, source: Source) -> tuple[list[str], list[str]]:
        """The settings that the user has changed since, and those whose default has changed."""
        today, then = self.of_today(self.step, [], source), self.in_todays_terms(source)
        differing = [key for key, value in today.settings.items() if then[key] != value]
        left_alone = {*today.defaults} - (self.settings.keys() - {*self.defaults})
        return (
            [key for key in differing if key not in left_alone],
            [key for key in differing if key in left_alone],
        )

    @property
    def is_of_todays_code(self) -> bool:
        return self.revision == STAGES[stage_of(self.step)].revision

    def is_like(self, other: Self) -> bool:
        """Whether it is the same but for its id."""
        return self.model_copy(update={"id": other.id}) == other


def flattened(sections: Mapping[str, Any], prefix: str = "") -> Record:
    flat: Record = {}
    for key, value in sections.items():
        is_section = isinstance(value, Mapping)
        flat |= flattened(value, f"{prefix}{key}.") if is_section else {prefix + key: value}
    return flat


@cache
def _defaults(model: type[Settings]) -> Record:
    fields = model.model_fields.items()
    defaults = {name: field.default for name, field in fields if not field.is_required()}
    return flattened(to_jsonable_python(defaults))


def _settings_of(source: Source) -> tuple[Record, set[str]]:
    """The values in force, and the keys that are at their defaults."""
    given = flattened(source.settings.model_dump(mode="json"))
    defaults = _defaults(type(source.settings))
    # A corpus has a second way to say two things.
    given["text_column"] = given.get("text") or given.get("text_column")
    if given.get("tokenized"):
        given["tokenizer.name"] = source.tokenizer.name
    resolved = {
        "min_count": source.min_count,
        "tokenizer": source.tokenizer.model_dump(mode="json"),
    }
    values = given | flattened(resolved)
    chosen = {key for key in given if given[key] != defaults.get(key)} | {"tokenizer.language"}
    return values, values.keys() - chosen
