"""Freeing space, and asking for results to be made again."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from alcembed.errors import AlcembedError
from alcembed.runtime.compressed import stored_as
from alcembed.runtime.files import FOLDER_MARK, require_replaceable_folder, write_record
from alcembed.workflow import layout
from alcembed.workflow.reruns.backlog import Backlog
from alcembed.workflow.reruns.stages import STAGES, stage_of
from alcembed.workflow.scratch import is_own_scratch


def spare_paths(backlog: Backlog, name: str) -> list[Path]:
    """What results/ has too, or what can be made again exactly. Nothing of unfinished work."""
    if backlog[name].jobs():
        return []
    return [path for path in _spare(backlog, name) if path.exists() and _is_all_ours(path)]


def _spare(backlog: Backlog, name: str) -> Iterator[Path]:
    agenda, source = backlog[name], backlog.roster[name]
    path = source.path
    for folder in (layout.WORK, layout.RESULTS):
        yield from sorted(path(folder).glob(".partial.*"))
    yield path(layout.resume(""))
    if is_own_scratch():
        yield from map(path, (layout.PARTS, layout.COOCCURRENCES, layout.resume("", True)))
    for kind in agenda.models:
        yield from (path(layout.TRAINED, kind), path(layout.TRANSFORM, kind))
    if "compare_min_counts" not in agenda.due:
        yield path(layout.WORK + layout.SWEEP)
    if not agenda.has_new_tokens and stored_as(path(layout.TOKENS)):
        yield from map(path, (layout.WORK_TOKENS, layout.UNPACKED_TOKENS))
        if agenda.recipes["encode"].is_of_todays_code:
            yield path(layout.ENCODED)
        if not source.dump:  # a dump expires, and its text is then all that is left of it
            yield path(layout.TEXT)


def _is_all_ours(path: Path) -> bool:
    """A stage's folder stays if the user has put a file in it."""
    with suppress(AlcembedError):
        if (path / FOLDER_MARK).exists():
            require_replaceable_folder(path)
        return not path.is_symlink()
    return False


def ask_to_rebuild(backlog: Backlog, name: str, stages: Collection[str] = ()) -> None:
    """Reject what `stages` have made. By default, all that today's code could make otherwise."""
    if unknown := [stage for stage in stages if stage not in STAGES or stage == "index"]:
        choices = ", ".join(stage for stage in STAGES if stage != "index")
        raise AlcembedError(f"`{unknown[0]}` is not a stage. Choose among {choices}.")
    agenda, inventory = backlog[name], backlog.inventories[name]
    stages = stages or [*agenda.outdated, "encode"]
    steps = [step for step in agenda.recipes if stage_of(step) in stages]
    ids = {recipe.id for step in steps for recipe in inventory.recipes(step)}
    if ids:
        write_record(
            inventory.source.path(layout.REJECTED), {"ids": sorted(ids | inventory.rejected)}
        )
