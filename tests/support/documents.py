"""A small table, and ways to save and read it."""

import pandas as pd

from alcembed.documents.formats import ReadOptions
from alcembed.documents.frame import read_documents

CLEAN = pd.DataFrame(
    {"party": ["PP", "Más"], "score": [1.5, -2.25], "text": ['Sí; "no", NA', "null"]}
)


def read(path, **options):
    return read_documents(path, ReadOptions(**options)).rename(columns=str.lower)


def saved(tmp_path, content, name="speeches.csv"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / name


def assert_clean(frame):
    assert frame[list(CLEAN)].to_dict("list") == CLEAN.to_dict("list")


PARAGRAPHS = [
    "The committee met on Monday to hear the report on the rebuilding of the old harbour. Several "
    "members asked why the work had cost so much more than was planned, and nobody could say.",
    "After a short break the chair turned to the schools of the eastern district, which have grown "
    "quickly. A motion to hire twelve more teachers was carried by a wide majority of the members.",
    "The last item was a petition from the people who live beside the railway. They want a wall "
    "against the noise of the night trains, and the council promised them an answer before the "
    "end of the year.",
]
