"""The backlog, in Snakemake's terms.

Snakemake's own reasons to run a job are time stamps and its notes in .snakemake/. Neither may
matter here. So a job that is not due has no inputs, and one that is due is forced.
"""

import atexit
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from alcembed.errors import AlcembedError
from alcembed.runtime.files import remove
from alcembed.runtime.progress import log
from alcembed.workflow import layout
from alcembed.workflow.execution import Execution
from alcembed.workflow.reruns.agenda import ORDER, Agenda
from alcembed.workflow.reruns.backlog import Backlog, WrittenBacklog
from alcembed.workflow.reruns.inventory import outputs_of, stamp_path
from alcembed.workflow.roster import Roster
from alcembed.workflow.sources import Source

# A path with wildcards, or a function of the wildcards that gives one or more paths.
Input = str | Callable[[Any], Any]

# To force one of these jobs is to force all that is made from its output.
_ALSO_FORCED = {
    "resolve_dump": ["download", "extract"],
    "download": ["extract"],
    "fetch_tokenizer": ["tokenize"],
    "count_cooccurrences": ["train_glove"],
    "train_glove_reference": ["train_glove"],
}


class Todo:
    """`workflow` is Snakemake's object. Its flags are known only once it asks for an input."""

    def __init__(self, workflow: Any, roster: Roster, execution: Execution) -> None:
        self._workflow, self._roster, self._execution = workflow, roster, execution
        self._finished_outputs: set[str] = set()

    @property
    def _is_executing(self) -> bool:
        """As opposed to drawing the graph, say, which is to show every job."""
        return self._workflow.scheduling_settings is not None

    @cached_property
    def _asked(self) -> tuple[set[str], set[Path]]:
        """The rules and the files that the command line forces."""
        dag = self._workflow.dag
        rules = dag.forcerules if self._is_executing else self._workflow.rules
        return {rule.name for rule in rules}, set(map(Path, dag.forcefiles))

    def _forced(self, source: Source) -> set[str]:
        rules, files = self._asked
        steps = rules | {s for s in ORDER if files and files & {*outputs_of(source, s)}}
        return steps.union(*(_ALSO_FORCED.get(step, []) for step in steps))

    @cached_property
    def backlog(self) -> Backlog:
        if not self._workflow.is_main_process:
            return WrittenBacklog(self._roster)
        backlog = Backlog(self._roster, self._forced)
        if self._is_executing and not self._workflow.dryrun:
            self._execution.take_over()
            backlog.keep_adopted()
        return backlog

    def __getitem__(self, name: str) -> Agenda:
        with _ending_on_error():
            return self.backlog[name]

    def inputs(self, step: str, **named: Input) -> dict[str, Callable[[Any], list[str]]]:
        """The `input` of the rule that makes a step, such as `fit_transform.{kind}`."""

        def if_due(paths: Input) -> Callable[[Any], Any]:
            def given(wildcards: Any) -> Any:
                if not self._claim(wildcards.name, step.format(**wildcards)):
                    return []
                found = paths.format(**wildcards) if isinstance(paths, str) else paths(wildcards)
                return list(map(str, found)) if isinstance(found, list) else str(found)

            return given

        return {key: if_due(paths) for key, paths in named.items()}

    def _claim(self, name: str, step: str) -> bool:
        """Whether the job is due. Snakemake asks only about those that another job needs."""
        agenda, source = self[name], self._roster[name]
        outputs = outputs_of(source, step)
        if step not in agenda.due:
            self._finished_outputs.update(map(str, outputs))
            return False
        if step in agenda.refusals:
            with _ending_on_error():
                raise AlcembedError(agenda.refusal(step))
        if reason := agenda.reasons.pop(step, None):
            self.tell(f"{name}: {step} runs again, because {reason}.")
        if step == "tokenize":
            outputs.append(source.path(layout.TOKENIZER_MODEL))
        self._force(outputs)
        return True

    def tell(self, message: str) -> None:
        if self._is_executing and self._workflow.is_main_process:
            log(message)

    def _force(self, outputs: list[Path]) -> None:
        if self._is_executing and self._workflow.is_main_process:
            self._workflow.dag.forcefiles.update(str(path) for path in outputs if path.exists())

    def index_inputs(self, pattern: str) -> Callable[[Any], list[str]]:
        def given(wildcards: Any) -> list[str]:
            with _ending_on_error():
                is_due = self.backlog.is_index_due()
            rules, files = self._asked
            if not (is_due or "index" in rules or Path(layout.INDEX) in files):
                self._finished_outputs.add(layout.INDEX)
                return []
            self._force([Path(layout.INDEX)])
            return [pattern.format(name=name) for name in self._roster.names]

        return given

    def stamp(self, step: str, recipe: str | None = None) -> Callable[[Any], list[str]]:
        """The arguments of `stamp`, with which a job says what it sets out to make."""

        def arguments(wildcards: Any) -> list[str]:
            own, name = step.format(**wildcards), wildcards.name
            made = self[name].recipes.get(recipe or own)
            return [
                str(stamp_path(self._roster[name], own)),
                made.model_dump_json() if made else "",
            ]

        return arguments

    def index_stamp(self, wildcards: Any) -> list[str]:
        return [layout.INDEX_STAMP, self.backlog.index().model_dump_json()]

    def begin(self, jobs: list[Any]) -> None:
        """Before the first of a real run's jobs."""
        for job in jobs:
            if self._finished_outputs.intersection(job.output):
                raise AlcembedError(
                    f"Snakemake would make {job.output[0]} again, which is up to date. Leave "
                    "`rerun-triggers` and `ignore-incomplete` as profiles/default has them."
                )
        for name in self.backlog.inventories:
            self.backlog.write(name)

    def end(self) -> None:
        """A second name of the published tokens would keep their space if they are deleted."""
        for name in self.backlog.inventories:
            own, published = map(self._roster[name].path, (layout.WORK_TOKENS, layout.TOKENS))
            if own.exists() and published.exists() and self.backlog.are_tokens_published(name):
                remove(own)


@contextmanager
def _ending_on_error() -> Iterator[None]:
    """From within an input function, Snakemake would bury any exception in a traceback."""
    try:
        yield
    except (AlcembedError, OSError) as error:
        log(f"error: {error}")
        atexit._run_exitfuncs()
        os._exit(1)
