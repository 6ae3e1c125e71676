"""What a source has on disk, in results/ and under work/, and what each thing was made from."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Self, TypeVar, get_args

from pydantic import BaseModel

from alcembed.runtime.files import Record, is_whole, read_record, write_file
from alcembed.settings import Kind
from alcembed.workflow import layout
from alcembed.workflow.reruns import earlier_release
from alcembed.workflow.reruns.recipes import Recipe
from alcembed.workflow.reruns.stages import stage_of
from alcembed.workflow.sources import Source

KINDS: tuple[Kind, ...] = get_args(Kind)
UNREADABLE = (OSError, ValueError, KeyError, TypeError)

Stored = TypeVar("Stored", bound=BaseModel)


class PublishedCorpus(BaseModel):
    """The recipes and records of a text and its tokens."""

    recipes: tuple[Recipe, Recipe]
    text: Record
    tokenizer: Record
    manifest: Record | None = None


@dataclass(frozen=True)
class PublishedModel:
    """`recipes` go from the text to A. `damaged` names the files that are missing or cut short."""

    record: Record
    recipes: list[Recipe]
    damaged: set[str]

    @classmethod
    def read(cls, source: Source, folder: Path) -> Self:
        record = read_record(folder / Path(layout.MODEL_RECORD).name)
        stored = [Recipe(**recipe) for recipe in record.get("made_from", [])]
        sizes = record.get("bytes", {})
        damaged = {
            name
            for name in record["checksums"]
            if not name.endswith(".rds") and not _has_size(folder / name, sizes.get(name))
        }
        return cls(record, stored or earlier_release.of_model(source, record), damaged)

    def corpus(self) -> PublishedCorpus:
        records = {key: self.record[key] for key in ("text", "tokenizer", "manifest")}
        return PublishedCorpus(recipes=(self.recipes[0], self.recipes[1]), **records)

    def has(self, recipe: Recipe) -> bool:
        """Whether it holds these vectors, or this A."""
        spared = (
            {Path(layout.MODEL_TRANSFORM).name}
            if stage_of(recipe.step) != "fit_transform"
            else set()
        )
        return recipe.id in {each.id for each in self.recipes} and self.damaged <= spared


def _has_size(path: Path, size: int | None) -> bool:
    """0.1.0 recorded no sizes."""
    found = path.stat().st_size if path.is_file() else 0
    return found > 0 and size in (None, found)


def read_stored(model: type[Stored], path: Path) -> Stored | None:
    """A damaged record says nothing, so what it described is made again."""
    with suppress(*UNREADABLE):
        return model.model_validate_json(path.read_bytes())
    return None


def write_stored(path: Path, stored: BaseModel) -> None:
    write_file(path, stored.model_dump_json(indent=2).encode())


def outputs_of(source: Source, step: str) -> list[Path]:
    """What the job of a step writes."""
    return [source.path(each, step.partition(".")[2]) for each in layout.OUTPUTS[stage_of(step)]]


def stamp_path(source: Source, step: str) -> Path:
    """Beside the outputs: a page's stamp is in results/, and outlives work/."""
    is_page = step in ("validate", "report", "compare_min_counts")
    return source.path(layout.RESULTS_STAMPS if is_page else layout.WORK_STAMPS) / f"{step}.json"


class Inventory:
    """`stamps` has, for each step, the recipe that its latest job set out to follow.

    Snakemake deletes a job's outputs before it starts, and they appear only when they are whole.
    So the outputs that stand beside a stamp were made by its recipe. `rejected` has the ids that
    `alcembed rebuild` has asked to make again.
    """

    def __init__(self, source: Source) -> None:
        self.source = source
        self.models: dict[Kind, PublishedModel] = {}
        for kind in KINDS:
            with suppress(*UNREADABLE):
                self.models[kind] = PublishedModel.read(source, source.path(layout.MODEL, kind))
        self.stamps: dict[str, Recipe] = {}
        for folder in (layout.WORK_STAMPS, layout.RESULTS_STAMPS):
            for path in source.path(folder).glob("[!.]*.json"):
                if stamp := read_stored(Recipe, path):
                    self.stamps[path.stem] = stamp
        self.corpus = read_stored(PublishedCorpus, source.path(layout.CORPUS_RECORD))
        self._describe_text()
        self.rejected: set[str] = set()
        with suppress(*UNREADABLE):
            self.rejected = {*read_record(source.path(layout.REJECTED))["ids"]}

    def corpora(self) -> list[PublishedCorpus]:
        return [*filter(None, [self.corpus]), *(model.corpus() for model in self.models.values())]

    def recipes(self, step: str) -> list[Recipe]:
        """All the known makings of a step, the published ones first."""
        published = [self.corpus.recipes] if self.corpus else []
        chains = [*published, *(m.recipes for m in self.models.values()), self.stamps.values()]
        found: dict[str, Recipe] = {}
        for recipe in chain.from_iterable(chains):
            found.setdefault(recipe.id, recipe)
        return [recipe for recipe in found.values() if recipe.step == step]

    def has(self, recipe: Recipe) -> bool:
        """Whether the outputs of the step's job are there, and were made by this recipe."""
        stamp = self.stamps.get(recipe.step)
        return bool(stamp and stamp.id == recipe.id) and self.has_outputs(recipe.step)

    def has_outputs(self, step: str) -> bool:
        return all(map(is_whole, outputs_of(self.source, step)))

    def _describe_text(self) -> None:
        """Only once the text is made does its record say which files went into it."""
        for step in self.stamps.keys() & {"extract", "collect"}:
            stamp = self.stamps.pop(step)
            with suppress(*UNREADABLE):
                files = read_record(self.source.path(layout.TEXT_RECORD))["files"]
                self.stamps[step] = stamp.model_copy(update={"inputs": files})
