"""The commands that look ahead at a run, watch it, and tidy up after it."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from alcembed.cli.project import PANEL
from alcembed.errors import AlcembedError
from alcembed.runtime.files import remove
from alcembed.workflow import layout
from alcembed.workflow.config_file import parse_assignments, read_layers
from alcembed.workflow.oversight import status, tidying
from alcembed.workflow.oversight.estimates import TABLE_SOURCE
from alcembed.workflow.oversight.forecast import Forecast, megabytes_in, shortages, size_in_words
from alcembed.workflow.project import CONFIG_FILE
from alcembed.workflow.reruns.backlog import Backlog
from alcembed.workflow.roster import Roster
from alcembed.workflow.run_lock import RunLock, live_run

app = typer.Typer()

_WITH_FLAGS = {"ignore_unknown_options": True}
_FLAGS = "--config KEY=VALUE... and --configfile FILE..., as for `run`"
Flags = Annotated[list[str] | None, typer.Argument(help=f"{_FLAGS}.", show_default=False)]


def _project(words: list[str] | None, takes_names: bool = False) -> tuple[Roster, list[str]]:
    """The roster that Snakemake's config flags give, and the sources that are named before them."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--config", "-C", nargs="*", default=[])
    parser.add_argument("--configfile", "--configfiles", nargs="*", type=Path, default=[])
    flags, names = parser.parse_known_args(words or [])
    if stray := [word for word in names if word.startswith("-") or not takes_names]:
        raise AlcembedError(f"Unexpected `{stray[0]}`. This command takes {_FLAGS}.")
    last = status.LastRun.read()
    if last and not (flags.config or flags.configfile or CONFIG_FILE.exists()):
        roster = Roster(last.config)
    else:
        roster = Roster(read_layers(flags.configfile, parse_assignments(flags.config)))
    if unknown := [name for name in names if name not in [*roster.names, "all"]]:
        known = ", ".join(roster.names)
        raise AlcembedError(f"The config has no `{unknown[0]}`. It has: {known}.")
    return roster, [name for name in roster.names if name in names or "all" in names]


def _print_table(rows: Sequence[Sequence[str]], numbers: bool = False) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for first, *rest in rows:
        align = str.rjust if numbers else str.ljust
        print("  ".join([first.ljust(widths[0]), *map(align, rest, widths[1:])]).rstrip())


def _forecast_row(name: str, forecast: Forecast) -> list[str]:
    sizes = map(
        size_in_words, (forecast.download, forecast.work + forecast.results, forecast.scratch)
    )
    hours = forecast.cpu_seconds / 3600
    in_words = f"{hours:,.{1 if hours >= 1 else 2}f}" if hours >= 0.005 or not hours else "< 0.01"
    return [name, *sizes, in_words, size_in_words(forecast.memory)]


@app.command("plan", rich_help_panel=PANEL, context_settings=_WITH_FLAGS)
def show_plan(flags: Flags = None) -> None:
    """Estimate, offline, the download, disk, core-hours and memory of what is left to do."""
    roster, _ = _project(flags)
    backlog = Backlog(roster)
    left = {name: jobs for name in roster.names if (jobs := backlog[name].jobs())}
    if not left:
        print("Everything is finished. `alcembed status` has the grades.")
        return
    each = {name: Forecast.of(roster, name, jobs) for name, jobs in left.items()}
    total = Forecast.total(each.values())
    rows = [_forecast_row(*named) for named in [*each.items(), ("total", total)]]
    header = ["", "download", "disk", "scratch", "core-hours", "peak memory"]
    _print_table([header, *rows], numbers=True)
    notes = [
        "These are estimates, good to a factor of about two. Core-hours are those of an AMD Zen 5.",
        "Disk is what stays in work/ and results/. Scratch is needed only during the run.",
    ]
    if total.download:
        notes.append(f"Wikipedias are reckoned from {TABLE_SOURCE}.")
    if finished := len(roster.names) - len(left):
        notes.append(f"{finished} more are finished.")
    print("", *notes, *(f"warning: {each}" for each in shortages(roster, each.values())), sep="\n")


@app.command("status", rich_help_panel=PANEL, context_settings=_WITH_FLAGS)
def show_status(flags: Flags = None) -> None:
    """Show each language's stage, progress and time left, or its grade."""
    holder, last = live_run(), status.LastRun.read()
    live = last if holder and last and last.started >= holder.started else None
    roster = Roster(live.config) if live and not flags else _project(flags)[0]
    backlog = Backlog(roster)
    rows = [
        (live and status.live_row(live, name)) or status.resting_row(backlog[name], last)
        for name in roster.names
    ]
    print(f"A run is alive: {holder}.\n" if holder else "No run is alive.\n")
    _print_table([*rows, *status.other_rows(roster.names)])
    if any(backlog[row.name].outdated for row in rows if row.state == "finished"):
        print("\nFinished results stay as they are. `alcembed rebuild NAME` has one made again.")


@app.command(rich_help_panel=PANEL, context_settings=_WITH_FLAGS)
def clean(
    names: Annotated[
        list[str] | None,
        typer.Argument(help=f"Languages or corpora, and then {_FLAGS}.", show_default="all"),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Delete the working files of finished languages, after showing them. Results stay."""
    roster, chosen = _project(names, takes_names=True)
    lock = RunLock()
    try:
        _clean(Backlog(roster), chosen or roster.names, yes)
    finally:
        lock.release()


def _clean(backlog: Backlog, names: list[str], yes: bool) -> None:
    spare = [path for name in names for path in tidying.spare_paths(backlog, name)]
    sizes = [megabytes_in(path) for path in spare]
    if unfinished := [name for name in names if backlog[name].jobs()]:
        print(f"Not finished, and so left alone: {', '.join(unfinished)}.")
    former = [Path(layout.FORMER.format(name=name)) for name in names]
    if megabytes := sum(map(megabytes_in, former)):
        folders = layout.FORMER.format(name="*")
        print(f"Former results take {size_in_words(megabytes)} in {folders}. Delete them yourself.")
    if not spare:
        print("There is nothing to delete.")
        return
    rows = [[str(path), size_in_words(size)] for path, size in zip(spare, sizes, strict=True)]
    _print_table([*rows, ["total", size_in_words(sum(sizes))]], numbers=True)
    if yes or typer.confirm("Delete these?"):
        backlog.keep_adopted()
        for path in spare:
            remove(path)
        print(f"Freed {size_in_words(sum(sizes))}.")


@app.command(rich_help_panel=PANEL, context_settings=_WITH_FLAGS)
def rebuild(
    names: Annotated[
        list[str], typer.Argument(help=f"Languages or corpora, or `all`, and then {_FLAGS}.")
    ],
    stages: Annotated[
        list[str] | None,
        typer.Option("--from", help="Keep what comes before this stage, such as tokenize."),
    ] = None,
) -> None:
    """Have the next run make these again, with today's code. Until then, they stay as they are."""
    roster, chosen = _project(names, takes_names=True)
    if not chosen:
        raise AlcembedError("Name the languages or corpora to make again, or `all`.")
    lock = RunLock()
    try:
        before = Backlog(Roster(roster.raw))
        for name in chosen:
            tidying.ask_to_rebuild(before, name, stages or [])
    finally:
        lock.release()
    after = Backlog(roster)
    for name in chosen:
        jobs = after[name].jobs()
        print(f"{name}: the next run starts from {jobs[0]}." if jobs else f"{name}: nothing to do.")
        if "download" in jobs and after[name].dump != "latest":
            print(
                f"  It needs the dump of {after[name].dump}. If that has expired, `alcembed run "
                "refresh` finds the newest."
            )
