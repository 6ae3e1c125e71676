"""The scheduler `alcembed`, which Snakemake finds by the name of this package."""

from alcembed.workflow.pacing import PacingScheduler as Scheduler

__all__ = ["Scheduler"]
