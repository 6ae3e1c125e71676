"""Taking over a project of 0.1.0, by giving stamps to what it left."""

from contextlib import suppress
from pathlib import Path

from alcembed.runtime.files import read_record
from alcembed.workflow import layout
from alcembed.workflow.reruns import earlier_release as earlier
from alcembed.workflow.reruns.inputs import Checksums, dump_date, score_files
from alcembed.workflow.reruns.inventory import (
    KINDS,
    UNREADABLE,
    Inventory,
    PublishedCorpus,
    stamp_path,
    write_stored,
)
from alcembed.workflow.reruns.recipes import Recipe
from alcembed.workflow.sources import Source


def take_inventory(source: Source, checksums: Checksums) -> Inventory:
    """Nothing is written: `keep_adopted` does that."""
    inventory = Inventory(source)
    if source.name != source.base:
        return inventory
    if not source.path(layout.WORK_STAMPS).exists():
        with suppress(*UNREADABLE):
            _adopt_work(inventory)
    inventory.corpus = next(iter(inventory.corpora()), None)
    with suppress(*UNREADABLE):
        _adopt_validation(inventory, checksums)
    with suppress(*UNREADABLE):
        _adopt_sweep(inventory)
    return inventory


def keep_adopted(inventory: Inventory) -> None:
    """What 0.1.0 did not record was taken from the config. From now on, a change to it shows."""
    source = inventory.source
    stored = {stamp_path(source, step): stamp for step, stamp in inventory.stamps.items()}
    for path, content in {source.path(layout.CORPUS_RECORD): inventory.corpus, **stored}.items():
        if content and not path.exists():
            write_stored(path, content)


def _adopt_work(inventory: Inventory) -> None:
    source, stamps = inventory.source, inventory.stamps

    def adopt(recipe: Recipe, record: Path, made_from: Path) -> bool:
        """Of unpublished work, only the order of the time stamps says what belongs together."""
        is_published = recipe.id in {each.id for each in inventory.recipes(recipe.step)}
        if fits := is_published or record.stat().st_mtime >= made_from.stat().st_mtime:
            stamps[recipe.step] = recipe
        return fits

    text_file, tokens_file = source.path(layout.TEXT_RECORD), source.path(layout.TOKENS_RECORD)
    text = earlier.of_text(source, text_record := read_record(text_file))
    stamps[text.step] = text
    tokens = earlier.of_tokens(text, tokens_record := read_record(tokens_file))
    if not adopt(tokens, tokens_file, text_file):
        return
    # 0.1.0 tokenised straight into results/, so the tokens there may be newer than the models.
    if not inventory.corpus and tokens.id not in {c.recipes[1].id for c in inventory.corpora()}:
        manifests = map(read_record, source.path(layout.WORK).glob("manifest.*.json"))
        manifest = next((each for each in manifests if each["date"] == dump_date(text)), None)
        inventory.corpus = PublishedCorpus(
            recipes=(text, tokens), text=text_record, tokenizer=tokens_record, manifest=manifest
        )
    encoded_file = source.path(layout.ENCODED) / "corpus.json"
    encoded = earlier.of_encoded(tokens, read_record(encoded_file))
    if not adopt(encoded, encoded_file, tokens_file):
        return
    for kind in KINDS:
        if (trained_file := source.path(layout.TRAINED, kind) / "training.json").exists():
            trained = earlier.of_trained(encoded, kind, read_record(trained_file))
            adopt(trained, trained_file, encoded_file)


def _adopt_validation(inventory: Inventory, checksums: Checksums) -> None:
    if "validate" in inventory.stamps:
        return
    record = read_record(inventory.source.path(layout.VALIDATION))
    models = {kind: inventory.models[kind] for kind in KINDS if kind in record["models"]}
    # After `run vectors`, 0.1.0 left the former models' validation beside the new ones.
    if all(record["models"][kind].items() <= m.record.items() for kind, m in models.items()):
        validation = earlier.of_validation([m.recipes[-1] for m in models.values()], record)
        scored = checksums.describe(score_files(inventory.source))
        inventory.stamps["validate"] = validation.model_copy(update={"inputs": scored})
        inventory.stamps["report"] = earlier.of_page("report", [validation])


def _adopt_sweep(inventory: Inventory) -> None:
    """Its record has only the validation's settings. The others are taken to be the config's."""
    source, step = inventory.source, "compare_min_counts"
    if step not in inventory.stamps and inventory.corpus:
        settings = source.settings.model_dump(include={"models", *KINDS, "alc"})
        settings["validation"] = read_record(source.path(layout.SWEEP_RECORD))["settings"]
        inventory.stamps[step] = earlier.of_page(step, [inventory.corpus.recipes[1]], settings)
