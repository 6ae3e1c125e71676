"""What goes into a pack."""

from pathlib import Path
from tempfile import TemporaryDirectory

from alcembed.errors import AlcembedError
from alcembed.model.folder import RECORD_FILE
from alcembed.model.pack import SUFFIX, Original, write_pack
from alcembed.model.result_names import REPORT_FILE, VALIDATION_FILE
from alcembed.runtime.files import write_file, write_record
from alcembed.sharing import papers
from alcembed.sharing.resource import Resource
from alcembed.validation.pages.write import report


def write_papers(resource: Resource, folder: Path, terms: str | None, **links: Path) -> None:
    """The report is made anew, with these `links`, because the project's own quotes the corpus."""
    write_file(folder / papers.LICENCE_FILE, papers.licence_text(resource, terms).encode())
    write_file(folder / papers.CITATION_FILE, papers.citation(resource).encode())
    if resource.validation:
        write_record(folder / VALIDATION_FILE, resource.validation)
        report(folder / VALIDATION_FILE, folder / REPORT_FILE, **links)


def pack(resource: Resource, output: Path, terms: str | None = None) -> None:
    if output.suffix.lower() != SUFFIX:
        raise AlcembedError(f"A pack is a zip file. Name it {output.stem}{SUFFIX}.")
    files = {}
    for kind, record in resource.records.items():
        folder = resource.open_model(kind).path
        for name, checksum in record["checksums"].items():
            files[f"{kind}/{name}"] = Original(folder / name, checksum)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_papers(resource, folder, terms)
        write_file(folder / papers.README_FILE, papers.readme(resource).encode())
        for kind, record in resource.records.items():
            write_record(folder / kind / RECORD_FILE, record)
        written = filter(Path.is_file, sorted(folder.rglob("*")))
        texts = {path.relative_to(folder).as_posix(): path.read_bytes() for path in written}
    write_pack(output, texts, files)
