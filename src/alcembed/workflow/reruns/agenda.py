"""What is left to do for one source. A run decides it once, and its jobs read it from a file."""

from collections.abc import Iterable
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from alcembed.settings import Kind
from alcembed.workflow import layout
from alcembed.workflow.reruns.inventory import PublishedCorpus
from alcembed.workflow.reruns.recipes import Recipe
from alcembed.workflow.reruns.stages import fitting, training

# The steps in the order of the work, with one of the two for the text.
ORDER = (
    *("download", "extract", "collect", "tokenize", "unpack", "release_tokens", "encode"),
    *(
        "train_fasttext",
        "count_cooccurrences",
        "train_glove",
        fitting("fasttext"),
        fitting("glove"),
    ),
    *("release", "export_bin", "validate", "report", "compare_min_counts"),
)


class Files(BaseModel):
    """Where the jobs find what earlier steps made: under work/, or else in results/."""

    tokens: Path
    document_ends: Path
    text_record: Path
    tokens_record: Path
    manifest: Path | None
    trained: dict[Kind, Path]
    transform: dict[Kind, Path]


class Agenda(BaseModel):
    """A step is `due` if its output is missing or stale. It runs only if another needs it.

    `needs` has the steps that each one reads from, and `reasons` says why a result is made again.
    `outdated` steps would give another result today, and `refusals` are those of them that are due.
    """

    name: str
    database: str
    recipes: dict[str, Recipe]
    due: set[str]
    needs: dict[str, list[str]]
    reasons: dict[str, str]
    outdated: list[str]
    refusals: set[str]
    dump: str | None
    files: Files
    # The published corpus, if it has the same text.
    corpus: PublishedCorpus | None
    models: list[Kind]
    new_models: list[Kind]
    has_new_tokens: bool
    has_new_fasttext: bool
    has_models_of_other_tokens: bool

    @classmethod
    def read(cls, name: str) -> Self:
        return cls.model_validate_json(Path(layout.AGENDA.format(name=name)).read_bytes())

    def jobs(self, wanted: Iterable[str] = ("report", "release", "export_bin")) -> list[str]:
        """The steps that a run takes to have `wanted`, by default all but the sweep."""
        found: set[str] = set()
        waiting = list(wanted)
        while waiting:
            if (step := waiting.pop()) in self.due - found:
                found.add(step)
                waiting += self.needs.get(step, [])
        return sorted(found, key=ORDER.index)

    def tokens_to_release(self) -> list[Path]:
        manifest = [] if self.corpus or not self.files.manifest else [self.files.manifest]
        return [self.files.tokens, *manifest]

    def to_release(self) -> list[Path]:
        """What `release` reads, apart from records. A missing export needs only results/."""
        if not self.new_models:
            return []
        models = [self.files.trained, self.files.transform]
        return [
            Path(layout.ENCODED.format(name=self.name)),
            *(files[kind] for files in models for kind in self.new_models),
            *(self.tokens_to_release() if self.has_new_tokens else []),
        ]

    def refusal(self, step: str) -> str:
        return (
            f"{self.name}: the output of `{step}` is needed but gone, and today's code would give "
            "another than the one that the models were trained on. "
            f"`alcembed rebuild {self.name}` has them trained again. Or undo the change to the "
            f"config, or leave {self.name} out."
        )

    @property
    def text(self) -> Recipe:
        return self.recipes.get("extract") or self.recipes["collect"]

    def chain(self, kind: Kind) -> list[Recipe]:
        """The recipes behind a model, from the text to A."""
        steps = ["tokenize", "encode", training(kind), fitting(kind)]
        return [self.text, *(self.recipes[step] for step in steps)]
