"""The files that a target or a rule asks for, which depend on what is left to do."""

from typing import Any

from alcembed.runtime.compressed import stored_as
from alcembed.workflow import layout
from alcembed.workflow.roster import Roster
from alcembed.workflow.todo import Todo


class Targets:
    """`workflow` is Snakemake's object."""

    def __init__(self, workflow: Any, roster: Roster, todo: Todo) -> None:
        self._workflow, self._roster, self._todo = workflow, roster, todo

    def released(self, name: str) -> list[str]:
        """What to ask for, to have the source's models and their exports in results/."""
        if "release" in self._todo[name].due:
            return [layout.RELEASED.format(name=name)]
        return [
            layout.MODEL_RECORD.format(name=name, kind=kind) for kind in self._todo[name].models
        ]

    def vectors(self, name: str) -> list[str]:
        """All that training makes for the source, before any validation."""
        model_bin = [str(self._roster[name].path(layout.MODEL_BIN))]
        return self.released(name) + (model_bin if "export_bin" in self._todo[name].due else [])

    def tokens(self, name: str) -> list[str]:
        agenda, path = self._todo[name], self._roster[name].path
        if not (agenda.has_new_tokens and agenda.has_models_of_other_tokens):
            is_due = "release_tokens" in agenda.due
            return [str(path(layout.TOKENS) if is_due else stored_as(path(layout.TOKENS)))]
        in_work = path(layout.WORK_TOKENS)
        self._todo.tell(f"{name}: the new tokens stay in {in_work} until their models are made.")
        return [str(in_work)]

    def release_before_tokens(self, name: str) -> list[str]:
        """Two jobs must not write in one results folder at once."""
        targets = self._workflow.dag_settings.targets
        return self.released(name) if {"all", "vectors"} & {*targets} else []

    def in_sweep(self, name: str, pattern: str) -> list[str]:
        """`pattern` for each min count and model. The main run is not trained twice."""
        source, files = self._roster[name], self._todo[name].files
        is_in_work = all(
            (files.trained[kind], files.transform[kind])
            == (source.path(layout.TRAINED, kind), source.path(layout.TRANSFORM, kind))
            for kind in source.settings.models
        )
        paths = (
            pattern.format(
                name=name if is_in_work and n == source.min_count else f"{name}{layout.SWEEP}{n}",
                kind=kind,
            )
            for n in source.settings.validation.sweep_min_counts
            for kind in source.settings.models
        )
        return list(dict.fromkeys(paths))
