"""The table of engines. A new one is a module that trains, and a row here.

The Snakefile imports this, so an engine's own module is imported only when it runs.
"""

from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated

from pydantic import Field, GetPydanticSchema
from pydantic_core.core_schema import literal_schema

from alcembed.errors import AlcembedError
from alcembed.settings import FastTextSettings, GloveSettings, Kind


@dataclass(frozen=True)
class Engine:
    """`trainer` is a function of `encoded`, the files in `reads`, `output`, `settings` and `job`.

    An engine that needs a Python of its own has a `script` instead. `package` is what the
    `reference` extra brings for it, and `slowdown` is its time as a multiple of the native one's
    (for GloVe, when that visits every cell).
    """

    kind: Kind
    name: str
    trainer: str | None = None
    reads: tuple[str, ...] = ()
    script: str | None = None
    package: str | None = None
    slowdown: float = 1


ENGINES = (
    Engine("fasttext", "native", "fasttext.train:train_fasttext"),
    Engine(
        "fasttext",
        "reference",
        "fasttext.reference:train_with_fasttext",
        ("tokens",),
        package="fasttext",
        slowdown=45,
    ),
    Engine("glove", "native", "glove.train:train_glove", ("cooccurrences",)),
    Engine("glove", "reference", script="scripts/train_glove_reference.py", slowdown=45),
)


def engines_of(kind: Kind) -> dict[str, Engine]:
    return {engine.name: engine for engine in ENGINES if engine.kind == kind}


def _one_of(kind: Kind) -> GetPydanticSchema:
    return GetPydanticSchema(lambda *_: literal_schema(list(engines_of(kind))))


_MEANING = Field(description="`native` is our trainer; `reference` is the paper's tool.")


# A stored model may name any engine, but a new training must name one of the table.
class FastTextChoice(FastTextSettings):
    engine: Annotated[str, _one_of("fasttext"), _MEANING] = "native"


class GloveChoice(GloveSettings):
    engine: Annotated[str, _one_of("glove"), _MEANING] = "native"


def train(
    settings: FastTextChoice | GloveChoice,
    job: object,
    encoded: Path,
    output: Path,
    **files: Path | None,
) -> None:
    engine = engines_of("glove" if isinstance(settings, GloveChoice) else "fasttext")[
        settings.engine
    ]
    if engine.trainer is None:
        raise AlcembedError(f"The {engine.name} engine of {engine.kind} is {engine.script}.")
    if missing := [name for name in engine.reads if files.get(name) is None]:
        raise AlcembedError(f"The {engine.name} engine of {engine.kind} needs --{missing[0]}.")
    trainer = resolve_name(f"{__package__}.{engine.trainer}")
    trainer(encoded, *(files[name] for name in engine.reads), output, settings, job)
