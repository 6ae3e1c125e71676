"""The scheduler `alcembed`, which Snakemake finds by the name of this package."""

from alcembed.workflow.scheduler import Scheduler

__all__ = ["Scheduler"]
