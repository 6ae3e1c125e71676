"""The agendas of a project's sources, each decided when it is first asked for."""

from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from alcembed.runtime.files import write_record
from alcembed.workflow import layout
from alcembed.workflow.reruns import earlier_release
from alcembed.workflow.reruns.adoption import keep_adopted, take_inventory
from alcembed.workflow.reruns.agenda import Agenda
from alcembed.workflow.reruns.choice import REPEATABLE
from alcembed.workflow.reruns.due_steps import make_agenda
from alcembed.workflow.reruns.inputs import Checksums
from alcembed.workflow.reruns.inventory import Inventory, PublishedCorpus, read_stored, write_stored
from alcembed.workflow.reruns.recipes import Recipe
from alcembed.workflow.roster import Roster
from alcembed.workflow.sources import Source


class Backlog:
    """`forced` gives the steps of a source that the user wants made again, whatever their state."""

    def __init__(
        self, roster: Roster, forced: Callable[[Source], Collection[str]] = lambda source: ()
    ) -> None:
        self.roster, self._forced = roster, forced
        self.checksums = Checksums()
        self.inventories: dict[str, Inventory] = {}
        self._agendas: dict[str, Agenda] = {}

    def __getitem__(self, name: str) -> Agenda:
        if name not in self._agendas:
            base = self.roster[name].base
            if base != name:
                self[base]  # its kept settings hold for its sweep as well
            self._agendas[name] = agenda = self._decide(name)
            if base == name:
                self._keep_settings(agenda)
        return self._agendas[name]

    def _decide(self, name: str) -> Agenda:
        source = self.roster[name]
        self.inventories[name] = inventory = take_inventory(source, self.checksums)
        base = self[source.base] if source.base != name else None
        agenda = make_agenda(inventory, self.checksums, self._forced(source), base)
        self.checksums.save()
        return agenda

    def _keep_settings(self, agenda: Agenda) -> None:
        """A step whose files are gone is repeated as it was, even if a default has changed."""
        source = self.roster[agenda.name]
        for step in agenda.recipes.keys() & REPEATABLE:
            recipe = agenda.recipes[step]
            for key in recipe.differences(source)[1]:
                self.roster.keep(source.name, key, recipe.in_todays_terms(source)[key])

    def index(self) -> Recipe:
        return Recipe.of_today(
            "index", [self[name].recipes["report"] for name in self.roster.names]
        )

    def _made_index(self) -> Recipe | None:
        if not Path(layout.INDEX).exists():
            return None
        reports = [self.inventories[name].stamps.get("report") for name in self.roster.names]
        stamp = read_stored(Recipe, Path(layout.INDEX_STAMP))
        return stamp or earlier_release.of_page("index", list(filter(None, reports)))

    def is_index_due(self) -> bool:
        wanted, made = self.index(), self._made_index()
        return not made or sorted(made.parents) != sorted(wanted.parents)

    def keep_adopted(self) -> None:
        with suppress(OSError):  # a finished project may be read-only
            for name in self.roster.names:
                self[name]
                keep_adopted(self.inventories[name])
            if not Path(layout.INDEX_STAMP).exists() and (made := self._made_index()):
                write_stored(Path(layout.INDEX_STAMP), made)

    def are_tokens_published(self, name: str) -> bool:
        corpus = read_stored(PublishedCorpus, self.roster[name].path(layout.CORPUS_RECORD))
        return bool(corpus and corpus.recipes[1].id == self[name].recipes["tokenize"].id)

    def write(self, name: str) -> None:
        """Leave the agenda for the jobs, with the records that only results/ may still have."""
        agenda, source = self[name], self.roster[name]
        write_stored(source.path(layout.AGENDA), agenda)
        if agenda.corpus:
            write_record(source.path(layout.KEPT_TEXT_RECORD), agenda.corpus.text)
            write_record(source.path(layout.KEPT_TOKENS_RECORD), agenda.corpus.tokenizer)


class WrittenBacklog(Backlog):
    """In a cluster job, what its run decided, whatever has happened to the files since."""

    def _decide(self, name: str) -> Agenda:
        return Agenda.read(name)

    def is_index_due(self) -> bool:
        return True
