"""The key of a study, which tells which model made which list on its page."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from alcembed.errors import AlcembedError


class Cue(BaseModel):
    """`lists` are in the page's order, and the first model made `lists[first]`."""

    word: str
    lists: tuple[list[str], list[str]]
    first: int


class Study(BaseModel):
    id: str
    models: tuple[str, str]
    rounds: int
    cues: list[Cue]


def key_path(page: Path) -> Path:
    return page.with_suffix(".key.json")


def read_study(key: Path) -> Study:
    try:
        return Study.model_validate_json(key.read_bytes())
    except ValidationError as error:
        raise AlcembedError(
            f"{key} is not a study's key. Give the .key.json that `rating build` wrote."
        ) from error
