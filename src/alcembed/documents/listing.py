"""Which of the named files, and of those in the named folders, are read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from alcembed.documents.formats import FORMATS, PROSE, REFUSED, refusal, suffix_of, uncompressed
from alcembed.errors import AlcembedError
from alcembed.runtime.progress import log

_METADATA = re.compile(r"(.*?)(-ana)?-meta(-en)?\.tsv")
# People keep these beside the text or table that they made from them.
_OFTEN_CONVERTED = ("feather", "r", "stata", "spss", "word", "pdf")


@dataclass
class Listing:
    """`left_out` has the files of folders that are not read, by the reason."""

    files: list[Path] = field(default_factory=list)
    left_out: dict[str, list[Path]] = field(default_factory=dict)

    def notes(self) -> list[str]:
        notes = []
        for reason, files in self.left_out.items():
            refused = next((file for file in files if suffix_of(file) in REFUSED), None)
            example = refusal(refused) if refused else f"The first is {files[0]}."
            notes.append(f"Left out {len(files):,} file(s): {reason}. {example}")
        return notes


def list_files(paths: Sequence[Path]) -> Listing:
    """The named files and the documents in the named folders, each once. There must be some."""
    if missing := [path for path in paths if not path.exists()]:
        raise AlcembedError(f"{missing[0]} does not exist.")
    listing = _list(paths)
    if not listing.files:
        advice = f"These are read: {' '.join(FORMATS)}, and ParlaMint's .txt with its -meta.tsv."
        names = ", ".join(map(str, paths))
        raise AlcembedError(" ".join([f"No documents in {names}.", *listing.notes(), advice]))
    for note in listing.notes():
        log(note)
    return listing


def files_read(paths: Sequence[Path]) -> list[Path]:
    """All files whose content bears on the documents. Nothing is opened, logged or refused."""
    return [each for file in _list(paths).files for each in (file, metadata_file(file)) if each]


def metadata_file(path: Path) -> Path | None:
    """The table of speakers and dates that ParlaMint keeps beside a file of speeches."""
    if suffix_of(path) != ".txt":
        return None
    stem = uncompressed(path).stem
    beside = (path.with_name(stem + ending) for ending in ("-meta.tsv", "-meta-en.tsv"))
    return next((file for file in beside if file.is_file()), None)


def _list(paths: Sequence[Path]) -> Listing:
    listing, files = Listing(), dict[Path, Path]()
    for path in paths:
        for file in _documents_in(path, listing) if path.is_dir() else [path]:
            if not _is_metadata(file):
                files.setdefault(file.resolve(), file)
    listing.files = list(files.values())
    return listing


def _is_metadata(path: Path) -> bool:
    found = _METADATA.fullmatch(path.name)
    return found is not None and (
        path.name.startswith("ParlaMint-")
        or any(path.with_name(found[1] + suffix).exists() for suffix in (".txt", ".TXT"))
    )


def _documents_in(folder: Path, listing: Listing) -> list[Path]:
    kinds = {
        file: None if "README" in file.name.upper() else FORMATS.get(suffix_of(file))
        for file in sorted(folder.rglob("*"))
        if file.is_file()
        and not any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
        and not _is_metadata(file)
    }
    has_tables = any(kind and kind not in PROSE for kind in kinds.values())
    preferred = list(FORMATS.values())
    versions: dict[Path, list[int]] = {}
    for file, kind in kinds.items():
        if kind:
            versions.setdefault(_stem(file), []).append(preferred.index(kind))
    documents = []
    for file, kind in kinds.items():
        if kind is None:
            reason = "of another kind"
        elif kind in _OFTEN_CONVERTED and preferred.index(kind) > min(versions[_stem(file)]):
            reason = "a copy in another format"
        elif kind in ("word", "pdf") and has_tables:
            reason = "Word or PDF beside tables"
        elif _is_translation(file) and file.with_name(file.name.replace("-en_", "_", 1)) in kinds:
            reason = "ParlaMint's translation"
        else:
            documents.append(file)
            continue
        listing.left_out.setdefault(reason, []).append(file)
    return documents


def _stem(path: Path) -> Path:
    return uncompressed(path).with_suffix("")


def _is_translation(path: Path) -> bool:
    return path.name.startswith("ParlaMint-") and "-en_" in path.name
