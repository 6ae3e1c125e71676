"""Freeing space, and asking for results to be made again."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from alcembed.errors import AlcembedError
from alcembed.runtime.compressed import stored_as
from alcembed.runtime.files import FOLDER_MARK, require_replaceable_folder, write_record
from alcembed.workflow import layout
from alcembed.workflow.schedules import Schedules
from alcembed.workflow.scratch import is_own_scratch
from alcembed.workflow.stages import STAGES, stage_of


def spare_paths(schedules: Schedules, name: str) -> list[Path]:
    """What results/ has too, or what can be made again exactly. Nothing of unfinished work."""
    if schedules[name].jobs():
        return []
    return [path for path in _spare(schedules, name) if path.exists() and _is_all_ours(path)]


def _spare(schedules: Schedules, name: str) -> Iterator[Path]:
    schedule, source = schedules[name], schedules.plan[name]
    path = source.path
    for folder in (layout.WORK, layout.RESULTS):
        yield from sorted(path(folder).glob(".partial.*"))
    yield path(layout.resume(""))
    if is_own_scratch():
        yield from map(path, (layout.PARTS, layout.COOCCURRENCES, layout.resume("", True)))
    for kind in schedule.models:
        yield from (path(layout.TRAINED, kind), path(layout.TRANSFORM, kind))
    if "compare_min_counts" not in schedule.due:
        yield path(layout.WORK + layout.SWEEP)
    if not schedule.has_new_tokens and stored_as(path(layout.TOKENS)):
        yield from map(path, (layout.WORK_TOKENS, layout.UNPACKED_TOKENS))
        if schedule.recipes["encode"].is_of_todays_code:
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


def ask_to_rebuild(schedules: Schedules, name: str, stages: Collection[str] = ()) -> None:
    """Reject what `stages` have made. By default, all that today's code could make otherwise."""
    if unknown := [stage for stage in stages if stage not in STAGES or stage == "index"]:
        choices = ", ".join(stage for stage in STAGES if stage != "index")
        raise AlcembedError(f"`{unknown[0]}` is not a stage. Choose among {choices}.")
    schedule, inventory = schedules[name], schedules.inventories[name]
    stages = stages or [*schedule.outdated, "encode"]
    steps = [step for step in schedule.recipes if stage_of(step) in stages]
    ids = {recipe.id for step in steps for recipe in inventory.recipes(step)}
    if ids:
        write_record(
            inventory.source.path(layout.REJECTED), {"ids": sorted(ids | inventory.rejected)}
        )
