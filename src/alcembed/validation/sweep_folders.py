"""Where the runs of a min-count sweep are. The Snakefile imports this."""

from alcembed.workflow.sources import Source


def sweep_files(source: Source, pattern: str) -> list[str]:
    """`pattern` in each run's work folder, for each `{kind}`. The main run is not trained twice."""
    folders = [
        f"work/{source.name}" + ("" if count == source.min_count else f"/sweep/{count}")
        for count in source.settings.validation.sweep_min_counts
    ]
    kinds = source.settings.models
    paths = [f"{folder}/{pattern.format(kind=kind)}" for folder in folders for kind in kinds]
    return list(dict.fromkeys(paths))
