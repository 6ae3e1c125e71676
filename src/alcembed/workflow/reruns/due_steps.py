"""From the chosen recipes to the steps that are due, and the files that their jobs read."""

from collections.abc import Collection
from pathlib import Path

from alcembed.model.result_names import export_names
from alcembed.runtime.compressed import stored_as
from alcembed.runtime.files import read_record
from alcembed.settings import Kind
from alcembed.workflow import layout
from alcembed.workflow.reruns import inputs
from alcembed.workflow.reruns.agenda import Agenda, Files
from alcembed.workflow.reruns.choice import REPEATABLE, Choice
from alcembed.workflow.reruns.inventory import Inventory
from alcembed.workflow.reruns.stages import fitting, training


def make_agenda(
    inventory: Inventory,
    checksums: inputs.Checksums,
    forced: Collection[str] = (),
    base: Agenda | None = None,
) -> Agenda:
    """`base` is the agenda of the source whose tokens a run of a sweep uses."""
    choice = Choice(inventory, checksums, forced, base.recipes["tokenize"] if base else None)
    agenda = _Drafting(inventory, choice, {*forced}, base).agenda()
    stuck = agenda.refusals.intersection(agenda.jobs(["encode"] if base else ["release"]))
    if stuck and all(training(kind) in choice.new for kind in agenda.models):
        # No vectors depend on the earlier output, so today's may take its place.
        inventory.rejected |= {agenda.recipes[step].id for step in stuck}
        agenda = make_agenda(inventory, checksums, forced, base)
        agenda.reasons |= dict.fromkeys(stuck, "its output is gone")
    return agenda


