"""A static site: an index, and for each resource a folder with its report and its downloads."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from alcembed.errors import AlcembedError
from alcembed.model import rds
from alcembed.model.folder import UNREADABLE
from alcembed.model.pack import CHECKSUMS_FILE, SUFFIX, checksum_list
from alcembed.model.pack_address import pinned
from alcembed.model.result_names import VALIDATION_FILE, transform_name, vectors_name
from alcembed.model.vector_export import write_text_vectors
from alcembed.runtime.files import (
    Record,
    atomic_folder,
    describe_file,
    read_record,
    require_apart,
    write_file,
    write_record,
)
from alcembed.runtime.progress import log
from alcembed.settings import Kind
from alcembed.sharing import papers
from alcembed.sharing.packing import pack, write_papers
from alcembed.sharing.resource import Resource, kinds_in
from alcembed.validation.pages.render import write_page
from alcembed.validation.pages.write import index

PAGE_FILE = "index.html"
DOWNLOADS_FILE = "downloads.json"
_SITE_MARK = ".alcembed-site"


def finished_resources(results: Path, names: list[str], subwords: bool) -> dict[str, Resource]:
    """The named resources, or else all, each with the models that its report covers."""
    present = sorted(path.name for path in results.glob("[!.]*") if kinds_in(path))
    if not present:
        raise AlcembedError(
            f"{results} holds no folder with a model. Run this in the project's folder, or give "
            "its results folder as --results."
        )
    finished = {}
    for name in [Path(name).name for name in names] or present:
        if name not in present:
            raise AlcembedError(f"{results} has no model of {name}. It has {', '.join(present)}.")
        resource = Resource.open(results / name, subwords=subwords)
        if resource.validation:
            finished[name] = resource.only(*filter(resource.grade, resource.records))
        elif names:
            raise AlcembedError(f"The models of {name} have no report. Finish `alcembed run`.")
        else:
            log(f"{name} is left out, because its models have no report yet.")
    if not finished:
        raise AlcembedError(f"Nothing in {results} is finished. Finish `alcembed run` first.")
    return finished


def publish(
    resources: dict[str, Resource], site: Path, terms: str | None = None, threads: int = 1
) -> list[str]:
    """Add to the site or bring it up to date, and name all that it then has.

    Nothing is withdrawn, and an unchanged resource keeps its files, since papers cite them.
    """
    require_apart(site, *(path for each in resources.values() for path in each.folders.values()))
    if (site / PAGE_FILE).exists() and not (site / _SITE_MARK).exists():
        raise AlcembedError(f"{site} has an {PAGE_FILE} of another site. Name a new folder.")
    write_file(site / _SITE_MARK, b"")
    for name, resource in resources.items():
        if _is_current(site / name, _identity(resource, terms)):
            log(f"{name} is unchanged.")
        else:
            with atomic_folder(site / name) as folder:
                _write_resource(name, resource, folder, terms, threads)
    folders = [path.parent for path in sorted(site.glob(f"[!.]*/{DOWNLOADS_FILE}"))]
    index([folder / VALIDATION_FILE for folder in folders], site / PAGE_FILE, PAGE_FILE)
    return [folder.name for folder in folders]


def _identity(resource: Resource, terms: str | None) -> str:
    content = [resource.records, resource.validation, papers.licence_text(resource, terms)]
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _files(downloads: Record) -> list[Record]:
    return [file for files in downloads["models"].values() for file in files.values()]


def _is_current(folder: Path, identity: str) -> bool:
    with suppress(*UNREADABLE):
        downloads = read_record(folder / DOWNLOADS_FILE)
        return downloads["identity"] == identity and all(
            (folder / file["name"]).stat().st_size == file["bytes"] for file in _files(downloads)
        )
    return False


def _write_resource(
    name: str, resource: Resource, folder: Path, terms: str | None, threads: int
) -> None:
    models = {}
    for kind in resource.records:
        # A pack for each model halves the download of the many who use only one.
        pack(resource.only(kind), archive := folder / f"{name}-{kind}{SUFFIX}", terms)
        files = {"pack": archive, **_write_for_r(resource, kind, folder, threads)}
        models[kind] = {role: describe_file(path) for role, path in files.items()}
    downloads = {"identity": _identity(resource, terms), "models": models}
    write_record(folder / DOWNLOADS_FILE, downloads)
    checksums = {file["name"]: file["sha256"] for file in _files(downloads)}
    write_file(folder / CHECKSUMS_FILE, checksum_list(checksums))
    write_papers(
        resource, folder, terms, index=folder.parent / PAGE_FILE, downloads=folder / PAGE_FILE
    )
    write_page(
        folder / PAGE_FILE,
        "downloads.html",
        resource=resource,
        models=models,
        pinned=pinned,
        limits=papers.limits(resource),
        licence=papers.licence_text(resource, terms),
    )


def _write_for_r(resource: Resource, kind: Kind, folder: Path, threads: int) -> dict[str, Path]:
    """From the checked model folder, as the user may have edited or deleted its exports."""
    model = resource.open_model(kind)
    database, words = model.record["database"], model.vocabulary.words
    vectors = folder / vectors_name(kind, database)
    transform = folder / transform_name(kind, database, model.record["min_count"])
    write_text_vectors(vectors, words, model.vectors, kind == "fasttext", threads)
    rds.write_matrix(transform, model.transform)
    return {"vectors": vectors, "transform": transform}
