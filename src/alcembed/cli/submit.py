"""The command that runs the workflow from a SLURM job."""

from typing import Annotated

import typer

from alcembed.cli.project import PANEL
from alcembed.errors import import_extra

app = typer.Typer()


@app.command(
    rich_help_panel=PANEL,
    context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False},
)
def submit(
    flags: Annotated[
        list[str] | None,
        typer.Argument(
            help="Passed on to Snakemake, such as --config languages=mt,it.", show_default=False
        ),
    ] = None,
    partition: Annotated[
        str | None,
        typer.Option(help="Where Snakemake's own job runs.", show_default="cluster.partition"),
    ] = None,
    minutes: Annotated[
        int | None,
        typer.Option(min=1, help="That job's time limit.", show_default="two days at most"),
    ] = None,
) -> None:
    """Do what `run --profile slurm` does, with Snakemake itself in a small SLURM job.

    When that job's time is up, it submits another, until the run is finished.
    """
    import_extra("snakemake", "workflow", "The workflow")

    from alcembed.workflow import batch_job

    number = batch_job.submit(flags or [], partition, minutes)
    print(
        f"The run is SLURM job {number}. It writes to {batch_job.LOG}, "
        f"and `scancel {number}` stops it and its jobs."
    )
