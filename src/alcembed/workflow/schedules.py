"""The schedules of a project's sources, each decided when it is first asked for."""

from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from alcembed.runtime.files import write_record
from alcembed.workflow import earlier_release, layout
from alcembed.workflow.adoption import keep_adopted, take_inventory
from alcembed.workflow.choice import REPEATABLE
from alcembed.workflow.inputs import Checksums
from alcembed.workflow.inventory import Inventory, PublishedCorpus, read_stored, write_stored
from alcembed.workflow.plan import Plan
from alcembed.workflow.recipes import Recipe
from alcembed.workflow.schedule import Schedule
from alcembed.workflow.scheduling import make_schedule
from alcembed.workflow.sources import Source


class Schedules:
    """`forced` gives the steps of a source that the user wants made again, whatever their state."""

    def __init__(
        self, plan: Plan, forced: Callable[[Source], Collection[str]] = lambda source: ()
    ) -> None:
        self.plan, self._forced = plan, forced
        self.checksums = Checksums()
        self.inventories: dict[str, Inventory] = {}
        self._schedules: dict[str, Schedule] = {}

    def __getitem__(self, name: str) -> Schedule:
        if name not in self._schedules:
            base = self.plan[name].base
            if base != name:
                self[base]  # its kept settings hold for its sweep as well
            self._schedules[name] = schedule = self._decide(name)
            if base == name:
                self._keep_settings(schedule)
        return self._schedules[name]

    def _decide(self, name: str) -> Schedule:
        source = self.plan[name]
        self.inventories[name] = inventory = take_inventory(source, self.checksums)
        base = self[source.base] if source.base != name else None
        schedule = make_schedule(inventory, self.checksums, self._forced(source), base)
        self.checksums.save()
        return schedule

    def _keep_settings(self, schedule: Schedule) -> None:
        """A step whose files are gone is repeated as it was, even if a default has changed."""
        source = self.plan[schedule.name]
        for step in schedule.recipes.keys() & REPEATABLE:
            recipe = schedule.recipes[step]
            for key in recipe.differences(source)[1]:
                self.plan.keep(source.name, key, recipe.in_todays_terms(source)[key])

    def index(self) -> Recipe:
        return Recipe.of_today("index", [self[name].recipes["report"] for name in self.plan.names])

    def _made_index(self) -> Recipe | None:
        if not Path(layout.INDEX).exists():
            return None
        reports = [self.inventories[name].stamps.get("report") for name in self.plan.names]
        stamp = read_stored(Recipe, Path(layout.INDEX_STAMP))
        return stamp or earlier_release.of_page("index", list(filter(None, reports)))

    def is_index_due(self) -> bool:
        wanted, made = self.index(), self._made_index()
        return not made or sorted(made.parents) != sorted(wanted.parents)

    def keep_adopted(self) -> None:
        with suppress(OSError):  # a finished project may be read-only
            for name in self.plan.names:
                self[name]
                keep_adopted(self.inventories[name])
            if not Path(layout.INDEX_STAMP).exists() and (made := self._made_index()):
                write_stored(Path(layout.INDEX_STAMP), made)

    def are_tokens_published(self, name: str) -> bool:
        corpus = read_stored(PublishedCorpus, self.plan[name].path(layout.CORPUS_RECORD))
        return bool(corpus and corpus.recipes[1].id == self[name].recipes["tokenize"].id)

    def write(self, name: str) -> None:
        """Leave the schedule for the jobs, with the records that only results/ may still have."""
        schedule, source = self[name], self.plan[name]
        write_stored(source.path(layout.SCHEDULE), schedule)
        if schedule.corpus:
            write_record(source.path(layout.KEPT_TEXT_RECORD), schedule.corpus.text)
            write_record(source.path(layout.KEPT_TOKENS_RECORD), schedule.corpus.tokenizer)


class WrittenSchedules(Schedules):
    """In a cluster job, what its run decided, whatever has happened to the files since."""

    def _decide(self, name: str) -> Schedule:
        return Schedule.read(name)

    def is_index_due(self) -> bool:
        return True
