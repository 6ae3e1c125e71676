"""The report of one corpus, the index of several, and the page of a sweep."""

import os
from pathlib import Path
from urllib.parse import quote

from alcembed.model.result_names import REPORT_FILE
from alcembed.runtime.files import Record
from alcembed.validation.pages import index_plots, plots
from alcembed.validation.pages.records import read_benchmarks, read_validation
from alcembed.validation.pages.references import bibtex, works_for
from alcembed.validation.pages.render import MODEL_NAMES, write_page


def report(
    validation: Path,
    output: Path,
    benchmarks: Path | None = None,
    index: Path | None = None,
    downloads: Path | None = None,
) -> None:
    """The page links to the `index` and the page of `downloads`, which need not exist yet."""
    record = read_validation(validation)
    links = {"All languages and corpora": index, "Downloads": downloads}
    works = works_for([record["tokenizer"]["name"], *record["models"]], record["version"])
    reconstruction, tested = record["reconstruction"], record["tested"]
    write_page(
        output,
        "report.html",
        **record,
        links={label: _link(path, output) for label, path in links.items() if path},
        works=works,
        bibtex=bibtex(works),
        stages=read_benchmarks(benchmarks, list(reconstruction)) if benchmarks else [],
        histograms=plots.cosine_histograms(reconstruction),
        unseen_curves=plots.unseen_curves(tested, record["unseen"]["enough"]) if tested else "",
        instance_curves="" if tested else plots.instance_curves(reconstruction),
        loss_curves=plots.loss_curves(record["models"]),
    )


def index(validations: list[Path], output: Path, downloads: str | None = None) -> None:
    """Each row links to the report beside its validation.json, and the page named `downloads`."""
    records = [_index_row(path, output) for path in validations]
    records.sort(key=lambda record: -record["corpus"]["tokens"])
    kinds = [kind for kind in MODEL_NAMES if any(kind in r["reconstruction"] for r in records)]
    write_page(
        output,
        "index.html",
        records=records,
        kinds=kinds,
        report_file=REPORT_FILE,
        downloads=downloads,
        above_median=index_plots.by_language(records, kinds),
        lower_quartile=index_plots.by_language(records, kinds, "lower_quartile"),
        recognized_by_size=index_plots.against_size(
            records, _recognized, "Share of words recognised"
        ),
        cosine_by_size=index_plots.against_size(records, _cosines, "Mean cosine"),
    )


def _recognized(record: Record) -> dict[str, float]:
    return {kind: figures["paper"]["recognized"] for kind, figures in record["tested"].items()}


def _cosines(record: Record) -> dict[str, float]:
    return {kind: figures["mean_cosine"] for kind, figures in record["reconstruction"].items()}


def _link(target: Path, page: Path) -> str:
    return quote(Path(os.path.relpath(target, page.parent)).as_posix())


def _index_row(validation: Path, page: Path) -> Record:
    record = read_validation(validation)
    name = record["language"] if record["is_wikipedia"] else record["database"]
    language = record["language_name"]
    label = name if language == name else f"{language} ({name})"
    return record | {"name": name, "label": label, "folder": _link(validation.parent, page)}


def sweep_page(sweep: Record, name: str, output: Path) -> None:
    write_page(output, "sweep.html", **sweep, name=name, curves=plots.by_min_count(sweep["runs"]))
