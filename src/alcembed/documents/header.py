"""Finding a table's header below whatever title rows people put above it."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from alcembed.documents.formats import name_key
from alcembed.errors import AlcembedError

ROWS_SEARCHED = 50

Row = Sequence[object]


def filled(row: Row) -> list[str]:
    return [text for cell in row if (text := str(cell).strip())]


def find_header(rows: Sequence[Row], column: str) -> int | None:
    """The first row that names `column`. A row with other names goes before a bare title."""
    naming = [i for i, row in enumerate(rows) if name_key(column) in map(name_key, row)]
    return next(chain((i for i in naming if len(filled(rows[i])) > 1), naming), None)


def no_such_column(source: object, column: str, names: Row) -> AlcembedError:
    if not (shown := [name[:30] for name in filled(names)[:25]]):
        return AlcembedError(f"{source} is empty.")
    return AlcembedError(
        f"{source} has no column {column!r}, only: {', '.join(shown)}. "
        "Name the column of text (--text-column or text=)."
    )


def column_names(source: object, header: Row) -> list[str]:
    """The header's names. A column without one gets its number."""
    names = [str(cell).strip() or f"column_{i}" for i, cell in enumerate(header, start=1)]
    for name, times in Counter(names).items():
        if times > 1:
            raise AlcembedError(f"{source} has {times} columns named {name!r}. Rename them.")
    return names
