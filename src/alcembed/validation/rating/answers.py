"""Finding raters' answer codes in any text, and spelling them out as choices.

A code is `alc-STUDY-RATER-ANSWERS-end`. ANSWERS is `out` after a failed screener. Otherwise it
has six characters a task, cue after cue: the two words' places in their lists, the chosen list
(`a` or `b`), and whether that word was shown first or second (`f` or `s`).
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from alcembed.documents.small_text import read_small_text
from alcembed.errors import AlcembedError
from alcembed.runtime.files import Record
from alcembed.validation.rating.study import Study

MOST_BYTES = 100_000_000
SCREENED_OUT = "out"

# The opening `alc-` says nothing, so a code that has lost some of it is still whole.
_CODE = re.compile(r"(?:alc-)?([0-9a-f]{8})-([0-9a-f]{12})-([0-9a-z]+)-end")
_TASK = re.compile(r"(\d\d)(\d\d)([ab])([fs])")
# What is left of a code that has lost its end, its beginning or both.
_REMAINS = r"alc-[0-9a-f]{8}|(?:\d{4}[ab][fs]){3}|(?:\d[ab][fs]|-out)-end"
# Word processors and mail programs turn hyphens into dashes, and add unseen places to break at.
_AS_TYPED = str.maketrans("‐‑‒–—−", "-" * 6, "\u00ad\u200b\u200e\u200f\u2060")


@dataclass(frozen=True)
class Answers:
    """`choices` has a row for each task of each rater who passed the screeners."""

    choices: list[Record]
    raters: int
    screened_out: int


def read_answers(sources: list[Path], study: Study) -> Answers:
    """A code that was handed in twice counts once."""
    by_rater: dict[str, list[Record]] = {}
    for path in _files(sources):
        for place, rater, answers in _codes(path, study):
            choices = [] if answers == SCREENED_OUT else _spell_out(place, rater, answers, study)
            if by_rater.setdefault(rater, choices) != choices:
                raise AlcembedError(
                    f"{place}: rater {rater} has other answers elsewhere. Keep one."
                )
    passed = sorted(rater for rater, choices in by_rater.items() if choices)
    if not passed:
        raise AlcembedError(f"There is nothing to score: all {len(by_rater)} failed a screener.")
    rows = [choice for rater in passed for choice in by_rater[rater]]
    return Answers(rows, len(passed), len(by_rater) - len(passed))


def _files(sources: list[Path]) -> Iterator[Path]:
    for source in sources:
        if not source.is_dir():
            yield source
            continue
        found = sorted(p for p in source.rglob("[!.]*") if p.is_file())
        if not found:
            raise AlcembedError(f"{source} has no answer files.")
        yield from found


def _codes(path: Path, study: Study) -> list[tuple[str, str, str]]:
    """Each code's place in the file, its rater and its answers."""
    codes, remains = [], re.compile(f"{_REMAINS}|{study.id}-|alc-{study.id[:4]}")
    content = read_small_text(path, MOST_BYTES).lower().translate(_AS_TYPED)
    for line, text in enumerate(content.splitlines(), 1):
        place = f"{path}, line {line}"
        for study_id, rater, answers in _CODE.findall(text):
            if study_id != study.id:
                raise AlcembedError(f"{place}: this code is from another page than the key's.")
            codes.append((place, rater, answers))
        if remains.search(_CODE.sub(" ", text)):
            raise _damaged(place)
    if not codes:
        raise AlcembedError(f"{path} has no answer code. A code begins with alc-{study.id}.")
    return codes


def _spell_out(place: str, rater: str, answers: str, study: Study) -> list[Record]:
    tasks = _TASK.findall(answers)
    cues = [cue for cue in study.cues for _ in range(study.rounds)]
    if len(tasks) != len(cues) or "".join(map("".join, tasks)) != answers:
        raise _damaged(place)
    rows = []
    for cue, (*ranks, chosen, shown) in zip(cues, tasks, strict=True):
        try:
            words = [found[int(rank)] for found, rank in zip(cue.lists, ranks, strict=True)]
        except IndexError as error:
            raise _damaged(place) from error
        rows.append(
            {
                "rater": rater,
                "cue": cue.word,
                "first_model_word": words[cue.first],
                "second_model_word": words[1 - cue.first],
                "chose_first_model": "ab".index(chosen) == cue.first,
                "chose_word_shown_first": shown == "f",
            }
        )
    return rows


def _damaged(place: str) -> AlcembedError:
    return AlcembedError(f"{place}: this code is cut short or mistyped. Mend it or remove it.")
