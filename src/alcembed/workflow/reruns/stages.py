"""What decides each stage's result: a revision of its code, and some of the settings.

An upgrade never makes anything again. These tables let `alcembed status` say where today's code
would give another result, and let a run tell an upgrade from a change that the user made.

- A stage starts to give another result for the same input and settings: raise its revision.
- A new section of the config: name it in the stage that reads it. A new key in a section that is
  named here needs nothing.
- A new setting whose default is not what the code did before, or a changed default: put the
  earlier value in BEFORE.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Stage:
    """`settings` are sections or keys of a source's config."""

    revision: int
    settings: tuple[str, ...] = ()


STAGES = {
    "extract": Stage(2),
    "collect": Stage(2, ("text_column", "sheet", "encoding")),
    "tokenize": Stage(2, ("tokenizer",)),
    "encode": Stage(1, ("min_count", "unseen")),
    "train_fasttext": Stage(3, ("fasttext",)),
    "train_glove": Stage(2, ("glove",)),  # with count_cooccurrences
    "fit_transform": Stage(2, ("alc",)),
    "validate": Stage(2, ("validation",)),
    "report": Stage(2),
    "compare_min_counts": Stage(2, ("unseen", "models", "fasttext", "glove", "alc", "validation")),
    "index": Stage(2),
}

# What held for a result that was made before the setting existed, or before its default changed.
BEFORE: dict[str, object] = {
    "unseen.share": 0.0,
    "glove.thin_below": 0.0,
}


def stage_of(step: str) -> str:
    """A step is a stage, or a stage for one model, such as `fit_transform.glove`."""
    return step.partition(".")[0]


def training(kind: str) -> str:
    return f"train_{kind}"


def fitting(kind: str) -> str:
    return f"fit_transform.{kind}"
