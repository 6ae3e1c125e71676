"""Building the page that raters get, and its key."""

import secrets
from pathlib import Path

from alcembed.errors import AlcembedError
from alcembed.runtime.files import write_record
from alcembed.validation.pages.render import write_page
from alcembed.validation.rating.candidates import Contender
from alcembed.validation.rating.study import Cue, Study, key_path
from alcembed.validation.rating.wording import Wording


def build_study(
    names: tuple[str, str], wording: Wording, page: Path, rounds: int, encoded: Path | None = None
) -> Study:
    """Write the page, and its key beside it."""
    if key_path(page).exists():
        raise AlcembedError(
            f"{key_path(page)} exists, and answers to its page cannot be scored without it. "
            "Choose another --output, or delete it."
        )
    words = list(dict.fromkeys(wording.cues))
    first, second = (_top_words(name, words, wording.language, encoded) for name in names)
    if first == second:
        raise AlcembedError("Both models give the same neighbours. Name two different ones.")
    cues = []
    for word, *lists in zip(words, first, second, strict=True):
        # Not seeded: the page's source must not tell which list is whose.
        place = secrets.randbelow(2)
        cues.append(Cue(word=word, lists=(lists[place], lists[1 - place]), first=place))
    study = Study(id=secrets.token_hex(4), models=names, rounds=rounds, cues=cues)
    blind = study.model_dump(exclude={"models": True, "cues": {"__all__": {"first"}}})
    write_page(page, "rating.html", wording=wording, study=wording.model_dump() | blind)
    write_record(key_path(page), study.model_dump())
    return study


def _top_words(name: str, cues: list[str], language: str, encoded: Path | None) -> list[list[str]]:
    contender = Contender.open(name, encoded)
    # Many English words occur in any Wikipedia, so a missing cue would not always give this away.
    if contender.language not in (None, "en") and language.lower().split("-")[0] == "en":
        raise AlcembedError(
            f"{name} is a model of `{contender.language}`, and the wording is English. Translate "
            "the output of `alcembed rating wording`, set its `language`, and pass --wording."
        )
    return contender.top_words(cues)
