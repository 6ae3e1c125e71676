"""The commands that set up and run the workflow."""

import os
from pathlib import Path
from typing import Annotated

import typer

from alcembed.workflow import project
from alcembed.workflow.demo import demo as run_demo

app = typer.Typer()

PANEL = "Training"


@app.command(rich_help_panel=PANEL)
def init(
    folder: Annotated[Path, typer.Argument(help="The project's folder; it may be new.")] = Path(),
) -> None:
    """Start a project: write a commented config and the cluster profile into a folder."""
    project.init(folder)
    print(
        f"Wrote {folder / project.CONFIG_FILE}. Choose your languages there. Then, in the folder,\n"
        "`alcembed plan` shows what it will take and `alcembed run` carries it out."
    )


@app.command(
    rich_help_panel=PANEL,
    context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False},
)
def run(
    flags: Annotated[
        list[str] | None,
        typer.Argument(
            help="Passed on to Snakemake, such as -n (show the plan), --cores 4, "
            "--config languages=mt,it or --profile slurm.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Train what config/config.yaml in this folder names, on all cores, into results/.

    Only the stages whose input or settings you have changed are run.
    """
    command = project.snakemake_command(flags or [])
    os.execv(command[0], command)


@app.command(rich_help_panel=PANEL)
def demo(
    folder: Annotated[Path, typer.Argument(help="Where the demo's files go.")] = Path("demo"),
) -> None:
    """Run the whole workflow, offline, on a small sample of English Wikipedia."""
    run_demo(folder)