class _Drafting:
    def __init__(
        self, inventory: Inventory, choice: Choice, forced: set[str], base: Agenda | None
    ) -> None:
        self._inventory, self._choice, self._forced = inventory, choice, forced
        self._source = source = inventory.source
        self._recipes = recipes = (
            {step: base.recipes[step] for step in (base.text.step, "tokenize")} if base else {}
        ) | choice.recipes
        self._base = base
        self._text = recipes["extract" if source.is_wikipedia else "collect"]
        self._models = source.settings.models
        self._new_models = [
            kind
            for kind in self._models
            if not self._is_published(kind, fitting(kind)) or "release" in forced
        ]
        corpus = inventory.corpus
        self._corpus = corpus if corpus and corpus.recipes[0].id == self._text.id else None
        self._has_new_tokens = not corpus or corpus.recipes[1].id != recipes["tokenize"].id
        published = None if self._has_new_tokens else stored_as(source.path(layout.TOKENS))
        self._published_tokens = published
        fasttext, trained = inventory.models.get("fasttext"), recipes.get("train_fasttext")
        self._has_new_fasttext = not (fasttext and trained in fasttext.recipes)

    def _is_published(self, kind: Kind, step: str) -> bool:
        model = self._inventory.models.get(kind)
        return bool(model and model.has(self._recipes[step]))

    def agenda(self) -> Agenda:
        source, choice, dump = self._source, self._choice, self._dump()
        files = self._files(dump)
        due = self._due(files)
        tokens = self._recipes["tokenize"].id
        return Agenda(
            name=source.name,
            database=source.database,
            recipes=self._recipes,
            due=due,
            needs=self._needs(),
            reasons={step: why for step, why in choice.reasons.items() if step in choice.new},
            outdated=choice.outdated,
            refusals={s for s in due & {*REPEATABLE} if not self._recipes[s].is_of_todays_code},
            dump=dump,
            files=files,
            corpus=self._corpus,
            models=self._models,
            new_models=self._new_models,
            has_new_tokens=self._has_new_tokens,
            has_new_fasttext=self._has_new_fasttext,
            has_models_of_other_tokens=any(
                model.recipes[1].id != tokens for model in self._inventory.models.values()
            ),
        )

    def _dump(self) -> str | None:
        """`latest` stays the date that it came to, until `refresh` finds a newer one."""
        if self._source.dump != "latest":
            return self._source.dump
        made = self._inventory.recipes("extract")
        latest = inputs.latest_manifest(self._source)
        if self._text in made and (date := inputs.dump_date(self._text)):
            return "latest" if latest and latest["date"] == date else date
        dates = [inputs.dump_date(text) for text in made if text.origin["dump"] == "latest"]
        return "latest" if latest else max(filter(None, dates), default="latest")

    def _files(self, dump: str | None) -> Files:
        path, corpus = self._source.path, self._corpus

        def place(kind: Kind, step: str, in_work: str, in_results: str) -> Path:
            is_in_work = step in self._choice.new or self._inventory.has(self._recipes[step])
            return path(in_work if is_in_work else in_results, kind)

        models = {
            "trained": {
                k: place(k, training(k), layout.TRAINED, layout.MODEL) for k in self._models
            },
            "transform": {
                kind: place(kind, fitting(kind), layout.TRANSFORM, layout.MODEL_TRANSFORM)
                for kind in self._models
            },
        }
        if self._base:
            return self._base.files.model_copy(update=models)
        tokens = self._published_tokens or path(layout.WORK_TOKENS)
        if tokens not in (path(layout.TOKENS), path(layout.WORK_TOKENS)):
            tokens = path(layout.UNPACKED_TOKENS)
        return Files(
            tokens=tokens,
            document_ends=path(layout.PUBLISHED_ENDS if corpus else layout.DOCUMENT_ENDS),
            text_record=path(layout.KEPT_TEXT_RECORD if corpus else layout.TEXT_RECORD),
            tokens_record=path(
                layout.TOKENS_RECORD if self._has_new_tokens else layout.KEPT_TOKENS_RECORD
            ),
            manifest=dump and Path(layout.MANIFEST.format(name=self._source.name, dump=dump)),
            **models,
        )

    def _due(self, files: Files) -> set[str]:
        inventory, path, new = self._inventory, self._source.path, self._choice.new
        gone = {s for s in REPEATABLE if s in self._choice.recipes and not self._is_kept(s)}
        counted, glove = (
            inventory.stamps.get("count_cooccurrences"),
            self._recipes.get("train_glove"),
        )
        is_counted = counted and glove and counted.is_like(glove)
        wants_bin = self._source.settings.fasttext_bin and "fasttext" in self._models
        has_bin = stored_as(path(layout.MODEL_BIN)) and "export_bin" not in self._forced
        conditions = {
            "download": files.manifest and not self._is_downloaded(files.manifest),
            "unpack": files.tokens == path(layout.UNPACKED_TOKENS),
            "count_cooccurrences": not (
                is_counted and inventory.has_outputs("count_cooccurrences")
            ),
            "release_tokens": not self._published_tokens,
            "release": self._new_models or self._lacks_exports(),
            "export_bin": wants_bin and (self._has_new_fasttext or not has_bin),
        }
        asked = self._forced & {"count_cooccurrences", *(["download"] if files.manifest else [])}
        return new | gone | asked | {step for step, is_due in conditions.items() if is_due}

    def _is_kept(self, step: str) -> bool:
        if step == "tokenize" and self._published_tokens:
            return True
        return self._inventory.has(self._recipes[step])

    def _is_downloaded(self, manifest: Path) -> bool:
        parts = self._source.path(layout.PARTS)
        return manifest.exists() and all(
            (parts / part["name"]).exists() for part in read_record(manifest)["parts"]
        )

    def _lacks_exports(self) -> bool:
        source, min_count = self._source, self._recipes["encode"].settings["min_count"]
        return not all(
            stored_as(source.path(layout.RESULTS) / name)
            for kind in self._models
            for name in export_names(kind, source.database, min_count)
        )

    def _needs(self) -> dict[str, list[str]]:
        """As the rules' inputs have it."""
        tokens = ["tokenize", "unpack"]
        reads_tokens = "tokens" in self._source.engine("fasttext").reads
        released = [
            s for kind in self._new_models for s in ("encode", training(kind), fitting(kind))
        ]
        return {
            "extract": ["download"],
            "tokenize": [self._text.step],
            "release_tokens": ["tokenize"],
            "encode": tokens,
            "train_fasttext": ["encode", *(tokens if reads_tokens else [])],
            "count_cooccurrences": ["encode"],
            "train_glove": ["encode", "count_cooccurrences"],
            **{fitting(kind): ["encode", training(kind)] for kind in self._models},
            "release": [*released, *(["tokenize"] if released and self._has_new_tokens else [])],
            "export_bin": ["release"],
            "validate": ["release", "encode"],
            "report": ["validate"],
        }
