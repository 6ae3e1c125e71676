"""ParlaMint's plain-text edition: a speech a line, with a table of speakers and dates beside it."""

from collections.abc import Iterator
from pathlib import Path

import regex

from alcembed.documents.delimited import Cells, read_delimited
from alcembed.documents.formats import TEXT, name_key, read_lines
from alcembed.documents.listing import metadata_file
from alcembed.errors import AlcembedError

# A note may hold brackets of its own, as in [[Abg. Kopf [ÖVP]: Nein!]], and they need not pair up.
_TRANSCRIBERS_NOTE = regex.compile(r"\[\[((?:[^\[\]]++|\[(?1)\])*+)\]\]|\[\[.{0,2000}?\]\]+")


def read_parlamint(path: Path, encoding: str) -> tuple[Cells, Iterator[Cells]]:
    """The names, and for each speech its metadata and its text without the notes."""
    beside = metadata_file(path)
    assert beside is not None
    _, names, rows = read_delimited(beside, "ID", encoding)
    key = [name_key(name) for name in names].index("id")
    # Only a dash is missing here. NA is a Latvian party.
    metadata = {row[key].strip(): ["" if cell == "-" else cell for cell in row] for row in rows}

    def speeches() -> Iterator[Cells]:
        for number, line in enumerate(read_lines(path, encoding), start=1):
            if line.isspace():
                continue
            identifier, _, speech = line.partition("\t")
            if (row := metadata.get(identifier.strip())) is None:
                raise AlcembedError(
                    f"{path}, line {number:,}: {beside.name} has no ID {identifier[:60].strip()!r}."
                )
            if "\t" in speech.strip():
                raise AlcembedError(
                    f"{path}, line {number:,}: more columns than an ID and a speech."
                )
            yield [*row, _TRANSCRIBERS_NOTE.sub(" ", speech).strip()]

    return [*names, TEXT], speeches()
