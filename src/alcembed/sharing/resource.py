"""The results of one language or corpus, as others may see them."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, get_args

from alcembed.errors import AlcembedError
from alcembed.languages import LANGUAGES
from alcembed.model.folder import RECORD_FILE, ModelFolder, reporting_damage
from alcembed.model.result_names import VALIDATION_FILE
from alcembed.runtime.files import Record, read_record
from alcembed.settings import Kind
from alcembed.sharing.public import public_model, public_validation


def kinds_in(results: Path) -> list[Kind]:
    return [kind for kind in get_args(Kind) if (results / kind / RECORD_FILE).exists()]


@dataclass(frozen=True)
class Resource:
    """`records` and `validation` are the public forms. A validation of other models is None."""

    folders: dict[Kind, Path]
    records: dict[Kind, Record]
    validation: Record | None

    @classmethod
    def open(cls, path: Path, kind: str | None = None, subwords: bool = False) -> Self:
        """All the models of a results folder, or that of one kind, or one model folder."""
        if kind or not kinds_in(path):
            model = ModelFolder.open(path, kind)
            results, folders = model.path.resolve().parent, {model.record["kind"]: model.path}
        else:
            results, folders = path, {each: path / each for each in kinds_in(path)}
        with reporting_damage(results):
            records = {
                each: public_model(read_record(folder / RECORD_FILE), subwords)
                for each, folder in folders.items()
            }
            validation = _validation_in(results)
        if validation and not records.keys() & validation["models"]:
            validation = None
        return cls(folders, records, validation)

    def only(self, *kinds: Kind) -> Self:
        return replace(self, records={kind: self.records[kind] for kind in kinds})

    @property
    def first(self) -> Record:
        return next(iter(self.records.values()))

    @property
    def is_wikipedia(self) -> bool:
        return "articles" in self.first["text"]

    @property
    def name(self) -> str:
        return self.first["language" if self.is_wikipedia else "database"]

    @property
    def title(self) -> str:
        known = LANGUAGES.get(self.first["language"])
        if self.is_wikipedia and known:
            return f"the {known.name} Wikipedia"
        return f"the corpus {self.first['database']}"

    @property
    def dump_date(self) -> str | None:
        return (self.validation or self.first)["dump_date"]

    def grade(self, kind: Kind) -> str | None:
        graded = self.validation["verdict"]["models"] if self.validation else {}
        return graded[kind]["grade"] if kind in graded else None

    def open_model(self, kind: Kind) -> ModelFolder:
        """Refuse a model that `load` would refuse, before anyone downloads it."""
        model = ModelFolder.open(self.folders[kind])
        for name in self.records[kind]["checksums"]:
            if not (model.path / name).is_file():
                raise AlcembedError(f"{model.path} has lost {name}. Copy a model folder whole.")
        return model


def _validation_in(results: Path) -> Record | None:
    """Release 0.1.0 could leave a former model's validation beside a new model."""
    if not (results / VALIDATION_FILE).exists():
        return None
    validation = read_record(results / VALIDATION_FILE)
    for kind in {*kinds_in(results)} & validation["models"].keys():
        record, tested = read_record(results / kind / RECORD_FILE), validation["models"][kind]
        same_corpus = record["corpus"]["fingerprint"] == validation["corpus"]["fingerprint"]
        if not same_corpus or any(record[key] != tested[key] for key in ("training", "alc")):
            return None
    return public_validation(validation)
