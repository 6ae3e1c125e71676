"""The report of one corpus, the index of several, and the page of a sweep."""

import os
from pathlib import Path
from urllib.parse import quote

from alcembed.model.result_names import REPORT_FILE
from alcembed.runtime.files import Record
from alcembed.validation.pages import plots
from alcembed.validation.pages.records import read_benchmarks, read_validation
from alcembed.validation.pages.render import MODEL_NAMES, write_page


def report(validation: Path, output: Path, benchmarks: Path | None = None) -> None:
    record = read_validation(validation)
    reconstruction, tested = record["reconstruction"], record["tested"]
    write_page(
        output,
        "report.html",
        **record,
        stages=read_benchmarks(benchmarks, list(reconstruction)) if benchmarks else [],
        histograms=plots.cosine_histograms(reconstruction),
        unseen_curves=plots.unseen_curves(tested, record["unseen"]["enough"]) if tested else "",
        instance_curves="" if tested else plots.instance_curves(reconstruction),
        loss_curves=plots.loss_curves(record["models"]),
    )


def index(validations: list[Path], output: Path) -> None:
    """Each row links to the report beside its validation.json."""
    records = [_index_row(path, output.parent) for path in validations]
    records.sort(key=lambda record: -record["corpus"]["tokens"])
    kinds = [kind for kind in MODEL_NAMES if any(kind in r["reconstruction"] for r in records)]
    write_page(
        output,
        "index.html",
        records=records,
        kinds=kinds,
        above_median=plots.by_language(records, kinds),
        lower_quartile=plots.by_language(records, kinds, "lower_quartile"),
        recognized_by_size=plots.against_size(records, _recognized, "Recognised in new text"),
        cosine_by_size=plots.against_size(records, _cosines, "Mean cosine"),
    )


def _recognized(record: Record) -> dict[str, float]:
    return {kind: figures["paper"]["recognized"] for kind, figures in record["tested"].items()}


def _cosines(record: Record) -> dict[str, float]:
    return {kind: figures["mean_cosine"] for kind, figures in record["reconstruction"].items()}


def _index_row(validation: Path, folder: Path) -> Record:
    record = read_validation(validation)
    name = record["language"] if record["is_wikipedia"] else record["database"]
    language = record["language_name"]
    link = Path(os.path.relpath(validation.with_name(REPORT_FILE), folder)).as_posix()
    label = name if language == name else f"{language} ({name})"
    return record | {"name": name, "label": label, "link": quote(link)}


def sweep_page(sweep: Record, name: str, output: Path) -> None:
    write_page(output, "sweep.html", **sweep, name=name, curves=plots.by_min_count(sweep["runs"]))
