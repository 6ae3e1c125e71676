"""The words of the rating page, which the user translates."""

import unicodedata
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from alcembed.documents.small_text import read_small_text
from alcembed.documents.yaml_text import read_yaml
from alcembed.runtime.progress import log
from alcembed.settings import Settings
from alcembed.settings_check import validated

MOST_BYTES = 1_000_000
MOST_CUES = 200
# A translation that was made for release 0.1.0 has none of these.
_OPTIONAL = ("copy_code", "copied", "resume", "next_rater", "earlier_codes")

Phrase = Annotated[str, Field(min_length=1)]


class _Section(Settings):
    model_config = ConfigDict(str_strip_whitespace=True)


class ObviousTask(_Section):
    cue: Phrase
    right: Phrase
    wrong: Phrase

    @model_validator(mode="after")
    def _has_an_answer(self) -> Self:
        if self.right == self.wrong:
            raise ValueError("`right` and `wrong` are the same word")
        return self


class Text(_Section):
    title: Phrase
    introduction: Phrase
    instructions: Phrase
    start: Phrase
    practice: Phrase
    progress: Phrase
    question: Phrase
    next: Phrase
    try_again: Phrase
    finished: Phrase
    screened_out: Phrase
    hand_in: Phrase
    save: Phrase
    copy_code: Phrase
    copied: Phrase
    resume: Phrase
    next_rater: Phrase
    earlier_codes: Phrase
    needs_javascript: Phrase

    @field_validator("progress")
    @classmethod
    def _keeps_its_slots(cls, text: str) -> str:
        if "{number}" not in text or "{total}" not in text:
            raise ValueError("keep {number} and {total} as they are")
        return text


class Wording(_Section):
    language: Phrase
    cues: list[Phrase] = Field(min_length=1, max_length=MOST_CUES)
    trial: ObviousTask
    screeners: list[ObviousTask] = Field(min_length=1, max_length=MOST_CUES)
    text: Text

    @property
    def direction(self) -> str:
        classes = [unicodedata.bidirectional(char) for char in self.text.instructions]
        return "rtl" if classes.count("R") + classes.count("AL") > classes.count("L") else "ltr"


def english_text() -> str:
    return (files(__package__) / "wording.yaml").read_text("utf-8")


def read_wording(path: Path | None) -> Wording:
    """The wording in `path`, or else the English one."""
    english = read_yaml(english_text(), None, null_is_a_word=True)
    if path is None:
        return validated(Wording, english, path)
    given = read_yaml(read_small_text(path, MOST_BYTES), path, null_is_a_word=True)
    text = given.get("text") if isinstance(given, dict) else None
    if isinstance(text, dict) and (lacking := [key for key in _OPTIONAL if key not in text]):
        text.update({key: english["text"][key] for key in lacking})
        log(
            f"note: {path} lacks {', '.join(lacking)}, so the page has those in English. "
            "`alcembed rating wording` writes them for translation."
        )
    return validated(Wording, given, path)
