"""One run of the workflow, from the parsing of the Snakefile to its last words."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil
from snakemake.settings.types import DeploymentMethod

from alcembed.errors import AlcembedError
from alcembed.runtime.progress import log
from alcembed.workflow import layout, software
from alcembed.workflow.config_file import read_layers
from alcembed.workflow.execution import Execution, config_of_run
from alcembed.workflow.oversight.estimates import Estimate
from alcembed.workflow.oversight.forecast import Forecast, require_room
from alcembed.workflow.oversight.status import LastRun
from alcembed.workflow.roster import Roster
from alcembed.workflow.scratch import place_scratch
from alcembed.workflow.sizing import Sizing
from alcembed.workflow.targets import Targets
from alcembed.workflow.todo import Todo

# Wikimedia allows this many from one address, and a cluster's nodes usually share one.
MAX_CONNECTIONS = 3
# `stamp FILE RECIPE` is the first line of a job. Snakemake formats the prefix, hence the braces.
_STAMP = 'stamp() {{ mkdir -p "${{1%/*}}"; printf "%s\\n" "$2" > "$1"; }}; '


@contextmanager
def _plain_errors() -> Iterator[None]:
    """Snakemake would wrap an exception in a traceback."""
    try:
        yield
    except (AlcembedError, OSError) as error:
        sys.exit(f"error: {error}")


class Run:
    """`workflow` is Snakemake's object. Every cluster job parses the Snakefile, and makes a Run."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        self._with_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
        self._execution = Execution(workflow)
        self.shell_prefix = software.shell_prefix(self._with_conda) + _STAMP
        with _plain_errors():
            self.roster = self._read_roster()
        self.todo = Todo(workflow, self.roster, self._execution)
        self.targets = Targets(workflow, self.roster, self.todo)
        self.sizing = Sizing(self.roster, self._execution.on_cluster, Estimate)
        if workflow.is_main_process:
            self._limit_resources()
            for name in self.roster.names:  # so that `refresh` runs each time
                self.roster[name].path(layout.REFRESHED).unlink(missing_ok=True)
            if workflow.output_settings.dryrun:
                needs = software.all_needs(self.roster[name] for name in self.roster.names)
                for problem in software.problems(needs, self._with_conda):
                    log(f"warning: {problem}")

    def _read_roster(self) -> Roster:
        if not self._workflow.is_main_process and (config := config_of_run()):
            return Roster(config)
        given = self._workflow.config_settings
        return Roster(read_layers(map(Path, given.configfiles), given.config or {}))

    def _limit_resources(self) -> None:
        given = self._workflow.global_resources
        limits = {"connections": MAX_CONNECTIONS}
        if self._workflow.nodes is None:
            limits["mem_mb"] = psutil.virtual_memory().total // 10**6
        for name, limit in limits.items():
            if name not in given.keys():  # noqa: SIM118 (its `in` takes no names)
                self._workflow.register_resource(name, limit)

    def estimate(self, name: str) -> Estimate:
        return Estimate(self.roster, name, self.sizing.counting_mb())

    def _require_room(self, jobs: list[Any]) -> None:
        steps: dict[str, list[str]] = {}
        for job in jobs:
            if job.wildcards:
                step = job.rule.name.removesuffix("_reference")
                steps.setdefault(job.wildcards.name, []).append(step)
        require_room(self.roster, [Forecast.of(self.roster, name, steps[name]) for name in steps])

    def start(self) -> None:
        """Before the first job of a real run."""
        with _plain_errors():
            jobs = list(self._workflow.dag.needrun_jobs())
            needs = [(self.roster[j.wildcards.name], j.rule.name) for j in jobs if j.wildcards]
            if problems := software.problems(needs, self._with_conda):
                raise AlcembedError("\n".join(problems))
            self._execution.take_over()
            self._require_room(jobs)
            self.todo.begin(jobs)
            LastRun.record(self.roster.raw, jobs)
            place_scratch(self.roster.config.scratch)
            if self._with_conda:
                software.lend_package()
            self._execution.begin(self.roster, self.sizing)

    def finish(self) -> None:
        """After the last job of a real run, whatever its outcome."""
        with _plain_errors():
            self.todo.end()
            self._execution.end()
